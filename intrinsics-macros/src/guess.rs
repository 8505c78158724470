//! What a declaration's types probably are, going by their names.
//!
//! A warning has to be worded before rustc knows the types. With a guess it can give the right link
//! name; whether the guess holds is still checked, like any other case.

use intrinsics_core::internal::with_stand_ins;
use intrinsics_core::{IntType, Report, RustSignature, RustType, Signature, Target};
use syn::{Expr, ExprLit, GenericArgument, Lit, PathArguments, Type};

use crate::types::{Position, peeled};

pub(crate) fn signature(
    positions: &[Position<'_>],
    variadic: bool,
    target: &Target,
) -> Option<Signature> {
    let types = positions.iter().map(|position| position.ty.map_or(Some(RustType::UNIT), ty));
    let mut params: Vec<_> = types.collect::<Option<_>>()?;
    let result = params.pop()?;
    Some(RustSignature { params, result, variadic }.lower(target).ok()?.signature)
}

fn ty(written: &Type) -> Option<RustType> {
    match peeled(written) {
        Type::Ptr(_) | Type::Reference(_) => Some(RustType::RAW_POINTER),
        Type::Never(_) => Some(RustType::UNIT),
        Type::Tuple(tuple) => {
            tuple.elems.iter().map(ty).collect::<Option<_>>().map(RustType::Tuple)
        }
        Type::Path(path) => {
            let last = path.path.segments.last()?;
            if let PathArguments::AngleBracketed(list) = &last.arguments {
                return generic_vector(list.args.first()?, list.args.last()?);
            }
            let name = last.ident.to_string().to_ascii_lowercase();
            RustType::primitive(&name).or_else(|| x86_vector(&name)).or_else(|| vector(&name))
        }
        _ => None,
    }
}

/// Such as `Simd<f32, 4>`.
fn generic_vector(lane: &GenericArgument, lanes: &GenericArgument) -> Option<RustType> {
    match (lane, lanes) {
        (
            GenericArgument::Type(lane),
            GenericArgument::Const(Expr::Lit(ExprLit { lit: Lit::Int(lanes), .. })),
        ) => Some(RustType::simd(ty(lane)?, lanes.base10_parse().ok()?)),
        _ => None,
    }
}

/// Such as `__m256d`.
fn x86_vector(name: &str) -> Option<RustType> {
    let (bits, kind) = name.strip_prefix("__m")?.split_at_checked(3)?;
    let (lane, lane_bits) = match kind {
        "" => (RustType::primitive("f32")?, 32),
        "d" => (RustType::primitive("f64")?, 64),
        _ => (IntType::I64.into(), 64),
    };
    Some(RustType::simd(lane, bits.parse::<u64>().ok()? / lane_bits))
}

/// Such as `f32x4` or `uint8x16_t`.
fn vector(name: &str) -> Option<RustType> {
    let (lane, lanes) = name.trim_end_matches("_t").rsplit_once('x')?;
    let class = if lane.starts_with('f') { 'f' } else { 'i' };
    let bits = lane.trim_start_matches(char::is_alphabetic);
    Some(RustType::simd(RustType::primitive(&format!("{class}{bits}"))?, lanes.parse().ok()?))
}

/// Whether no type of a function without a body has, by its name, another size than in this form.
pub(crate) fn may_be_form(function: &syn::Signature, form: &Report) -> bool {
    let Some(signature) = &form.declared else { return false };
    let signature = with_stand_ins(signature).unwrap_or_else(|| signature.clone());
    let (immediates, positions) = (form.immediates(), Position::all(function));
    let mut constants = function.generics.const_params().map(|it| Some(&it.ty));
    let mut others = positions.iter().map(|it| it.ty);
    let bits = |written: &Type| portable(written)?.lower(&form.target).ok()?.value()?.bits();
    signature.params.iter().chain([&signature.result]).enumerate().all(|(index, expected)| {
        let is_constant = immediates.iter().any(|it| it.param == index);
        let written = if is_constant { constants.next() } else { others.next() };
        let sizes = written.flatten().and_then(bits).zip(expected.value().and_then(|it| it.bits()));
        sizes.is_none_or(|(written, expected)| written == expected)
    })
}

/// In a function without a body, an array is a vector.
fn portable(written: &Type) -> Option<RustType> {
    match peeled(written) {
        Type::Array(syn::TypeArray {
            elem,
            len: Expr::Lit(ExprLit { lit: Lit::Int(lanes), .. }),
            ..
        }) => Some(RustType::simd(ty(elem)?, lanes.base10_parse().ok()?)),
        _ => ty(written),
    }
}

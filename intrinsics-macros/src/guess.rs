//! What a declaration's types probably are, going by their names.
//!
//! A warning has to be worded before rustc knows the types. With a guess it can give the right link
//! name; whether the guess holds is still checked, like any other case.

use intrinsics_core::bypass::with_stand_ins;
use intrinsics_core::forms::Width;
use intrinsics_core::instances;
use intrinsics_core::{
    Checker, IntType, Report, RustSignature, RustType, Signature, Table, Target,
};
use syn::{Expr, ExprLit, GenericArgument, Lit, PathArguments, Type};

use crate::syntax;
use crate::types::{Position, peeled};

/// Of the instances that are compared with a function's types.
const MOST_INSTANCES: usize = 200;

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
            let mask = || {
                RustType::primitive(&name.strip_prefix("__mmask").map(|bits| format!("u{bits}"))?)
            };
            RustType::primitive(&name)
                .or_else(mask)
                .or_else(|| x86_vector(&name))
                .or_else(|| vector(&name))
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
pub(crate) fn may_be_form(function: &syntax::FunctionHead, form: &Report) -> bool {
    let Some(signature) = form.written_signature() else { return false };
    let signature = with_stand_ins(&signature).unwrap_or(signature);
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

/// Whether each of a function's types has, by its name, the size that a form gives it.
pub(crate) fn is_form(function: &syntax::FunctionHead, form: &Report) -> bool {
    let lowered =
        |it: &Position<'_>| it.ty.map_or(Some(RustType::UNIT), portable)?.lower(&form.target).ok();
    let usual = form.declared.as_ref().and_then(with_stand_ins);
    let expected = usual
        .as_ref()
        .or(form.declared.as_ref())
        .into_iter()
        .flat_map(|it| it.params.iter().chain([&it.result]));
    let bits = |ty: &intrinsics_core::Type| ty.value().map(|it| (it.is_vector(), it.bits()));
    Position::all(function)
        .iter()
        .map(|it| lowered(it).as_ref().map(bits))
        .eq(expected.map(|it| Some(bits(it))))
}

/// One for each parameter of a function, and then for each member of its result.
pub(crate) fn widths(function: &syntax::FunctionHead, target: &Target) -> Vec<Width> {
    let of = |written: &Type| {
        *Width::of(portable(written).as_ref(), target).first().unwrap_or(&Width::Scalar)
    };
    let mut types = Vec::from_iter(Position::all(function).iter().map(|it| it.ty));
    if let Some(Type::Tuple(tuple)) = types.last().copied().flatten().map(peeled) {
        types.pop();
        types.extend(tuple.elems.iter().map(Some));
    }
    types.into_iter().flatten().map(of).collect()
}

/// The instance of an overloaded intrinsic that a function's types suggest, or else a common one.
pub(crate) fn instance(
    function: &syntax::FunctionHead,
    link_name: &str,
    checker: &Checker,
    target: &Target,
) -> Option<SuggestedName> {
    let exact = || {
        let types = Position::all(function)
            .into_iter()
            .map(|it| it.ty.map_or(Some(RustType::UNIT), portable));
        let mut params: Vec<_> = types.collect::<Option<_>>()?;
        let constants = function.generics.const_params().map(|it| ty(&it.ty));
        let signature = RustSignature { result: params.pop()?, params, variadic: false };
        let report = checker.check_bodiless(
            link_name,
            &signature,
            &constants.collect::<Option<Vec<_>>>()?,
            target,
        );
        report.better_name().map(str::to_owned)
    };
    let common = || {
        let all = instances::likely(Table::nearest(checker.llvm()).lookup(link_name)?, target);
        let fits = |name: &&String| {
            let forms = checker
                .spelled_instance(name, target)
                .map(|it| it.with_masks(&widths(function, target)));
            forms.is_ok_and(|it| may_be_form(function, &it[0]))
        };
        let names = || all.iter().map(|(name, _)| name);
        names().take(MOST_INSTANCES).find(fits).or(names().next()).cloned()
    };
    exact().map(SuggestedName::ForTheseTypes).or_else(|| common().map(SuggestedName::Example))
}

/// A complete name of an overloaded intrinsic.
pub(crate) enum SuggestedName {
    ForTheseTypes(String),
    Example(String),
}

/// In a function without a body, an array is a vector.
fn portable(written: &Type) -> Option<RustType> {
    match peeled(written) {
        Type::Array(syn::TypeArray {
            elem,
            len: Expr::Lit(ExprLit { lit: Lit::Int(lanes), .. }),
            ..
        }) => Some(RustType::simd(ty(elem)?, lanes.base10_parse().ok()?)),
        Type::Tuple(tuple) => {
            tuple.elems.iter().map(portable).collect::<Option<_>>().map(RustType::Tuple)
        }
        _ => ty(written),
    }
}

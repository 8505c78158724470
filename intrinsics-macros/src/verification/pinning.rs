//! A check that costs rustc next to nothing, for a function that has only numbers and arrays of them.
//!
//! The macro can judge such types by itself. rustc need only confirm that their names mean what they
//! usually do, which takes no constant.

use intrinsics_core::bypass::with_stand_ins;
use intrinsics_core::{Report, RustType, Type as LlvmType, ValueType};
use proc_macro2::TokenStream;
use quote::quote;
use syn::{Expr, ExprLit, Lit, Type};

use crate::types::{Position, peeled};

const NUMBERS: [&str; 10] = ["u8", "u16", "u32", "u64", "i8", "i16", "i32", "i64", "f32", "f64"];

/// A statement that holds the types to their usual meanings, if they are then exactly the form's.
pub(super) fn statement(positions: &[Position<'_>], form: &Report) -> Option<TokenStream> {
    let declared = form.declared.as_ref().filter(|it| it.params.len() + 1 == positions.len())?;
    let usual = with_stand_ins(declared).unwrap_or_else(|| declared.clone());
    let (mut written, mut meant) = (Vec::new(), Vec::new());
    for (position, expected) in positions.iter().zip(usual.params.iter().chain([&usual.result])) {
        let Some(ty) = position.ty else {
            (*expected == LlvmType::Void).then_some(())?;
            continue;
        };
        let (tokens, value) = pinned(ty, form)?;
        (expected.value() == Some(value)).then_some(())?;
        written.push(&position.tokens);
        meant.push(tokens);
    }
    let marker = quote!(::core::marker::PhantomData);
    Some(quote!(let _: #marker<(#(#meant,)*)> = #marker::<(#(#written,)*)>;))
}

/// The type by a path that nothing can shadow, and what it stands for.
fn pinned(ty: &Type, form: &Report) -> Option<(TokenStream, ValueType)> {
    match peeled(ty) {
        Type::Path(path) if path.qself.is_none() => {
            let ident = path.path.get_ident()?;
            let name = Some(ident.to_string()).filter(|it| NUMBERS.contains(&it.as_str()))?;
            let value = RustType::primitive(&name)?.lower(&form.target).ok()?.value()?;
            Some((quote!(::core::primitive::#ident), value))
        }
        Type::Array(array) => {
            let Expr::Lit(ExprLit { lit: Lit::Int(count), .. }) = &array.len else { return None };
            let (lane, value) = pinned(&array.elem, form).filter(|it| !it.1.is_vector())?;
            let vector = ValueType::vector(count.base10_parse().ok()?, value.element);
            Some((quote!([#lane; #count]), vector))
        }
        _ => None,
    }
}

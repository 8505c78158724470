//! Between a function's own types and those of its shim's code.

use std::collections::BTreeSet;

use intrinsics_core::Report;
use intrinsics_core::prose::counted;
use intrinsics_shim::{Reason, Refusal, ShimCode};
use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};
use syn::{Index, Type};

use super::refusal;
use crate::declaration::NamedFunction;
use crate::invocation::Invocation;
use crate::types;
use crate::verification::Verification;

/// The statements of a function with these forms, each of which has its code or its refusal.
///
/// With several forms, rustc chooses among their codes once it knows the types of the masks.
/// `detected` are the features of the code, if the function itself must do without them.
pub(super) fn of(
    forms: &[Report],
    codes: &[Result<ShimCode, Refusal>],
    detected: Option<&[String]>,
    invocation: &Invocation<'_>,
    verification: &Verification<'_>,
) -> Result<TokenStream, Reason> {
    if let [Ok(only)] = codes {
        return unsafe_block(only, detected, invocation, verification);
    }
    let masks = forms.iter().flat_map(|form| &form.written().masks);
    let masks = BTreeSet::from_iter(masks.map(|(index, _)| *index));
    let mut chain = TokenStream::new();
    for (form, code) in forms.iter().zip(codes) {
        let tests = masks.iter().map(|index| mask_test(form, *index, invocation, verification));
        let is_chosen = quote!(#(#tests)&&*);
        chain.extend(match code {
            Ok(code) => {
                let statements = unsafe_block(code, detected, invocation, verification)?;
                quote!(if const { #is_chosen } { #statements } else)
            }
            Err(refusal) => {
                let message = refusal::message(refusal, invocation, verification.declaration);
                let fails_if_chosen = quote!(::core::assert!(!(#is_chosen), "{}", #message));
                quote!(if const { #fails_if_chosen; false } { ::core::unreachable!() } else)
            }
        });
    }
    let facade = &invocation.facade;
    Ok(quote!({ use #facade::__private::OrUnknown as _; #chain { ::core::unreachable!() } }))
}

/// A constant expression that holds if the user's type for a mask is the one that `form` has. `index`
/// counts the values that the function passes and gets back.
fn mask_test(
    form: &Report,
    index: usize,
    invocation: &Invocation<'_>,
    verification: &Verification<'_>,
) -> TokenStream {
    let (position, mask) = form.passed()[index];
    let lanes = mask.value().and_then(|it| it.bits()).unwrap_or(0);
    // The facade's `vector_bits` is 0 for a mask that is an integer.
    let bits = match form.written().masks.iter().find(|(at, _)| *at == index) {
        Some((_, lane_bits)) => u64::from(*lane_bits) * lanes,
        None => 0,
    };
    // The result is the last of the function's types, and the positions from there on are its members.
    let written = position.min(verification.positions.len() - 1);
    let (ty, member) = (&verification.positions[written].tokens, position - written);
    let facade = &invocation.facade;
    quote!(#facade::__private::Of::<#ty>::PORTABLE.vector_bits(#member) == #bits)
}

/// A block that copies the arguments to the code's types, runs the code, and gives the user's result.
fn unsafe_block(
    code: &ShimCode,
    detected: Option<&[String]>,
    invocation: &Invocation<'_>,
    verification: &Verification<'_>,
) -> Result<TokenStream, Reason> {
    let names = verification.declaration.parameter_names();
    // The check skips a parameter without a size, such as `()`, but a shim can't.
    if names.len() > code.parameters.len() {
        return Err(Reason::Fault(format!(
            "it takes {}",
            counted(code.parameters.len(), "parameter")
        )));
    }
    let mut arguments = TokenStream::new();
    for (index, ty) in code.parameters.iter().enumerate() {
        let (argument, ty) = (format_ident!("a{index}"), tokens(ty)?);
        // The check reports a missing parameter.
        let value = names.get(index).map_or_else(|| quote!(&()), |name| quote!(&#name));
        arguments.extend(quote!(let #argument: #ty = ::core::mem::transmute_copy(#value);));
    }
    let body = match detected {
        Some(features) => in_own_function(code, features, verification.declaration)?,
        None => tokens(&code.body)?,
    };
    let result = result(invocation, verification, code.results);
    // LLVM has shown that such code only does arithmetic on its pointers.
    let ignores_pointees =
        code.body.contains("nomem") && code.parameters.iter().any(|ty| ty.contains('*'));
    let allowed = ignores_pointees.then(|| quote!(#[allow(clippy::pointers_in_nomem_asm_block)]));
    Ok(quote!(unsafe { #arguments #allowed let results = { #body }; #result }))
}

/// The code in a function that has its features, and a call of that. It has none of the user's types,
/// which may be `Self` or depend on the generics around it.
fn in_own_function(
    code: &ShimCode,
    features: &[String],
    declaration: NamedFunction<'_>,
) -> Result<TokenStream, Reason> {
    let constants = Vec::from_iter(declaration.function.sig.generics.const_params());
    let names = Vec::from_iter(constants.iter().map(|constant| &constant.ident));
    let constant_types = constants.iter().map(|constant| &constant.ty);
    let arguments =
        Vec::from_iter((0..code.parameters.len()).map(|index| format_ident!("a{index}")));
    let types = code.parameters.iter().map(|ty| tokens(ty)).collect::<Result<Vec<_>, _>>()?;
    let results = std::iter::repeat_n(quote!(impl ::core::marker::Copy), code.results);
    let body = tokens(&code.body)?;
    // Findings and profiles then show a name that the user knows.
    let name = format_ident!("{}_shim", declaration.function.sig.ident, span = Span::call_site());
    // rustc wants `paca` and `pacg` in one attribute.
    let features = (!features.is_empty()).then(|| features.join(",")).into_iter();
    Ok(quote! {
        #[inline]
        #(#[target_feature(enable = #features)])*
        unsafe fn #name<#(const #names: #constant_types),*>(#(#arguments: #types),*) -> (#(#results,)*) {
            unsafe { #body }
        }
        #name::<#(#names),*>(#(#arguments),*)
    })
}

/// Reads a piece of a shim's Rust. Inside rustc, proc-macro2 would read the text a second time.
fn tokens(text: &str) -> Result<TokenStream, Reason> {
    if proc_macro::is_available() {
        let parsed = text.parse::<proc_macro::TokenStream>();
        parsed.map(Into::into).map_err(|error| Reason::Fault(error.to_string()))
    } else {
        text.parse::<TokenStream>().map_err(|error| Reason::Fault(error.to_string()))
    }
}

/// Builds the user's type from `results`. The check has made sure of its layout.
fn result(
    invocation: &Invocation<'_>,
    verification: &Verification<'_>,
    members: usize,
) -> TokenStream {
    let (facade, lowering) =
        (&invocation.facade, types::lowering(verification.declaration.is_outside_block));
    let Some(position) = verification.positions.last() else { return TokenStream::new() };
    if position.ty.is_some_and(|ty| matches!(types::peeled(ty), Type::Never(_))) {
        return quote!(::core::unreachable!());
    }
    match members {
        0 if position.ty.is_none() => return quote!(results),
        // rustc has less to work out for this, which is the usual case.
        1 => return quote!(::core::mem::transmute_copy(&results.0)),
        _ => {}
    }
    let ty = &position.tokens;
    let members = (0..members).map(Index::from).map(|index| {
        let offset = quote!(const { #facade::__private::Of::<#ty>::#lowering.offset(#index) });
        quote!(#facade::__private::place(&mut result, #offset, results.#index);)
    });
    quote! {
        use #facade::__private::OrUnknown as _;
        let mut result = ::core::mem::MaybeUninit::uninit();
        #(#members)*
        result.assume_init()
    }
}

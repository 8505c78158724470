//! Between a function's own types and those of its shim's code.

use intrinsics_core::Report;
use intrinsics_core::internal::{Interface, ShimCode};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{FnArg, Index, Type};

use super::source::Obstacle;
use crate::declaration::Declaration;
use crate::invocation::Invocation;
use crate::types;
use crate::verification::{Verification, wording};

/// The positions of the form's immediates, if the function has a const parameter for each.
pub(super) fn immediates(
    invocation: &Invocation<'_>,
    declaration: Declaration<'_>,
    form: &Report,
) -> Result<Vec<usize>, Obstacle> {
    let Declaration { function, is_bodiless, link_name, .. } = declaration;
    let (written, fault) = (&function.sig, |reason: &str| Obstacle::Fault(reason.to_owned()));
    let signature = form.declared.as_ref().ok_or_else(|| fault("its signature is not known"))?;
    let is_plain = |input: &FnArg| matches!(input, FnArg::Typed(it) if !it.attrs.iter().any(|it| it.path().is_ident("cfg")));
    if !written.inputs.iter().all(is_plain)
        || written.generics.type_params().next().is_some()
        || written.variadic.is_some()
    {
        return Err(fault("it has `self`, `...`, a type parameter or a `cfg` on a parameter"));
    }
    let interface = Interface::new(form, signature).map_err(|it| fault(&it.to_string()))?;
    let positions: Vec<_> = interface.immediates.iter().map(|(position, _)| *position).collect();
    let constants: Vec<_> = written.generics.const_params().map(|it| &it.ident).collect();
    if constants.len() != positions.len() {
        let form = wording::spelt(signature, written, Some(&positions), form).unwrap_or_default();
        let need = if is_bodiless { "needs" } else { "needs the form without a body, with" };
        return Err(Obstacle::Fault(format!(
            "it {need} a const parameter for each immediate, of which it has {}\n\
             help: write it as\n    #[llvm_intrinsic({link_name:?})]\n    unsafe {form}",
            positions.len()
        )));
    }
    let mut ranges = invocation.options.values.ranges.iter();
    match ranges.find(|(name, _)| !constants.iter().any(|constant| *constant == name)) {
        Some((name, _)) => Err(fault(&format!("`{name}` in `range` is not a const parameter"))),
        None => Ok(positions),
    }
}

pub(super) fn around(
    code: &ShimCode,
    invocation: &Invocation<'_>,
    verification: &Verification<'_>,
) -> Result<TokenStream, String> {
    let rust = |text: &str| text.parse::<TokenStream>().map_err(|it| it.to_string());
    let names = verification.declaration.parameter_names();
    // The check skips a parameter without a size, such as `()`, but a shim can't.
    if names.len() > code.parameters.len() {
        return Err(format!("it takes {} parameters", code.parameters.len()));
    }
    let mut arguments = TokenStream::new();
    for (index, ty) in code.parameters.iter().enumerate() {
        let (argument, ty) = (format_ident!("a{index}"), rust(ty)?);
        // The check reports a missing parameter.
        let value = names.get(index).map_or_else(|| quote!(&()), |name| quote!(&#name));
        arguments.extend(quote!(let #argument: #ty = ::core::mem::transmute_copy(#value);));
    }
    let (body, result) = (rust(&code.body)?, result(invocation, verification, code.results));
    Ok(quote!(unsafe { #arguments let results = { #body }; #result }))
}

/// Builds the user's type from `results`. The check has made sure of its layout.
fn result(
    invocation: &Invocation<'_>,
    verification: &Verification<'_>,
    members: usize,
) -> TokenStream {
    let (facade, lowering) =
        (&invocation.facade, types::lowering(verification.declaration.is_bodiless));
    let Some(position) = verification.positions.last() else { return TokenStream::new() };
    if position.ty.is_some_and(|ty| matches!(types::peeled(ty), Type::Never(_))) {
        return quote!(::core::unreachable!());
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

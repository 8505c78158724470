//! Between a function's own types and those of its shim's code.

use std::collections::BTreeSet;

use intrinsics_core::Report;
use intrinsics_core::prose::counted;
use intrinsics_shim::{Interface, ShimCode};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::{Index, Type};

use super::source::Obstacle;
use crate::declaration::Declaration;
use crate::invocation::Invocation;
use crate::syntax::Param;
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
    let is_plain =
        |it: &Param| it.ty.is_some() && !it.attrs.iter().any(|it| it.path().is_ident("cfg"));
    if !written.inputs.iter().all(is_plain)
        || written.generics.type_params().next().is_some()
        || written.variadic.is_some()
    {
        return Err(fault("it has `self`, `...`, a type parameter or a `cfg` on a parameter"));
    }
    let interface =
        Interface::new(form, signature).map_err(|it| Obstacle::Unsupported(it.to_string()))?;
    let positions: Vec<_> = interface.immediates.iter().map(|(position, _)| *position).collect();
    let constants: Vec<_> = written.generics.const_params().map(|it| &it.ident).collect();
    if constants.len() != positions.len() && invocation.options.ir.is_none() {
        let form = wording::spelt(signature, written, Some(&positions), form).unwrap_or_default();
        let need = if is_bodiless { "needs" } else { "needs the form without a body, with" };
        return Err(Obstacle::Fault(format!(
            "it {need} a const parameter for each immediate, of which it has {}\n\
             help: write it as\n    #[llvm_intrinsic({link_name:?})]\n    unsafe {form}",
            positions.len()
        )));
    }
    let mut ranges = invocation.options.values.ranges.iter();
    match ranges.find(|(name, _)| !constants.iter().any(|constant| constant.unraw() == name)) {
        Some((name, _)) => Err(fault(&format!("`{name}` in `range` is not a const parameter"))),
        None => Ok(positions),
    }
}

/// With several forms, rustc chooses among their codes once it knows the types of the masks.
pub(super) fn of(
    forms: &[Report],
    codes: &[Result<ShimCode, Obstacle>],
    invocation: &Invocation<'_>,
    verification: &Verification<'_>,
) -> Result<TokenStream, String> {
    if let [Ok(only)] = codes {
        return around(only, invocation, verification);
    }
    let masks = BTreeSet::from_iter(forms.iter().flat_map(|it| &it.written().masks).map(|it| it.0));
    let (facade, positions) = (&invocation.facade, &verification.positions);
    let mut chain = TokenStream::new();
    for (form, code) in forms.iter().zip(codes) {
        let passed = form.passed();
        let test = |&index: &usize| {
            let (position, mask) = passed[index];
            let lane = form.written().masks.iter().find(|it| it.0 == index).map_or(0, |it| it.1);
            let bits = u64::from(lane) * mask.value().and_then(|it| it.bits()).unwrap_or(0);
            let own = position.min(positions.len() - 1);
            let (ty, member) = (&positions[own].tokens, position - own);
            quote!(#facade::__private::Of::<#ty>::PORTABLE.vector_bits(#member) == #bits)
        };
        let tests = masks.iter().map(test);
        let is_chosen = quote!(#(#tests)&&*);
        chain.extend(match code {
            Ok(code) => {
                let statements = around(code, invocation, verification)?;
                quote!(if const { #is_chosen } { #statements } else)
            }
            Err(obstacle) => {
                let message = obstacle.message(verification.declaration.link_name);
                quote!(if const { ::core::assert!(!(#is_chosen), "{}", #message); false } { ::core::unreachable!() } else)
            }
        });
    }
    Ok(quote!({ use #facade::__private::OrUnknown as _; #chain { ::core::unreachable!() } }))
}

fn around(
    code: &ShimCode,
    invocation: &Invocation<'_>,
    verification: &Verification<'_>,
) -> Result<TokenStream, String> {
    // proc-macro2 would read the text once more than rustc does.
    let rust = |text: &str| match proc_macro::is_available() {
        true => {
            text.parse::<proc_macro::TokenStream>().map(Into::into).map_err(|it| it.to_string())
        }
        false => text.parse::<TokenStream>().map_err(|it| it.to_string()),
    };
    let names = verification.declaration.parameter_names();
    // The check skips a parameter without a size, such as `()`, but a shim can't.
    if names.len() > code.parameters.len() {
        return Err(format!("it takes {}", counted(code.parameters.len(), "parameter")));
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

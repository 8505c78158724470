//! The attribute's part in `cargo intrinsics prepare`, which builds a package to see its shims.

use std::env;
use std::path::PathBuf;

use intrinsics_shim::{Declared, RECORD_VARIABLE, Recorded, stated_features};
use proc_macro2::{Span, TokenStream};
use quote::quote;

use super::body::ShimBody;
use crate::declaration::NamedFunction;
use crate::invocation::Invocation;

/// Where to note requests, if this package is being prepared.
fn folder() -> Option<PathBuf> {
    let folder = env::var_os(RECORD_VARIABLE)?;
    // A dependency may be run by a build script, so it needs its real shims.
    env::var_os("CARGO_PRIMARY_PACKAGE").map(|_| folder.into())
}

pub(crate) fn is_on() -> bool {
    folder().is_some()
}

/// If the package is being prepared, notes the request and gives a body that needs no shim.
pub(crate) fn note(
    invocation: &Invocation<'_>,
    declared: Declared,
    declaration: NamedFunction<'_>,
) -> syn::Result<Option<ShimBody>> {
    let Some(folder) = folder() else { return Ok(None) };
    let request = declaration.request(&invocation.options.values);
    let (target, rustc) = (&invocation.target, invocation.compiler.rustc);
    let features = stated_features(&request.features, target, rustc, false);
    let recorded = Recorded { declared, request, widths: declaration.widths(target) };
    if let Err(error) = recorded.write_to(&folder) {
        let message = format!("could not write to `{}`: {error}", folder.display());
        return Err(syn::Error::new(Span::call_site(), message));
    }
    Ok(Some(ShimBody { features, ..ShimBody::unreachable(declaration, &quote!()) }))
}

/// An item that has cargo expand the crate again in the next run, which has another folder.
pub(crate) fn dependency() -> TokenStream {
    quote!(
        const _: () = _ = ::core::option_env!(#RECORD_VARIABLE);
    )
}

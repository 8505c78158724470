//! The attribute on a function without a body.

use proc_macro2::TokenStream;
use syn::spanned::Spanned;
use syn::{Error, Expr, ForeignItemFn, Result};

use crate::attributes::Attributes;
use crate::declaration::Declaration;
use crate::invocation::Invocation;
use crate::verification::{Checks, Verification};
use crate::{link_name, shim};

pub(crate) fn expand(
    invocation: &Invocation<'_>,
    name: &Expr,
    item: TokenStream,
) -> Result<TokenStream> {
    let function: ForeignItemFn = syn::parse2(item)?;
    let link_name = link_name::value(name).map_err(|(_, reason)| {
        Error::new_spanned(name, format!("the name is not known: {reason}"))
    })?;
    if !link_name.starts_with("llvm.") {
        return Err(Error::new_spanned(name, "the name of an intrinsic starts with `llvm.`"));
    }
    let attributes = Attributes::read(&function.attrs);
    let declaration = Declaration {
        function: &function,
        attributes: &attributes,
        link_name: &link_name,
        name_span: name.span(),
        is_bodiless: true,
    };
    let mut verification = Verification::new(invocation, declaration);
    let body = shim::Body::new(invocation, &mut verification);
    let mut checks = Checks::default();
    verification.add_to(&mut checks, None);
    // Inside the function, the check may stand wherever the function may, such as in an `impl`.
    Ok(body.function(declaration, &checks.into_item(&invocation.facade, &attributes)))
}

//! The function that takes the place of a declaration.

#[cfg(feature = "shims")]
mod assembly;
#[cfg(feature = "shims")]
pub(crate) mod llvm;

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::{Error, FnArg, ForeignItemFn, Pat, Safety};

use crate::declaration::Declaration;
use crate::invocation::Invocation;
use crate::verification::Verification;

/// What a shim's function consists of, besides its signature.
pub(crate) struct Body {
    statements: TokenStream,
    features: Vec<String>,
}

impl Body {
    /// Also narrows the check to the types that the body is made for. If there can be no shim, the
    /// body is an error.
    pub(crate) fn new(invocation: &Invocation<'_>, verification: &mut Verification<'_>) -> Self {
        let Declaration { link_name, name_span, is_bodiless, .. } = verification.declaration;
        let body = verification
            .narrow_to_shim()
            .and_then(|report| generate(invocation, verification, &report).map_err(Some))
            .map(|(statements, features)| Self { statements, features });
        body.unwrap_or_else(|reason| {
            let lint = if is_bodiless { "" } else { "[intrinsics::unsupported_bypass] " };
            let message = reason
                .map(|it| format!("{lint}`{}` can't have a shim: {it}", link_name.escape_debug()));
            let error = message.map(|message| Error::new(name_span, message).into_compile_error());
            Self { statements: quote!(#error ::core::unreachable!()), features: Vec::new() }
        })
    }

    /// `items` go into the function, before the statements.
    pub(crate) fn function(
        &self,
        declaration: Declaration<'_>,
        items: &TokenStream,
    ) -> TokenStream {
        let ForeignItemFn { attrs, vis, sig, .. } = declaration.function;
        let is_foreign = |attribute: &&syn::Attribute| {
            let text = attribute.to_token_stream().to_string();
            !attribute.path().is_ident("doc")
                && (text.contains("link_name") || attribute.path().is_ident("cfg"))
        };
        let kept = attrs.iter().filter(|attribute| !is_foreign(attribute));
        let features = self.features.join(",");
        let inline = match features.is_empty() && declaration.attributes.features.is_empty() {
            _ if attrs.iter().any(|attribute| attribute.path().is_ident("inline")) => None,
            true => Some(quote!(#[inline(always)])),
            false => Some(quote!(#[inline])),
        };
        let features =
            (!features.is_empty()).then(|| quote!(#[target_feature(enable = #features)]));
        let mut signature = sig.clone();
        signature.variadic = None;
        signature.safety = match &sig.safety {
            Safety::Safe(_) => Safety::Default,
            Safety::Default if !declaration.is_bodiless => Safety::Unsafe(Default::default()),
            written => written.clone(),
        };
        let names = declaration.parameter_names();
        for (input, name) in signature.inputs.iter_mut().zip(&names) {
            if let FnArg::Typed(param) = input {
                *param.pat = Pat::Verbatim(name.to_token_stream());
            }
        }
        // A safe shim is a promise that every call is sound, like `safe fn` in an `unsafe extern`
        // block. `unsafe_code` overlooks what a macro writes, so this has the user's span.
        let is_safe = declaration.is_bodiless && !matches!(signature.safety, Safety::Unsafe(_));
        let promise = is_safe.then(|| quote_spanned!(sig.ident.span()=> unsafe extern "C" {}));
        let statements = &self.statements;
        quote! {
            #(#kept)* #inline #features
            #vis #signature {
                #promise
                #items
                #(_ = &#names;)*
                #statements
            }
        }
    }
}

#[cfg(feature = "shims")]
use self::assembly::generate;

#[cfg(not(feature = "shims"))]
fn generate(
    _: &Invocation<'_>,
    _: &mut Verification<'_>,
    _: &intrinsics_core::Report,
) -> Result<(TokenStream, Vec<String>), String> {
    Err("the feature `shims` of llvm-intrinsics is off".to_owned())
}

//! The function that takes the place of a declaration.

#[cfg(feature = "shims")]
mod generated;
#[cfg(feature = "shims")]
mod llvm;
mod prepared;
pub(crate) mod record;
mod source;
mod statements;

use proc_macro2::{Delimiter, Group, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::{Error, FnArg, ForeignItemFn, Pat, Safety};

pub(crate) use self::prepared::dependency;
pub(crate) use self::source::{Obstacle, Source};
use crate::declaration::Declaration;
use crate::invocation::Invocation;
use crate::verification::Verification;

/// What a shim's function consists of, besides its signature.
#[derive(Default)]
pub(crate) struct Body {
    pub(crate) statements: TokenStream,
    pub(crate) features: Vec<String>,
}

impl Body {
    /// Also narrows the check to the types that the body is made for. The error is `None` if that
    /// check will say what is wrong.
    pub(crate) fn new(
        invocation: &Invocation<'_>,
        verification: &mut Verification<'_>,
        source: &Source,
    ) -> Result<Self, Option<Obstacle>> {
        let form = verification.narrow_to_shim().map_err(|it| it.map(Obstacle::Fault))?;
        let immediates = statements::immediates(invocation, verification.declaration, &form)
            .inspect_err(|_| verification.skip_check())?;
        verification.insert_immediates(immediates.into_iter());
        let code = source.code(invocation, &form)?;
        let statements =
            statements::around(&code, invocation, verification).map_err(Obstacle::Fault)?;
        Ok(Self { statements, features: code.features })
    }

    /// One that stops the build, and leaves the function's callers without further errors.
    pub(crate) fn failing(declaration: Declaration<'_>, obstacle: Option<Obstacle>) -> Self {
        let error = obstacle.map(|it| it.error(declaration));
        Self { statements: quote!(#error ::core::unreachable!()), features: Vec::new() }
    }

    /// `items` go into the function, before the statements.
    pub(crate) fn function(
        &self,
        declaration: Declaration<'_>,
        items: &TokenStream,
        fallback: Option<&Group>,
    ) -> TokenStream {
        let ForeignItemFn { attrs, vis, sig, .. } = declaration.function;
        let is_foreign = |attribute: &&syn::Attribute| {
            let path = attribute.path();
            // Of several attributes on one function, the first that gets a shim counts.
            path.is_ident("cfg")
                || path.segments.last().is_some_and(|it| it.ident == "llvm_intrinsic")
                || !path.is_ident("doc")
                    && attribute.to_token_stream().to_string().contains("link_name")
        };
        let kept = attrs.iter().filter(|attribute| !is_foreign(attribute));
        let features = self.features.join(",");
        let inline = match features.is_empty() && declaration.attributes.features.is_empty() {
            _ if attrs.iter().any(|attribute| attribute.path().is_ident("inline")) => None,
            true => Some(quote!(#[inline(always)])),
            false => Some(quote!(#[inline])),
        };
        let features = (!features.is_empty()).then(|| match fallback {
            None => quote!(#[target_feature(enable = #features)]),
            // Miri refuses to call a function with a feature that the whole build lacks.
            Some(_) => quote!(#[cfg_attr(not(miri), target_feature(enable = #features))]),
        });
        let mut signature = sig.clone();
        signature.variadic = None;
        signature.safety = match &sig.safety {
            Safety::Safe(_) => Safety::Default,
            Safety::Default if !declaration.is_bodiless => Safety::Unsafe(Default::default()),
            written => written.clone(),
        };
        let names = declaration.parameter_names();
        let mut bindings = TokenStream::new();
        for (input, name) in signature.inputs.iter_mut().zip(&names) {
            if let FnArg::Typed(param) = input {
                let written = std::mem::replace(&mut *param.pat, Pat::Verbatim(quote!(#name)));
                if fallback.is_some() {
                    bindings.extend(quote!(#[allow(unused_variables)] let #written = #name;));
                }
            }
        }
        // A safe shim is a promise that every call is sound, like `safe fn` in an `unsafe extern`
        // block. `unsafe_code` overlooks what a macro writes, so this has the user's span.
        let is_safe = declaration.is_bodiless && !matches!(signature.safety, Safety::Unsafe(_));
        let promise = is_safe.then(|| quote_spanned!(sig.ident.span()=> unsafe extern "C" {}));
        let statements = &self.statements;
        // The fallback is type-checked in every build, and what it uses does not count as unused.
        let either = fallback.map(|body| {
            let body = Group::new(Delimiter::Brace, body.stream());
            quote!(if ::core::cfg!(miri) { #bindings #body } else { #statements })
        });
        let statements = either.as_ref().unwrap_or(statements);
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

impl Obstacle {
    pub(crate) fn message(&self, link_name: &str) -> String {
        let (Self::Fault(reason)
        | Self::Unsupported(reason)
        | Self::NoLlvm(reason)
        | Self::Unprepared(reason)) = self;
        format!("`{}` can't have a shim: {reason}", link_name.escape_debug())
    }

    pub(crate) fn error(&self, declaration: Declaration<'_>) -> TokenStream {
        let lint = if declaration.is_bodiless { "" } else { "[intrinsics::unsupported_bypass] " };
        let message = format!("{lint}{}", self.message(declaration.link_name));
        Error::new(declaration.name_span, message).into_compile_error()
    }
}

#[cfg(not(feature = "shims"))]
mod generated {
    use intrinsics_core::Report;
    use intrinsics_core::internal::{ShimCode, ShimRequest};

    use super::{Invocation, Obstacle};

    pub(super) fn is_at_hand() -> bool {
        false
    }

    pub(super) fn code(
        _: &Invocation<'_>,
        _: &ShimRequest,
        _: &Report,
    ) -> Result<ShimCode, Obstacle> {
        Err(Obstacle::NoLlvm("the feature `shims` of llvm-intrinsics is off".to_owned()))
    }
}

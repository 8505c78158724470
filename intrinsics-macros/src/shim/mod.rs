//! The function that takes the place of a declaration.

mod calls;
mod features;
#[cfg(feature = "shims")]
mod generated;
#[cfg(feature = "shims")]
mod llvm;
mod prepared;
pub(crate) mod record;
mod source;
mod statements;
mod whole_build;

use intrinsics_core::Lint;
use intrinsics_core::lints::slow_shim;
use proc_macro2::{Delimiter, Group, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::Error;
use syn::ext::IdentExt;

pub(crate) use self::prepared::dependency;
pub(crate) use self::source::{Obstacle, Source};
use crate::declaration::Declaration;
use crate::invocation::Invocation;
use crate::syntax::Function;
use crate::verification::Verification;

/// What a shim's function consists of, besides its signature.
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
        calls::check(invocation, verification, &source.request).map_err(Obstacle::Fault)?;
        let forms = verification
            .narrow_to_shim(&source.request, source.sole_form(invocation))
            .map_err(|it| it.map(Obstacle::Fault))?;
        let immediates = statements::immediates(invocation, verification.declaration, &forms[0])
            .inspect_err(|_| verification.skip_check())?;
        verification.insert_immediates(immediates.into_iter());

        // In a block, the attribute reports just what the command does.
        let minds_speed = verification.declaration.is_bodiless
            && !invocation.allows(Lint::SlowShim, verification.declaration.attributes);
        let mut codes =
            Vec::from_iter(forms.iter().map(|form| source.code(invocation, form, minds_speed)));
        if codes.iter().all(Result::is_err) {
            return Err(codes.swap_remove(0).err());
        }
        let made = || codes.iter().flatten();
        if let Some(slow) = made().map(|it| it.slow.as_ref()).reduce(|a, b| b.and(a)).flatten()
            && minds_speed
        {
            verification.warn(
                &slow_shim(verification.declaration.link_name, &slow.features, &slow.cause),
                "",
            );
        }
        let needs = made().flat_map(|it| it.features.clone());
        let features = features::stated(invocation, verification.declaration, needs)
            .map_err(Obstacle::Fault)?;
        let statements =
            statements::of(&forms, &codes, invocation, verification).map_err(Obstacle::Fault)?;
        Ok(Self { statements, features })
    }

    /// One that stops the build, and leaves the function's callers without further errors.
    pub(crate) fn failing(declaration: Declaration<'_>, obstacle: Option<Obstacle>) -> Self {
        let error = obstacle.map(|it| it.error(declaration));
        Self::unreachable(declaration, &quote!(#error))
    }

    fn unreachable(declaration: Declaration<'_>, before: &TokenStream) -> Self {
        let names = declaration.parameter_names().into_iter().zip(&declaration.function.sig.inputs);
        let names = names.filter(|it| it.1.ty.is_some()).map(|it| it.0);
        Self {
            statements: quote!(#before #(_ = &#names;)* ::core::unreachable!()),
            features: Vec::new(),
        }
    }

    /// `mark` follows the user's attributes. `items` go into the function, before the statements.
    pub(crate) fn function(
        &self,
        declaration: Declaration<'_>,
        mark: Option<TokenStream>,
        items: &TokenStream,
        fallback: Option<&Group>,
    ) -> TokenStream {
        let Function { attrs, vis, sig } = declaration.function;
        let is_foreign = |attribute: &&syn::Attribute| {
            let path = attribute.path();
            let may_give_link_name = path.is_ident("cfg_attr") || path.is_ident("unsafe");
            path.is_ident("cfg")
                || path.get_ident().is_some_and(|it| it.unraw() == "link_name")
                || may_give_link_name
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
        signature.qualifiers.retain(|it| it.to_string() != "safe");
        if !(declaration.is_bodiless || sig.has("safe") || sig.has("unsafe")) {
            signature.qualifiers.extend(quote!(unsafe));
        }
        let names = declaration.parameter_names();
        let mut bindings = TokenStream::new();
        for (input, name) in signature.inputs.iter_mut().zip(&names).filter(|it| it.0.ty.is_some())
        {
            let written = std::mem::replace(&mut input.pattern, quote!(#name));
            if fallback.is_some() {
                bindings.extend(quote!(#[allow(unused_variables)] let #written = #name;));
            }
        }
        // A safe shim is a promise that every call is sound, like `safe fn` in an `unsafe extern`
        // block. `unsafe_code` overlooks what a macro writes, so this has the user's span.
        let is_safe = declaration.is_bodiless && !sig.has("unsafe");
        let promise = is_safe.then(|| quote_spanned!(sig.ident.span()=> unsafe extern "C" {}));
        let statements = &self.statements;
        // The fallback is type-checked in every build, and what it uses does not count as unused.
        let either = fallback.map(|body| {
            let body = Group::new(Delimiter::Brace, body.stream());
            quote!(if ::core::cfg!(miri) { #bindings #body } else { #statements })
        });
        let statements = either.as_ref().unwrap_or(statements);
        quote! {
            #(#kept)* #mark #inline #features
            #vis #signature {
                #promise
                #items
                #statements
            }
        }
    }
}

impl Obstacle {
    pub(crate) fn message(&self, link_name: &str) -> String {
        let (Self::Fault(reason) | Self::Unsupported(reason) | Self::NoLlvm(reason)) = self;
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
    use intrinsics_shim::{ShimCode, ShimRequest, WholeBuild};

    use super::{Invocation, Obstacle};

    pub(super) fn is_at_hand() -> bool {
        false
    }

    pub(super) fn code(
        _: &Invocation<'_>,
        _: &WholeBuild,
        _: &ShimRequest,
        _: &Report,
        _: bool,
    ) -> Result<ShimCode, Obstacle> {
        Err(Obstacle::NoLlvm("the feature `shims` of llvm-intrinsics is off".to_owned()))
    }
}

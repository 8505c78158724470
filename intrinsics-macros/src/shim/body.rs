//! The tokens of a shim's function.

use proc_macro2::{Delimiter, Group, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::Attribute;
use syn::ext::IdentExt;

use crate::declaration::NamedFunction;
use crate::syntax::{Function, FunctionHead, in_braces_of};

/// What a shim's function consists of, besides its signature.
pub(crate) struct ShimBody {
    pub(crate) statements: TokenStream,
    /// What goes into `#[target_feature]`, or with `detect` is tested for.
    pub(crate) features: Vec<String>,
}

impl ShimBody {
    /// A body that has the items `before`, uses each parameter and then panics.
    pub(super) fn unreachable(declaration: NamedFunction<'_>, before: &TokenStream) -> Self {
        let inputs = declaration.function.sig.inputs.iter().zip(declaration.parameter_names());
        let names = inputs.filter(|(input, _)| input.ty.is_some()).map(|(_, name)| name);
        Self {
            statements: quote!(#before #(_ = &#names;)* ::core::unreachable!()),
            features: Vec::new(),
        }
    }

    /// The whole function. `mark` follows the user's attributes, and `items` go before the statements.
    pub(crate) fn function(
        &self,
        declaration: NamedFunction<'_>,
        mark: Option<TokenStream>,
        items: &TokenStream,
        fallback: Option<&Group>,
    ) -> TokenStream {
        let Function { attrs, vis, .. } = declaration.function;
        let kept = attrs.iter().filter(|attribute| !is_for_declaration_only(attribute));
        let inline = self.inline_attribute(declaration);
        let features = self.feature_attribute(fallback.is_some());
        let signature = signature(declaration);
        let promise = promise(declaration);
        let statements = &self.statements;
        // The fallback is type-checked in every build, and what it uses does not count as unused.
        let with_fallback = fallback.map(|body| {
            let bindings = original_bindings(declaration);
            let body = Group::new(Delimiter::Brace, body.stream());
            quote!(if ::core::cfg!(miri) { #bindings #body } else { #statements })
        });
        let statements = with_fallback.as_ref().unwrap_or(statements);
        quote! {
            #(#kept)* #mark #inline #features
            #vis #signature {
                #promise
                #items
                #statements
            }
        }
    }

    /// The function with its `fallback` and with a plain name for each parameter, which the shim in its `mark`
    /// will use.
    pub(crate) fn before_dispatch(
        declaration: NamedFunction<'_>,
        mark: &TokenStream,
        items: &TokenStream,
        fallback: &Group,
    ) -> TokenStream {
        let Function { attrs, vis, .. } = declaration.function;
        let (signature, promise) = (signature(declaration), promise(declaration));
        let (bindings, body) = (original_bindings(declaration), fallback.stream());
        let body = in_braces_of(fallback, quote!(#promise #items #bindings { #body }));
        quote!(#(#attrs)* #mark #vis #signature #body)
    }

    /// rustc allows `#[inline(always)]` only on a function without target features.
    fn inline_attribute(&self, declaration: NamedFunction<'_>) -> Option<TokenStream> {
        if declaration.function.attrs.iter().any(|attribute| attribute.path().is_ident("inline")) {
            None
        } else if self.features.is_empty() && declaration.attributes.features.is_empty() {
            Some(quote!(#[inline(always)]))
        } else {
            Some(quote!(#[inline]))
        }
    }

    fn feature_attribute(&self, has_fallback: bool) -> Option<TokenStream> {
        let features = self.features.join(",");
        if self.features.is_empty() {
            None
        } else if has_fallback {
            // Miri refuses to call a function with a feature that the whole build lacks.
            Some(quote!(#[cfg_attr(not(miri), target_feature(enable = #features))]))
        } else {
            Some(quote!(#[target_feature(enable = #features)]))
        }
    }
}

/// A safe shim is a promise that every call is sound, like `safe fn` in an `unsafe extern` block.
/// `unsafe_code` overlooks what a macro writes, so this has the user's span.
fn promise(declaration: NamedFunction<'_>) -> Option<TokenStream> {
    (declaration.is_outside_block && declaration.is_safe())
        .then(|| quote_spanned!(declaration.function.sig.ident.span()=> unsafe extern "C" {}))
}

/// Whether an attribute gives a link name, or is a `cfg`, which the caller puts around the whole shim.
fn is_for_declaration_only(attribute: &Attribute) -> bool {
    let path = attribute.path();
    let may_give_link_name = path.is_ident("cfg_attr") || path.is_ident("unsafe");
    path.is_ident("cfg")
        || path.get_ident().is_some_and(|it| it.unraw() == "link_name")
        || may_give_link_name && attribute.to_token_stream().to_string().contains("link_name")
}

/// The declaration's signature as an ordinary function has it, with a plain name for each parameter.
fn signature(declaration: NamedFunction<'_>) -> FunctionHead {
    let mut signature = declaration.function.sig.clone();
    signature.variadic = None;
    signature.qualifiers.retain(|it| it.to_string() != "safe");
    if !declaration.is_safe() && !signature.has("unsafe") {
        signature.qualifiers.extend(quote!(unsafe));
    }
    for (input, name) in signature.inputs.iter_mut().zip(declaration.parameter_names()) {
        if input.ty.is_some() {
            input.pattern = quote!(#name);
        }
    }
    signature
}

/// Statements that bind the patterns which the user wrote for the parameters, for the fallback.
fn original_bindings(declaration: NamedFunction<'_>) -> TokenStream {
    let mut bindings = TokenStream::new();
    for (input, name) in declaration.function.sig.inputs.iter().zip(declaration.parameter_names()) {
        if input.ty.is_some() {
            let pattern = &input.pattern;
            bindings.extend(quote!(#[allow(unused_variables)] let #pattern = #name;));
        }
    }
    bindings
}

//! The types of a declaration, as the expansion has to name them.

use proc_macro2::{Group, Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::{GenericArgument, PathArguments, ReturnType, Type};

use crate::attributes::Attributes;
use crate::syntax::FunctionHead;

/// A parameter or the result.
pub(crate) struct Position<'a> {
    /// `None` for a result that is not written.
    pub(crate) ty: Option<&'a Type>,
    /// Those of its `cfg` attributes.
    pub(crate) predicates: Vec<TokenStream>,
    /// The type, in a form that is valid outside the signature.
    pub(crate) tokens: TokenStream,
    /// Of the type's first and last token.
    pub(crate) spans: (Span, Span),
}

impl<'a> Position<'a> {
    /// The parameters, then the result.
    pub(crate) fn all(signature: &'a FunctionHead) -> Vec<Self> {
        let lifetimes: Vec<_> =
            signature.generics.lifetimes().map(|it| &it.lifetime.ident).collect();
        let written = |ty, predicates| Self::written(ty, predicates, &lifetimes);
        let params = signature.inputs.iter();
        let params =
            params.filter_map(|it| Some(written(it.ty.as_ref()?, Attributes::read(&it.attrs).cfg)));
        let result = match &signature.output {
            ReturnType::Type(_, ty) => written(ty, Vec::new()),
            ReturnType::Default => {
                let span = signature.paren_token.span.close();
                Self { ty: None, predicates: Vec::new(), tokens: quote!(()), spans: (span, span) }
            }
        };
        params.chain([result]).collect()
    }

    pub(crate) fn written(
        ty: &'a Type,
        predicates: Vec<TokenStream>,
        lifetimes: &[&Ident],
    ) -> Self {
        let mut spans = ty.to_token_stream().into_iter().map(|token| token.span());
        let first = spans.next().unwrap_or_else(Span::call_site);
        let tokens = match peeled(ty) {
            Type::Never(_) => quote!(()),
            _ if lifetimes.is_empty() => nameable(ty),
            _ => made_static(nameable(ty), lifetimes),
        };
        Self { ty: Some(ty), predicates, tokens, spans: (first, spans.last().unwrap_or(first)) }
    }
}

/// The constant of the facade's `Of` that tells what a type stands for.
pub(crate) fn lowering(is_outside_block: bool) -> TokenStream {
    if is_outside_block { quote!(PORTABLE) } else { quote!(LOWERED) }
}

/// A type without the invisible group of a macro variable, or parentheses.
pub(crate) fn peeled(ty: &Type) -> &Type {
    match ty {
        Type::Group(inner) => peeled(&inner.elem),
        Type::Paren(inner) => peeled(&inner.elem),
        _ => ty,
    }
}

/// The type with any function pointer, bare or in an `Option`, made a plain one. No finite set of
/// implementations covers every ABI and every lifetime.
pub(crate) fn nameable(ty: &Type) -> TokenStream {
    let is_pointer = |ty| matches!(peeled(ty), Type::FnPtr(_));
    if let Type::Path(path) = peeled(ty)
        && let Some(last) = path.path.segments.last().filter(|last| last.ident == "Option")
        && let PathArguments::AngleBracketed(list) = &last.arguments
        && matches!(list.args.first(), Some(GenericArgument::Type(inner)) if is_pointer(inner))
    {
        let (root, names) =
            (path.path.leading_colon, path.path.segments.iter().map(|it| &it.ident));
        return quote!(#root #(#names)::* <fn()>);
    }
    if is_pointer(ty) { quote!(fn()) } else { peeled(ty).to_token_stream() }
}

fn made_static(tokens: TokenStream, lifetimes: &[&Ident]) -> TokenStream {
    let mut follows_tick = false;
    let replace = |token: TokenTree| {
        let is_tick = matches!(&token, TokenTree::Punct(punct) if punct.as_char() == '\'');
        match (std::mem::replace(&mut follows_tick, is_tick), token) {
            (true, TokenTree::Ident(name)) if lifetimes.contains(&&name) => {
                Ident::new("static", name.span()).into()
            }
            (_, TokenTree::Group(group)) => {
                Group::new(group.delimiter(), made_static(group.stream(), lifetimes)).into()
            }
            (_, other) => other,
        }
    };
    tokens.into_iter().map(replace).collect()
}

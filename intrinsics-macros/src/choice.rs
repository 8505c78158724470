//! Of several attributes on one function, the first that gets a shim counts.
//!
//! That attribute can't remove the later ones, because `use .. as` may give them any name. So it adds
//! a mark after them. Each later one finds the mark and leaves the function as it is. The mark is an
//! `#[llvm_intrinsic]` too, which expands to nothing.

use intrinsics_core::lints::ShimFact;
use intrinsics_core::{Finding, Lint};
use intrinsics_shim::{ShimRequest, shadowed_on_architectures};
use proc_macro2::{Span, TokenStream, TokenTree};
use quote::quote;
use syn::parse::ParseStream;
use syn::{Attribute, Ident, LitStr, Meta};

use crate::declaration::NamedFunction;
use crate::invocation::Invocation;

/// The first word of the mark's options.
const MARK: &str = "__chosen";

/// Attributes with arguments that are rustc's own. A function with no others needs no mark.
const BUILT_IN: [&str; 11] = [
    "allow",
    "deny",
    "deprecated",
    "doc",
    "expect",
    "forbid",
    "inline",
    "stable",
    "target_feature",
    "unstable",
    "warn",
];

/// In which builds the attribute that counts here is known to count.
pub(crate) enum Choice {
    InThisBuild,
    /// The function has no body, so its first attribute counts even where it gets no shim.
    Everywhere,
    /// On each architecture that this is meant for.
    OnArchitecturesOf(ShimRequest),
}

impl Choice {
    /// The mark that the attribute being expanded leaves, if another may follow it.
    pub(crate) fn mark(
        invocation: &Invocation<'_>,
        declaration: NamedFunction<'_>,
        has_fallback: bool,
    ) -> Option<TokenStream> {
        if !declaration.function.attrs.iter().any(may_be_ours) {
            return None;
        }
        let allows = |lint| invocation.allows(lint, declaration.attributes);
        let is_unconditional = invocation.options.span.is_some_and(is_outside_cfg_attr);
        let arguments = if !is_unconditional || allows(Lint::ShadowedAttribute) {
            quote!()
        } else if !has_fallback {
            quote!(everywhere)
        } else if allows(Lint::UnsupportedCall) {
            // Its author expects targets on which LLVM can't make the shim.
            quote!()
        } else {
            let request = own_request(invocation, declaration).to_string();
            quote!(#request)
        };
        let (facade, mark) = (&invocation.facade, Ident::new(MARK, Span::call_site()));
        Some(quote!(#[#facade::llvm_intrinsic(#mark #arguments)]))
    }

    /// Reads the mark among a function's attributes, if it has one.
    pub(crate) fn find(attributes: &[Attribute]) -> Option<Self> {
        let mut lists = attributes.iter().filter_map(|it| it.meta.require_list().ok());
        let read = |input: ParseStream<'_>| {
            input.parse::<Ident>()?;
            if input.parse::<Option<Ident>>()?.is_some() {
                return Ok(Self::Everywhere);
            }
            let text = input.parse::<Option<LitStr>>()?;
            let request = text.and_then(|it| ShimRequest::parse(&it.value()));
            Ok(request.map_or(Self::InThisBuild, Self::OnArchitecturesOf))
        };
        lists.find(|list| is_mark(&list.tokens))?.parse_args_with(read).ok()
    }

    /// The warnings for a later attribute, if there is no build in which that one counts.
    pub(crate) fn shadows(
        &self,
        invocation: &Invocation<'_>,
        later: NamedFunction<'_>,
    ) -> Vec<Finding> {
        match self {
            _ if invocation.allows(Lint::ShadowedAttribute, later.attributes) => Vec::new(),
            Self::InThisBuild => Vec::new(),
            Self::Everywhere => ShimFact::FollowsBodiless { name: later.link_name }.findings(),
            Self::OnArchitecturesOf(earlier) => {
                let later = own_request(invocation, later);
                shadowed_on_architectures(earlier, &later, invocation.target.arch())
            }
        }
    }
}

/// Whether these are the options of a mark.
pub(crate) fn is_mark(options: &TokenStream) -> bool {
    matches!(options.clone().into_iter().next(), Some(TokenTree::Ident(word)) if word == MARK)
}

fn may_be_ours(attribute: &Attribute) -> bool {
    let Meta::List(list) = &attribute.meta else { return false };
    !list.path.get_ident().is_some_and(|name| BUILT_IN.iter().any(|it| name == it))
}

/// The request without the function's `#[target_feature]`, which by now may be an earlier shim's.
fn own_request(invocation: &Invocation<'_>, declaration: NamedFunction<'_>) -> ShimRequest {
    ShimRequest {
        features: invocation.options.values.features.clone(),
        ..declaration.request(&invocation.options.values)
    }
}

/// Whether the source shows the attribute as `#[path(..)]`. rustc unfolds `cfg_attr`
/// before any macro runs, so only the source tells that another configuration lacks the attribute.
pub(crate) fn is_outside_cfg_attr(attribute: Span) -> bool {
    let text = attribute.source_text().unwrap_or_default();
    let head = text.split_once('(').map_or("", |(head, _)| head.trim_end());
    head.starts_with('#') && !head.ends_with("cfg_attr") && !head.ends_with('$')
}

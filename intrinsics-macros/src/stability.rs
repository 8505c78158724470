//! What rustc asks of an expansion in a crate with `#![feature(staged_api)]`, such as stdarch.

use std::fs;
use std::sync::LazyLock;

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::Attribute;
use syn::parse::{ParseStream, Parser};

use crate::attributes::Attributes;
use intrinsics_core::text::without_byte_order_mark;

/// The stability attributes of a type. Its impls need them too, as in rustc's own derives.
pub(crate) fn of_type(attributes: &[Attribute]) -> TokenStream {
    let is_stability =
        |it: &&Attribute| it.path().is_ident("stable") || it.path().is_ident("unstable");
    attributes.iter().filter(is_stability).flat_map(ToTokens::to_token_stream).collect()
}

/// For an item with a `#[deprecated]` field. Under `staged_api` that needs a stability attribute,
/// and anywhere else it must have none.
pub(crate) fn of_deprecated() -> Option<TokenStream> {
    let read = |input: ParseStream<'_>| {
        let attributes = Attribute::parse_inner(input)?;
        input.parse::<TokenStream>()?;
        Ok(Attributes::read(&attributes).staged_api)
    };
    let predicates = read.parse_str(ROOT.as_deref()?).ok()?;
    Some(quote! {
        #[cfg_attr(any(#(#predicates),*), unstable(feature = "llvm_intrinsics", issue = "none"))]
    })
}

/// The text of the crate's root, if it mentions the feature. A macro is told of no feature gate, but
/// it runs inside rustc, whose arguments name the root.
static ROOT: LazyLock<Option<String>> = LazyLock::new(|| {
    let arguments = std::env::args_os().filter(|it| it.as_encoded_bytes().ends_with(b".rs"));
    let root = arguments.filter_map(|it| fs::read_to_string(it).ok()).next()?;
    root.contains("staged_api").then(|| without_byte_order_mark(&root).to_owned())
});

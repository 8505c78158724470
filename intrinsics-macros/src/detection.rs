//! `detect`: choosing among a function's shims at run time.
//!
//! An attribute can't see the later ones, since `use .. as` may give them any name. So each one with `detect`
//! leaves the function's body as it is, and adds a *mark* after all other attributes. The mark is an
//! `#[llvm_intrinsic]` too, and holds a [`Version`]. The first mark to be expanded takes the others off the
//! function, and writes the code that chooses.

use intrinsics_core::{Finding, Lint};
use intrinsics_shim::{ShimRequest, detection_macro, shadowed_on_processors};
use proc_macro2::{Group, Ident, Span, TokenStream, TokenTree};
use quote::{quote, quote_spanned};
use syn::parse::{Parse, ParseStream};
use syn::{Attribute, Error, LitStr, Result};

use crate::choice::is_outside_cfg_attr;
use crate::declaration::NamedFunction;
use crate::invocation::Invocation;
use crate::shim::ShimBody;
use crate::syntax::{Function, in_braces_of, split_body};

/// The first word of a mark's options.
const MARK: &str = "__version";

/// One shim of a function.
struct Version {
    /// Its intrinsic, or its function of IR.
    name: LitStr,
    /// The features that it names, between commas. It has none here if it may not shadow another.
    features: LitStr,
    /// In parentheses, whether the processor can run it.
    test: Group,
    /// In braces, what runs it and gives the function's result.
    statements: Group,
}

impl Parse for Version {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        input.parse::<Ident>()?;
        Ok(Self {
            name: input.parse()?,
            features: input.parse()?,
            test: input.parse()?,
            statements: input.parse()?,
        })
    }
}

impl Version {
    /// The version in an attribute, if that is a mark.
    fn of(attribute: &Attribute) -> Option<Self> {
        attribute.meta.require_list().ok().filter(|list| is_mark(&list.tokens))?.parse_args().ok()
    }
}

/// Whether these are the options of a mark.
pub(crate) fn is_mark(options: &TokenStream) -> bool {
    matches!(options.clone().into_iter().next(), Some(TokenTree::Ident(word)) if word == MARK)
}

/// Whether an earlier attribute has left its mark among these.
pub(crate) fn has_version(attributes: &[Attribute]) -> bool {
    attributes.iter().any(|attribute| Version::of(attribute).is_some())
}

/// The mark of the attribute that is being expanded, whose shim has this `body`.
pub(crate) fn mark(
    body: &ShimBody,
    request: &ShimRequest,
    invocation: &Invocation<'_>,
    declaration: NamedFunction<'_>,
) -> TokenStream {
    let Invocation { facade, target, options, compiler, .. } = invocation;
    // A crate without `std` gets its error at the word `detect`.
    let span = options.detect_span.unwrap_or_else(Span::call_site);
    let tester = detection_macro(target.arch()).map(|name| Ident::new(name, span));
    let tests =
        body.features.iter().map(|name| quote_spanned!(span=> ::std::arch::#tester!(#name)));

    let may_shadow = options.span.is_some_and(is_outside_cfg_attr)
        && !invocation.allows(Lint::ShadowedAttribute, declaration.attributes);
    let named =
        may_shadow.then(|| request.processor(target, compiler.checker.llvm()).features.join(","));
    let (mark, name, named) =
        (Ident::new(MARK, Span::call_site()), &request.link_name, named.unwrap_or_default());
    let statements = &body.statements;
    // Miri can't run assembly.
    quote!(#[#facade::llvm_intrinsic(#mark #name #named (!::core::cfg!(miri) #(&& #tests)*) { #statements })])
}

/// The warnings for a request that no processor gets to, because of a mark among `attributes`.
pub(crate) fn shadowing(
    attributes: &[Attribute],
    request: &ShimRequest,
    invocation: &Invocation<'_>,
) -> Vec<Finding> {
    let findings =
        attributes.iter().filter_map(Version::of).map(|Version { name, features, .. }| {
            let features =
                Vec::from_iter(features.value().split_terminator(',').map(str::to_owned));
            let llvm = invocation.compiler.checker.llvm();
            shadowed_on_processors((&name.value(), &features), request, &invocation.target, llvm)
        });
    findings.into_iter().find(|found| !found.is_empty()).unwrap_or_default()
}

/// Expands the first mark, which has these `options`.
///
/// A word keeps the choice. It is 0 before the first call, and then has the bit of one version or of the body.
/// Unlike a pointer to a function, that means the same in each instance of a generic function. And unlike a
/// number, it doesn't lead LLVM to a table of jumps, which would be a second load.
///
/// Each version is entered from a closure. Debug information places that in our macro, so `check --build` can
/// tell this call, which has to stay one, from the calls in the user's body.
pub(crate) fn dispatcher(options: TokenStream, item: TokenStream) -> Result<TokenStream> {
    let (Function { mut attrs, vis, sig }, body) = split_body(item)?;
    let body = body.ok_or_else(|| Error::new(sig.ident.span(), "`detect` needs a body"))?;
    let mut versions = vec![syn::parse2::<Version>(options)?];
    attrs.retain(|attribute| Version::of(attribute).map(|later| versions.push(later)).is_none());
    let mut bits = (0..u32::BITS).map(|index| 1_u32 << index);
    let of_versions = Vec::from_iter(bits.by_ref().take(versions.len()));
    let Some(of_body) = bits.next() else {
        return Err(Error::new(
            sig.ident.span(),
            "a function can have at most 31 attributes with `detect`",
        ));
    };
    let tests = versions.iter().map(|version| version.test.stream());
    let statements = versions.iter().map(|version| &version.statements);
    let (choice, atomic) = (Ident::new("choice", Span::mixed_site()), quote!(::core::sync::atomic));
    let fallback = body.stream();
    let statements = quote! {
        {
            static __LLVM_CHOICE: #atomic::AtomicU32 = #atomic::AtomicU32::new(0);
            #[cold]
            fn __llvm_choose() -> ::core::primitive::u32 {
                let #choice = #(if #tests { #of_versions } else)* { #of_body };
                __LLVM_CHOICE.store(#choice, #atomic::Ordering::Relaxed);
                #choice
            }
            let mut #choice = __LLVM_CHOICE.load(#atomic::Ordering::Relaxed);
            loop {
                #(if #choice & #of_versions != 0 { return (|| #statements)(); })*
                if #choice != 0 {
                    break;
                }
                #choice = __llvm_choose();
            }
        }
        { #fallback }
    };
    let body = in_braces_of(&body, statements);
    Ok(quote!(#(#attrs)* #vis #sig #body))
}

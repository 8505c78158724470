//! The two stages of `#[llvm_intrinsic]`.
//!
//! A proc-macro is not told the target. So the first stage only calls a `macro_rules!` of the
//! facade, which was built for the target, and which passes it on to the second.

use std::sync::{Mutex, PoisonError};

use intrinsics_core::Target;
use proc_macro2::{Span, TokenStream, TokenTree};
use quote::quote;
use syn::parse::{ParseStream, Parser};
use syn::{Error, LitStr, Result, bracketed};

use crate::compiler::Compiler;
use crate::includes::Includes;
use crate::invocation::Invocation;
use crate::options::WrittenOptions;
use crate::syntax::Function;
use crate::{block, choice, detection, function};

pub(crate) fn relay(options: TokenStream, item: TokenStream) -> TokenStream {
    if choice::is_mark(&options) {
        return item;
    }
    if detection::is_mark(&options) {
        return detection::dispatcher(options, item.clone())
            .unwrap_or_else(|error| with_error(item, error));
    }
    match syn::parse2::<WrittenOptions>(options.clone()) {
        Ok(WrittenOptions { facade: Some(facade), .. }) => {
            quote!(#facade::__with_target! { [#options] #item })
        }
        Ok(_) => quote!(::llvm_intrinsics::__with_target! { [#options] #item }),
        Err(error) => with_error(item, error),
    }
}

pub(crate) fn expand(input: TokenStream, compiler: &Compiler) -> TokenStream {
    // Parsing all of it here too would cost a tenth of the whole check.
    let mut tokens = input.into_iter();
    let (head, item): (TokenStream, TokenStream) =
        (tokens.by_ref().take(5).collect(), tokens.collect());
    let parse = |head: ParseStream<'_>| {
        let (facade, triple) = (head.parse()?, head.parse::<LitStr>()?.value());
        let (cfg, flags) = (head.parse::<LitStr>()?.value(), head.parse::<LitStr>()?.value());
        let target = target(&triple, &cfg)?;
        let options;
        // The first stage wrote the brackets, so they have the span of the whole attribute.
        let span = Some(bracketed!(options in head).span.join());
        let includes = Includes::new(options.cursor().token_stream(), item.clone());
        let mut options: WrittenOptions = options.parse()?;
        options.span = span;
        Ok((Invocation { compiler, facade, target, cfg, flags, options }, includes))
    };
    let expanded = parse
        .parse2(head)
        .and_then(|(invocation, includes)| dispatch(invocation, &includes, item.clone()));
    expanded.unwrap_or_else(|error| with_error(item, error))
}

/// Keeps the item, so that code which uses it gets no further errors. A function without a body is
/// dropped, since rustc would report that too.
fn with_error(item: TokenStream, error: Error) -> TokenStream {
    let error = error.into_compile_error();
    match syn::parse2::<Function>(item.clone()) {
        Ok(_) => error,
        Err(_) => quote!(#item #error),
    }
}

fn target(triple: &str, cfg: &str) -> Result<Target> {
    static LAST: Mutex<Option<Target>> = Mutex::new(None);
    let mut last = LAST.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(target) = last.as_ref().filter(|it| it.triple() == triple) {
        return Ok(target.clone());
    }
    let target =
        Target::described(triple, cfg).map_err(|error| Error::new(Span::call_site(), error));
    Ok(last.insert(target?).clone())
}

fn dispatch(
    invocation: Invocation<'_>,
    includes: &Includes,
    item: TokenStream,
) -> Result<TokenStream> {
    let tokens: Vec<_> = item.clone().into_iter().collect();
    // A macro's `$item` arrives in an invisible group.
    if let [TokenTree::Group(group)] = &tokens[..] {
        return dispatch(invocation, includes, group.stream());
    }
    let has = |word| tokens.iter().any(|token| matches!(token, TokenTree::Ident(it) if it == word));
    let is_block = has("extern") && !has("fn") && !has("crate");
    match invocation.options.link_name.is_some() || invocation.options.ir.is_some() {
        true if has("fn") => function::expand(invocation, includes, item),
        false if is_block => block::expand(&invocation, includes, item),
        _ => {
            let message = "expected `#[llvm_intrinsic]` on an `extern` block, or \
                               `#[llvm_intrinsic(\"llvm.NAME\")]` on a function";
            Err(Error::new(Span::call_site(), message))
        }
    }
}

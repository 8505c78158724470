//! The attribute on a function. A body is its fallback, which runs wherever no shim can.

use intrinsics_core::Lint;
use intrinsics_shim::{Declared, Refusal, RefusalKind, Route};
use proc_macro2::{Group, TokenStream, TokenTree};
use quote::quote;
use syn::Result;

use crate::attributes::Attributes;
use crate::choice::Choice;
use crate::compiler::has_other_back_end;
use crate::declaration::NamedFunction;
use crate::detection;
use crate::includes::Includes;
use crate::invocation::Invocation;
use crate::shim::{self, NoShim, ShimBody, record, refusal};
use crate::subject::Subject;
use crate::syntax::{Function, in_braces_of, split_body};
use crate::verification::{Checks, Verification, wording};

pub(crate) fn expand(
    mut invocation: Invocation<'_>,
    includes: &Includes,
    item: TokenStream,
) -> Result<TokenStream> {
    let (function, fallback) = split_body(item.clone())?;
    let earlier = Choice::find(&function.attrs);
    let subject = match Subject::read(&mut invocation.options, includes) {
        Ok(subject) => subject,
        // Its file or variable may exist only in the builds in which it counts.
        Err(_) if earlier.is_some() => return Ok(item),
        Err(error) => return Err(error),
    };
    let attributes = Attributes::read(&function.attrs);
    let declaration = NamedFunction {
        function: &function,
        attributes: &attributes,
        link_name: &subject.name,
        name_span: subject.span,
        is_outside_block: true,
    };
    let mut items = subject.guard.unwrap_or_default();
    if let (Some(earlier), Some(shim)) = (earlier, &fallback) {
        items.extend(shadow_warning(&earlier, &invocation, declaration));
        return Ok(with_items(item, &function, &items, shim));
    }

    let mark = Choice::mark(&invocation, declaration, fallback.is_some());
    let request = declaration.request(&invocation.options.values);
    let declared = if fallback.is_some() { Declared::WithFallback } else { Declared::OutsideBlock };
    let stub = record::note(&invocation, declared, declaration)?;
    let can_have_shim = || {
        Route::with(invocation.compiler.rustc, &invocation.target).is_ok()
            && request.is_for(invocation.target.arch())
            && !has_other_back_end()
    };
    if stub.is_some() {
        items.extend(record::dependency());
    }
    match (stub, &fallback) {
        (Some(stub), None) => return Ok(stub.function(declaration, mark, &items, None)),
        // Its other attributes stay, since they may name the intrinsics of other architectures.
        (Some(_), Some(body)) => return Ok(alone(&function, &items, body)),
        (None, Some(body)) if !can_have_shim() => {
            return Ok(with_items(item, &function, &items, body));
        }
        (None, _) => {}
    }

    let supply = shim::supply(&invocation, request, declared);
    let compiler = shim::compiler_of(&supply).unwrap_or(invocation.compiler);
    let invocation = Invocation { compiler, ..invocation };
    let mut verification = Verification::new(&invocation, declaration);
    let body = shim::make_body(&invocation, &mut verification, &supply);
    let mut checks = Checks::default();
    items.extend(shim::dependency());
    verification.add_to(&mut checks, None);
    if let (Err(NoShim::Refused(refusal)), Some(_)) = (&body, &fallback) {
        items.extend(report(refusal, &invocation, declaration, &mut checks));
    }
    if body.is_ok() && !invocation.allows(Lint::ShadowedAttribute, &attributes) {
        for finding in detection::shadowing(&function.attrs, &supply.request, &invocation) {
            checks.warn(None, wording::whole(&finding), subject.span);
        }
    }
    // Inside the function, the check may stand wherever the function may, such as in an `impl`.
    if !checks.is_empty() {
        items.extend(checks.into_item(&invocation.facade, &attributes));
    }
    items.extend(verification.pin);
    Ok(match (body, &fallback) {
        (Ok(body), Some(fallback)) if supply.request.detects => {
            let mark = detection::mark(&body, &supply.request, &invocation, declaration);
            ShimBody::before_dispatch(declaration, &mark, &items, fallback)
        }
        (Ok(body), _) => body.function(declaration, mark, &items, fallback.as_ref()),
        (Err(_), Some(fallback)) => alone(&function, &items, fallback),
        (Err(cause), None) => {
            cause.failing_body(&invocation, declaration).function(declaration, mark, &items, None)
        }
    })
}

/// The function with no shim, and with `items` before its fallback.
fn alone(function: &Function, items: &TokenStream, fallback: &Group) -> TokenStream {
    let Function { attrs, vis, sig } = function;
    let mut body = Vec::from_iter(fallback.stream());
    // An inner attribute, `#![..]`, is about the parameters too.
    let is_inner =
        |tokens: &&[TokenTree]| tokens[0].to_string() == "#" && tokens[1].to_string() == "!";
    let length = 3 * body.chunks_exact(3).take_while(is_inner).count();
    let inner = Vec::from_iter(body.drain(..length));
    // With the user's span, the inner braces would be called unnecessary.
    let body = in_braces_of(fallback, quote!(#(#inner)* #items { #(#body)* }));
    quote!(#(#attrs)* #vis #sig #body)
}

/// Like `alone`, but gives the `item` as it came if there is nothing to add.
fn with_items(
    item: TokenStream,
    function: &Function,
    items: &TokenStream,
    body: &Group,
) -> TokenStream {
    if items.is_empty() { item } else { alone(function, items, body) }
}

/// An item that warns of an attribute which an earlier one shadows in every build.
fn shadow_warning(
    earlier: &Choice,
    invocation: &Invocation<'_>,
    declaration: NamedFunction<'_>,
) -> Option<TokenStream> {
    let findings = earlier.shadows(invocation, declaration);
    if findings.is_empty() {
        return None;
    }
    let mut checks = Checks::default();
    for finding in &findings {
        checks.warn(None, wording::whole(finding), declaration.name_span);
    }
    Some(checks.into_item(&invocation.facade, declaration.attributes))
}

/// Reports the refusal of a function that has a fallback: gives an error, or adds a warning to `checks`.
/// Miri needs no shim, so it hears only of a fault.
fn report(
    refusal: &Refusal,
    invocation: &Invocation<'_>,
    declaration: NamedFunction<'_>,
    checks: &mut Checks,
) -> Option<TokenStream> {
    let outside_miri = quote!(#[cfg(not(miri))]);
    match refusal.kind() {
        RefusalKind::Fault => Some(refusal::error(refusal, invocation, declaration)),
        RefusalKind::NoLlvm => {
            let error = refusal::error(refusal, invocation, declaration);
            Some(quote!(#outside_miri #error))
        }
        RefusalKind::Unsupported => {
            let lint = Lint::UnsupportedCall;
            if !invocation.allows(lint, declaration.attributes) {
                let cause = refusal::message(refusal, invocation, declaration);
                let message = format!("[{lint}] the function's body runs, because {cause}");
                checks.warn(Some(outside_miri), message, declaration.name_span);
            }
            None
        }
    }
}

//! A refusal as the attribute reports it.

use intrinsics_shim::{Reason, Refusal};
use proc_macro2::TokenStream;

use crate::declaration::NamedFunction;
use crate::invocation::Invocation;
use crate::verification::wording;

/// Says which function is refused and why, with the line of its IR and the remedy.
pub(crate) fn message(
    refusal: &Refusal,
    invocation: &Invocation<'_>,
    declaration: NamedFunction<'_>,
) -> String {
    let reason = match &refusal.reason {
        Reason::Lint(finding) => wording::whole(finding),
        reason => reason.to_string(),
    };
    let mut text =
        format!("`{}` can't have a shim: {reason}", declaration.link_name.escape_debug());
    if let Some(line) = refusal.line {
        text += &invocation.excerpt(line);
    }
    if let Some(remedy) = &refusal.remedy {
        text += &format!("\nhelp: {}", remedy.for_attribute());
    }
    text
}

/// A `compile_error!` at the intrinsic's name.
pub(crate) fn error(
    refusal: &Refusal,
    invocation: &Invocation<'_>,
    declaration: NamedFunction<'_>,
) -> TokenStream {
    let lint = if declaration.is_outside_block { "" } else { "[intrinsics::unsupported_bypass] " };
    let message = format!("{lint}{}", message(refusal, invocation, declaration));
    syn::Error::new(declaration.name_span, message).into_compile_error()
}

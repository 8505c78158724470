//! The calls in a function of IR, which are judged as declarations are.

use intrinsics_core::{Level, Lint};
use intrinsics_shim::ShimRequest;

use crate::invocation::Invocation;
use crate::verification::{Verification, wording};

/// The error is the first fault of the text, as a clause.
pub(super) fn check(
    invocation: &Invocation<'_>,
    verification: &mut Verification<'_>,
    request: &ShimRequest,
) -> Result<(), String> {
    let Some(function) = request.function() else { return Ok(()) };
    let function = function.map_err(|error| {
        format!("[{}] {}{}", Lint::InvalidIr, error.message, invocation.excerpt(Some(error.line)))
    })?;
    let checker = &invocation.compiler.checker;
    for call in &function.calls {
        for finding in call.check(checker, &invocation.target).findings() {
            let excerpt = invocation.excerpt(Some(call.line));
            match checker.level(finding.lint) {
                Level::Deny => return Err(wording::whole(&finding) + &excerpt),
                // LLVM's verifier knows every type.
                _ if finding.lint == Lint::UnresolvedDeclaration => {}
                _ if invocation.allows(finding.lint, verification.declaration.attributes) => {}
                _ => verification.warn(&finding, &excerpt),
            }
        }
    }
    Ok(())
}

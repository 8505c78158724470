//! The calls in a function of IR, which are judged as declarations are.

use intrinsics_core::{Level, Lint};
use intrinsics_shim::{Reason, Refusal, ShimRequest};

use crate::invocation::Invocation;
use crate::verification::{Verification, wording};

/// Refuses the first error in a request's IR, if it has any, and adds the warnings to `verification`.
pub(super) fn check(
    invocation: &Invocation<'_>,
    verification: &mut Verification<'_>,
    request: &ShimRequest,
) -> Result<(), Refusal> {
    let Some(function) = request.function(&invocation.target) else { return Ok(()) };
    let checker = &invocation.compiler.checker;
    for call in &function?.calls {
        for finding in call.check(checker, &invocation.target).findings() {
            if checker.level(finding.lint) == Level::Deny {
                return Err(Reason::Lint(finding.into()).at(call.line));
            }
            // LLVM's verifier knows every type, so it checks a call that is not resolved here.
            let is_silent = finding.lint == Lint::UnresolvedDeclaration
                || invocation.allows(finding.lint, verification.declaration.attributes);
            if !is_silent {
                verification.warn(wording::whole(&finding) + &invocation.excerpt(call.line));
            }
        }
    }
    Ok(())
}

//! The faults in a function's name and options that the attribute finds without LLVM.

use intrinsics_core::{Checker, Finding, Verdict};
use intrinsics_shim::{Reason, Refusal, make};
use intrinsics_source::{Declaration, DeclarationForm};

use super::outcome::Outcome;
use super::platforms::Platforms;

/// Checks a function whose signature an extern block could have. `None` if the attribute takes it too.
pub(super) fn faults(
    declaration: &Declaration,
    outcome: &Outcome,
    platforms: &Platforms<'_>,
    checker: &Checker,
) -> Option<Vec<Finding>> {
    let (report, target) = (outcome.report.as_ref().ok()?, &outcome.targets[0]);
    if declaration.form() != DeclarationForm::OutsideBlock || outcome.is_call_in_ir {
        return None;
    }
    let request = declaration.shim_requests(&outcome.variant, platforms.get(target)?.cfg).pop()?;
    let findings = |refusal: Refusal| refusal.findings(&request.link_name);
    match &report.verdict {
        // LLVM would rename a declaration, but a shim is made from its name.
        Verdict::NoncanonicalName { .. } => {
            Some([report.findings(), findings(Reason::NoInstance.into())].concat())
        }
        // The advice would rest on types that nothing has checked.
        Verdict::Deprecated(deprecation) if !deprecation.signature_is_known => {
            request.forms(checker, target).err().map(findings)
        }
        Verdict::Ok | Verdict::Bypass(_) => {
            platforms.session.learn_features(target, request.features.iter().map(String::as_str));
            let options = declaration.options(&outcome.variant.link_name)?;
            let declared = declaration.declared();
            make::check_options(&request, options, declared, checker, target).err().map(findings)
        }
        _ => None,
    }
}

//! The faults in a function's options that the attribute finds without LLVM.

use intrinsics_core::{Checker, Finding, Verdict};
use intrinsics_shim::make;
use intrinsics_source::{Declaration, DeclarationForm};

use super::outcome::Outcome;
use super::platforms::Platforms;

/// Checks the options of a function whose signature is right. `None` if nothing is wrong with them.
pub(super) fn faults(
    declaration: &Declaration,
    outcome: &Outcome,
    platforms: &Platforms<'_>,
    checker: &Checker,
) -> Option<Vec<Finding>> {
    let (report, target) = (outcome.report.as_ref().ok()?, &outcome.targets[0]);
    let is_right = matches!(report.verdict, Verdict::Ok | Verdict::Bypass(_));
    if declaration.form() != DeclarationForm::OutsideBlock || outcome.is_call_in_ir || !is_right {
        return None;
    }
    let request = declaration.shim_requests(&outcome.variant, platforms.get(target)?.cfg).pop()?;
    platforms.session.learn_features(target, request.features.iter().map(String::as_str));
    let options = declaration.options(&outcome.variant.link_name)?;
    let refusal =
        make::check_options(&request, options, declaration.declared(), checker, target).err()?;
    Some(refusal.findings(&request.link_name))
}

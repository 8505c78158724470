//! The faults in a function's options that the attribute finds without LLVM.

use intrinsics_core::lints::unsupported_shim;
use intrinsics_core::{Checker, Finding, Verdict};
use intrinsics_shim::Interface;
use intrinsics_shim::{Error, Plan};
use intrinsics_source::{Declaration, DeclarationForm};

use super::outcome::Outcome;
use super::platforms::Platforms;

/// That of a function whose signature is right.
pub(super) fn fault(
    declaration: &Declaration,
    outcome: &Outcome,
    platforms: &Platforms<'_>,
    checker: &Checker,
) -> Option<Finding> {
    let (report, target) = (outcome.report.as_ref().ok()?, &outcome.targets[0]);
    let is_right = matches!(report.verdict, Verdict::Ok | Verdict::Bypass(_));
    if declaration.form() != DeclarationForm::Bodiless || outcome.is_inner || !is_right {
        return None;
    }
    let request = declaration.shim_requests(&outcome.variant, platforms.get(target)?.cfg).pop()?;
    let refused = |reason: String| Some(unsupported_shim(&request.link_name, &reason, None));
    platforms.session.learn_features(target, request.features.iter().map(String::as_str));
    if let Some(name) = request.unknown_feature() {
        return refused(format!("no architecture has the target feature `{name}`"));
    }
    let mut ranges = declaration.options(&outcome.variant.link_name)?.ranges.iter();
    if let Some((name, _)) =
        ranges.find(|(name, _)| !request.constants.iter().any(|it| it.0 == *name))
    {
        return refused(format!("`{name}` in `range` is not a const parameter"));
    }
    // A function of IR is planned when it is compiled.
    let forms = request
        .forms(checker, target)
        .ok()
        .filter(|_| request.ir.is_none() && !request.constants.is_empty())?;
    let form = forms.iter().find(|it| request.fits(it))?;
    Interface::new(form, form.declared.as_ref()?).ok()?;
    match Plan::requested(&request, form).err()? {
        Error::NoValues(index) => {
            refused(format!("`{}` needs a `range`", request.constants[index].0))
        }
        error => refused(error.to_string()),
    }
}

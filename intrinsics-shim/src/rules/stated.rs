//! Which of a shim's target features its function has in `#[target_feature]`.

use intrinsics_core::needs::Feature;
use intrinsics_core::{Checker, RustcVersion, Target};

use super::whole_build::WholeBuild;
use crate::refusal::{Reason, Refusal};

/// The features among a shim's `needs` that its function can state. `is_safe` if it lacks `unsafe`.
///
/// On soft-float x86, no code uses a vector register and the assembler takes any instruction. rustc
/// refuses a feature that implies `sse` there, so only a safe function states any.
pub fn stated_features(
    needs: &[String],
    target: &Target,
    rustc: RustcVersion,
    is_safe: bool,
) -> Vec<String> {
    let arch = target.arch();
    let is_soft_float = arch.starts_with("x86") && target.llvm_features().contains("+soft-float");
    let is_stated = |feature: Feature| {
        let implies_sse = || feature.implied().chain([feature.name]).any(|name| name == "sse");
        feature.is_stable_in(rustc) && (!is_soft_float || is_safe && !implies_sse())
    };
    let mut stated = Vec::from_iter(
        needs.iter().filter(|name| Feature::named(arch, name).is_some_and(is_stated)).cloned(),
    );
    // LLVM has one feature for both, and rustc takes neither without the other.
    for (one, other) in [("paca", "pacg"), ("pacg", "paca")] {
        if stated.iter().any(|it| it == one) && !stated.iter().any(|it| it == other) {
            stated.push(other.to_owned());
        }
    }
    stated
}

/// What the attribute adds to the `#[target_feature]` of a function, which has `written` already.
///
/// `#[target_feature]` is all that keeps safe code from running an instruction which the processor lacks.
/// So a safe function is refused if it needs a feature that can't be stated there.
pub fn features_to_state(
    needs: &[String],
    written: &[String],
    is_safe: bool,
    whole: &WholeBuild,
    checker: &Checker,
) -> Result<Vec<String>, Refusal> {
    let stated = stated_features(needs, &whole.target, checker.rustc(), is_safe);
    if !is_safe || needs.iter().all(|name| stated.contains(name)) {
        return Ok(stated);
    }
    let of_function = stated.iter().chain(written).map(String::as_str);
    let assured = whole.features(checker.llvm()).with(of_function);
    // A file that LLVM 21 or older prepared may list `evex512`, which comes with `avx512f`.
    let Some(name) = needs.iter().find(|name| *name != "evex512" && !assured.has(name)) else {
        return Ok(stated);
    };
    let clause =
        format!("it must be an `unsafe fn`, because `#[target_feature]` can't state `{name}` here");
    Err(Reason::Fault(clause)
        .with_help(format!("add `unsafe`, and call it only where the processor has `{name}`")))
}

//! Which of a shim's target features its function has in `#[target_feature]`.

use intrinsics_core::needs::Feature;
use intrinsics_core::{RustcVersion, Target};

/// Those of a shim's `needs` that its function states. `is_safe` tells whether it lacks `unsafe`.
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
    needs.iter().filter(|name| Feature::named(arch, name).is_some_and(is_stated)).cloned().collect()
}

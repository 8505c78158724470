//! Which features the standard library can test for at run time.

use intrinsics_core::RustcVersion;
use intrinsics_core::needs::Feature;

#[cfg(feature = "generate")]
use crate::refusal::{Reason, Refusal};

/// The stable features of aarch64 that its macro lacks. A test holds this to what rustc takes.
const UNTESTED_ON_AARCH64: [&str; 6] = ["lor", "pan", "pmuv3", "ras", "spe", "vh"];

/// The name of the macro in `std::arch` that tests for an architecture's features.
pub fn detection_macro(arch: &str) -> Option<&'static str> {
    Some(match arch {
        "x86" | "x86_64" => "is_x86_feature_detected",
        "aarch64" => "is_aarch64_feature_detected",
        "loongarch64" => "is_loongarch_feature_detected",
        "riscv64" => "is_riscv_feature_detected",
        "s390x" => "is_s390x_feature_detected",
        _ => return None,
    })
}

/// Whether `rustc` can both state a feature and test for it.
///
/// Outside x86 and aarch64, the macro may still refuse it, and then the build fails with rustc's words.
pub fn is_testable(arch: &str, name: &str, rustc: RustcVersion) -> bool {
    detection_macro(arch).is_some()
        && Feature::named(arch, name).is_some_and(|it| it.is_stable_in(rustc))
        && !(arch == "aarch64" && UNTESTED_ON_AARCH64.contains(&name))
}

/// Refuses `detect` for a shim that needs a feature which can't be tested for.
#[cfg(feature = "generate")]
pub(crate) fn check_testable(
    needs: &[String],
    arch: &str,
    rustc: RustcVersion,
) -> Result<(), Refusal> {
    let Some(name) = needs.iter().find(|name| !is_testable(arch, name, rustc)) else {
        return Ok(());
    };
    Err(Reason::Fault(format!(
        "with `detect`, it can't need `{name}`, for which Rust {rustc} has no test"
    ))
    .with_help(
        "take `detect` out, make the function `unsafe`, and test the processor where you call it",
    ))
}

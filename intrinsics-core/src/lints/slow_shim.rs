//! `intrinsics::slow_shim`

use super::{Definition, Finding, Level, Lint};
use crate::Place;

use crate::prose::listed;

pub(super) const DEFINITION: Definition = Definition::new(
    Level::Warn,
    "A shim calls the runtime or is a naked function, for want of a target feature.",
    "Without `fma`, `llvm.fma.f32` calls `fmaf`. Without `avx`, no register holds eight floats, so they \
     go through memory. Either is many times slower than the instruction. Name the feature in \
     `features = \"..\"`, or add `allow(slow_shim)` if the shim is for processors that lack it.",
);

/// A shim that would be faster with more features.
pub fn slow_shim(link_name: &str, features: &[String], cause: &str) -> Finding {
    let quoted = listed(features.iter().map(|it| format!("`{it}`")), "and");
    let message = format!("the shim of `{}` is slow without {quoted}", link_name.escape_debug());
    let help = format!(
        "add \"{}\" to its `features`, or `allow(slow_shim)` if the processor may lack that",
        features.join(",")
    );
    Finding::new(Lint::SlowShim, message, Place::Name, cause).help([help])
}

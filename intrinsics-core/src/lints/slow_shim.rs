//! `intrinsics::slow_shim`

use super::definition::LintDefinition;
use super::{Finding, Level, Lint, ShimFact};
use crate::Place;
use crate::prose::quoted;

pub(super) const DEFINITION: LintDefinition = LintDefinition::new(
    Level::Warn,
    "A shim calls the runtime or is a naked function, for want of a target feature.",
    "Without `fma`, `llvm.fma.f32` calls `fmaf`. Without `avx`, no register holds eight floats, so they \
     go through memory. Either is many times slower than the instruction. Name the feature in \
     `features = \"..\"`, or add `allow(slow_shim)` if the shim is for processors that lack it.",
)
.on_shim(check);

fn check(fact: &ShimFact<'_>) -> Option<Finding> {
    let ShimFact::Slow { name, features, cause } = *fact else { return None };
    let message =
        format!("the shim of `{}` is slow without {}", name.escape_debug(), quoted(features));
    let help = format!(
        "add \"{}\" to its `features`, or `allow(slow_shim)` if the processor may lack that",
        features.join(",")
    );
    Some(Finding::new(Lint::SlowShim, message, Place::Name, cause).help([help]))
}

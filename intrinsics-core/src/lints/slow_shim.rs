//! `intrinsics::slow_shim`

use super::definition::LintDefinition;
use super::{BuildFact, Finding, Level, Lint, ShimFact};
use crate::Place;
use crate::prose::quoted;

pub(super) const DEFINITION: LintDefinition = LintDefinition::new(
    Level::Warn,
    "A shim is slower than it need be, for want of a target feature.",
    "Without `fma`, `llvm.fma.f32` calls `fmaf`. Without `avx`, no register holds eight floats, so they \
     go through memory. Without `avx2`, a gather is done lane by lane. Each is many times slower than the \
     instruction. Name the feature in `features = \"..\"`, or add `allow(slow_shim)` if the shim is for \
     processors that lack it. `check --build` also reports a shim without `avx` in a function that has it.",
)
.on_shim(check)
.on_build(legacy_sse);

fn legacy_sse(fact: &BuildFact<'_>) -> Option<Finding> {
    let BuildFact::LegacySse { function, shim } = *fact else { return None };
    let message =
        format!("the shim `{shim}` puts SSE instructions into `{function}`, which has `avx`");
    let label = "some processors stall where the two kinds of instruction alternate";
    let help = "declare it once more for this caller, with the caller's `features`".to_owned();
    Some(Finding::new(Lint::SlowShim, message, Place::Name, label).help([help]))
}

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

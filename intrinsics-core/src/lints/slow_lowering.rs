//! `intrinsics::slow_lowering`

use super::definition::LintDefinition;
use super::{BuildFact, Finding, Level, Lint, SlowLoop, Slowness};
use crate::Place;
use crate::prose::quoted;

pub(super) const DEFINITION: LintDefinition = LintDefinition::new(
    Level::Warn,
    "A loop in your own code lacks target features, and is slower for it.",
    "A function gets the features of its caller only if it is inlined. If it isn't, its loop has \
     narrow vectors or none, or calls the C library for each `floor` or `mul_add`. `mul_add` in a loop is \
     reported even if no caller has the features. Only `check --build` finds these, and only on x86.",
)
.on_build(slow_loop);

fn slow_loop(fact: &BuildFact<'_>) -> Option<Finding> {
    let BuildFact::SlowLoop(SlowLoop { function, slowness, caller, remedies }) = fact else {
        return None;
    };
    let lacking = quoted(&remedies.features);
    let (message, label) = match slowness {
        Slowness::LibraryCall(method) => (
            format!("`{function}` calls the C library for each `{method}`, as it lacks {lacking}"),
            "this is a call, in a loop",
        ),
        Slowness::NoVectors => (
            format!("a loop in `{function}` is not vectorised, as it lacks {lacking}"),
            "this takes one value at a time",
        ),
        Slowness::NarrowVectors => (
            format!("a loop in `{function}` has 128-bit vectors, as it lacks {lacking}"),
            "this would have 256 bits",
        ),
    };
    let mut finding = Finding::new(Lint::SlowLowering, message, Place::Name, label);
    if let Some(caller) = caller {
        finding
            .notes
            .push(format!("`{caller}` has {lacking}, but the loop is not inlined into it"));
    } else {
        finding.helps.push("write `a * b + c`, if the result may be rounded twice".to_owned());
    }
    Some(finding.with_remedies(remedies, "the loop"))
}

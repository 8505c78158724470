//! `intrinsics::inline_blocked`

use super::{Definition, Finding, Level, Lint};
use crate::prose::listed;
use crate::{Call, Place, Report};

pub(super) const DEFINITION: Definition = Definition::new(
    Level::Warn,
    "A wrapper or a shim is called from a function that lacks its features, so it stays a call.",
    "One instruction then costs a call, with its vectors in memory. Give the caller the same \
     features. A call that may follow a run-time test of the processor is left alone.",
)
.on_call(check);

fn check(report: &Report, call: &Call<'_>) -> Vec<Finding> {
    Vec::from_iter(fault(&report.link_name, call))
}

fn fault(link_name: &str, call: &Call<'_>) -> Option<Finding> {
    let (name, callee) = call.wrapper?;
    let caller = call.caller.filter(|_| !call.is_always_inlined)?;
    let features = Some(caller.blocks_inlining(callee)).filter(|it| !it.is_empty())?;
    let message = format!("`{name}`, which calls `{link_name}`, can't be inlined here");
    let label =
        format!("the caller lacks {}", listed(features.iter().map(|it| format!("`{it}`")), "and"));
    let help = format!("add `#[target_feature(enable = {:?})]` to the caller", features.join(","));
    Some(Finding::new(Lint::InlineBlocked, message, Place::Name, label).help([help]))
}

//! `intrinsics::inline_blocked`

use super::definition::LintDefinition;
use super::{BuildFact, Finding, LeftCalls, Level, Lint};
use crate::prose::{counted, listed, quoted};
use crate::{Call, Place, Report};

pub(super) const DEFINITION: LintDefinition = LintDefinition::new(
    Level::Warn,
    "A `core::arch` function, a wrapper or a shim is called from a function that lacks its features, so it stays a call.",
    "One instruction then costs a call, with its vectors in memory. Give the caller the same \
     features. A call that may follow a run-time test of the processor is left alone. \
     Calls of `core::arch` are found by `check --build`.",
)
.on_call(|report, call| Vec::from_iter(through_wrapper(report, call)))
.on_build(left_calls);

fn through_wrapper(report: &Report, call: &Call<'_>) -> Option<Finding> {
    let (name, callee) = call.wrapper?;
    if call.is_always_inlined {
        return None;
    }
    let features = call.caller?.blocks_inlining(callee);
    if features.is_empty() {
        return None;
    }
    let message = format!("`{name}`, which calls `{}`, can't be inlined here", report.link_name);
    let label = format!("the caller lacks {}", quoted(&features));
    let help = format!("add `#[target_feature(enable = {:?})]` to the caller", features.join(","));
    Some(Finding::new(Lint::InlineBlocked, message, Place::Name, label).help([help]))
}

fn left_calls(fact: &BuildFact<'_>) -> Option<Finding> {
    let BuildFact::LeftCalls(left) = fact else { return None };
    let LeftCalls { function, callees, count, in_loop, features, owners } = left;
    let (calls, lacking) = (counted(*count, "call"), quoted(features));
    let message = format!("`{function}` makes {calls} that can't be inlined without {lacking}");
    let label = if *in_loop { "this stays a call, in a loop" } else { "this stays a call" };
    let attribute = format!("`#[target_feature(enable = {:?})]`", features.join(","));
    let help = if owners.is_empty() {
        format!("move the calls into a function of their own with {attribute}")
    } else {
        format!("add {attribute} to {}", first_few(owners))
    };
    let finding = Finding::new(Lint::InlineBlocked, message, Place::Name, label);
    Some(finding.note([format!("it calls {}", first_few(callees))]).help([help]))
}

/// The first names in backquotes, and a count of the rest.
fn first_few(names: &[&str]) -> String {
    const NAMED: usize = 4;
    let rest = (names.len() > NAMED).then(|| format!("{} more", names.len() - NAMED));
    listed(names.iter().take(NAMED).map(|name| format!("`{name}`")).chain(rest), "and")
}

//! `intrinsics::inline_blocked`

use super::definition::LintDefinition;
use super::feature_help::for_function;
use super::{BuildFact, Finding, LeftCalls, Level, Lint};
use crate::prose::{counted, quoted};
use crate::{Call, Place, Report};

pub(super) const DEFINITION: LintDefinition = LintDefinition::new(
    Level::Warn,
    "A `core::arch` function, a wrapper or a shim is called from a function that lacks its features, so it stays a call.",
    "One instruction then costs a call, with its vectors in memory. Give the caller the same \
     features, or have it inlined into a function that has them. The one call that enters a kernel \
     is left alone. Calls of `core::arch`, and of the small `#[target_feature]` functions of any \
     crate, are found by `check --build`.",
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
    let help = for_function("the caller", &features, &report.target, call.is_in_generic);
    Some(Finding::new(Lint::InlineBlocked, message, Place::Name, label).help([help]))
}

fn left_calls(fact: &BuildFact<'_>) -> Option<Finding> {
    let BuildFact::LeftCalls(left) = fact else { return None };
    let LeftCalls { function, hosts, callees, count, in_loop, remedies } = left;
    let (calls, lacking) = (counted(*count, "call"), quoted(&remedies.features));
    let message = format!("`{function}` makes {calls} that can't be inlined without {lacking}");
    let label = if *in_loop { "this stays a call, in a loop" } else { "this stays a call" };
    let mut finding = Finding::new(Lint::InlineBlocked, message, Place::Name, label);
    let mut notes = vec![format!("it calls {}", finding.first_few("all that it calls", callees))];
    if !hosts.is_empty() {
        notes.push(format!("it is inlined into {}", finding.first_few("all that it is in", hosts)));
    }
    Some(finding.note(notes).with_remedies(remedies, "the calls"))
}

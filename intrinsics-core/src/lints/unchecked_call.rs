//! `intrinsics::unchecked_call`

use super::definition::LintDefinition;
use super::{BuildFact, Finding, Level, Lint, ModuleFact, ShimFact, SourceFact};
use crate::Place;
use crate::diagnosis::Diagnosis;

pub(super) const DEFINITION: LintDefinition = LintDefinition::new(
    Level::Allow,
    "There is no telling whether a call compiles.",
    "The summary counts such calls at any level, and `-W unchecked_call` lists them with their \
     reasons. Most go away with `--target`, with `--target-cpu` on a GPU, with a libLLVM for \
     trials, or with an assertion that bounds a const parameter. Under `--build`, a function that \
     uses SIMD and that nothing instantiates counts as one call: use it in a test.",
)
.on_diagnosis(|report, _, diagnosis| match diagnosis {
    Diagnosis::Unchecked(reason) => Some(finding(&report.link_name, reason)),
    _ => None,
})
.on_source(|fact| match fact {
    SourceFact::DoubtfulCall { name, reason } => Some(finding(name, reason)),
    SourceFact::BlindSpot { name, reason } => {
        let message = format!("this use of `{}` is not checked", name.escape_debug());
        Some(Finding::new(Lint::UncheckedCall, message, Place::Name, *reason))
    }
    _ => None,
})
.on_module(unread_code)
.on_shim(|fact| match fact {
    ShimFact::Untried { name, reason } => Some(finding(name, reason)),
    _ => None,
})
.on_build(unbuilt_code);

fn unbuilt_code(fact: &BuildFact<'_>) -> Option<Finding> {
    let (subject, reason) = match *fact {
        BuildFact::Untried { function, reason } => (format!("`{function}` is"), reason),
        BuildFact::Uninstantiated { function } => {
            (format!("`{function}` is"), "it uses SIMD, and nothing in this build instantiates it")
        }
        BuildFact::UncalledFailed { name } => (
            format!("the functions of `{name}` that nothing calls are"),
            "rustc fails on this crate with `-Clink-dead-code`",
        ),
        _ => return None,
    };
    Some(Finding::new(Lint::UncheckedCall, format!("{subject} not checked"), Place::Name, reason))
}

fn finding(name: &str, reason: &str) -> Finding {
    let message = format!("this call of `{}` is not checked", name.escape_debug());
    Finding::new(Lint::UncheckedCall, message, Place::Name, reason)
}

fn unread_code(fact: &ModuleFact<'_>) -> Option<Finding> {
    let ModuleFact::Unread { function, reason } = *fact else { return None };
    let message = match function {
        Some(name) => format!("`{}` is not checked: its IR is not understood", name.escape_debug()),
        None => "part of this module is not checked: its IR is not understood".to_owned(),
    };
    Some(Finding::new(Lint::UncheckedCall, message, Place::Name, reason))
}

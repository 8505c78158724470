//! `intrinsics::unproved_guard`

use super::definition::LintDefinition;
use super::{BuildFact, Finding, Level, Lint};
use crate::Place;
use crate::prose::quoted;

pub(super) const DEFINITION: LintDefinition = LintDefinition::new(
    Level::Allow,
    "There is no telling whether a supported processor reaches code that it can't run.",
    "The summary counts these at any level, and `-W unproved_guard` lists them with their reasons. \
     The code may well be right. Most go away if the test of the processor stands next to the \
     call, or if its result is kept in a `static`. Only `check --build` finds these.",
)
.on_build(finding);

fn finding(fact: &BuildFact<'_>) -> Option<Finding> {
    let BuildFact::Unproved { name, needs, reason } = fact else { return None };
    let (message, label) = match needs {
        [] => (format!("there is no telling which features `{name}` needs"), String::new()),
        _ => (
            format!("there is no telling whether `{name}` runs only with {}", quoted(*needs)),
            format!("this needs {}", quoted(*needs)),
        ),
    };
    let finding = Finding::new(Lint::UnprovedGuard, message, Place::Name, label);
    Some(finding.note([(*reason).to_owned()]).because(*reason))
}

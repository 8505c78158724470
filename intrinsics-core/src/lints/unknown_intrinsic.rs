//! `intrinsics::unknown_intrinsic`

use super::definition::LintDefinition;
use super::{Finding, Level, Lint};
use crate::prose::{listed, runs};
use crate::{Place, Report, Verdict};

pub(super) const DEFINITION: LintDefinition = LintDefinition::new(
    Level::Deny,
    "LLVM neither has the name nor upgrades it.",
    "A call is compiled as one to an ordinary function, which fails to link. The finding lists \
     near names, and the releases that have this one.",
)
.on_declaration(check);

fn check(report: &Report) -> Option<Finding> {
    let Verdict::Unknown { near, releases } = &report.verdict else { return None };
    let message = format!("LLVM {} has no intrinsic `{}`", report.llvm, report.shown_name());
    let near = listed(near.iter().map(|name| format!("`{}`", name.escape_debug())), "or");
    Finding::new(Lint::UnknownIntrinsic, message, Place::Name, "not found")
        .because(if releases.is_empty() { "in no release" } else { "in other releases" })
        .note((!releases.is_empty()).then(|| format!("it is in LLVM {}", runs(releases))))
        .help((!near.is_empty()).then(|| format!("did you mean {near}?")))
        .into()
}

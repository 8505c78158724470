//! `intrinsics::unresolved_declaration`

use super::{Definition, Finding, Level, Lint};
use crate::{Place, Report, Verdict};

pub(super) const DEFINITION: Definition = Definition::new(
    Level::Warn,
    "The link name or a type couldn't be worked out, so the declaration is not checked.",
    "The command reads source and compiles nothing, so it can't see what a proc-macro generates. \
     The finding says what is in the way. Put `#[llvm_intrinsic]` on the block to have rustc \
     resolve the types instead.",
)
.on_declaration(check);

fn check(report: &Report) -> Option<Finding> {
    let Verdict::Unresolved { reason, .. } = &report.verdict else { return None };
    let message = format!("`{}` is not checked: {reason}", report.shown_name());
    Some(Finding::new(Lint::UnresolvedDeclaration, message, Place::Name, ""))
}

/// The finding on a declaration whose link name is not known.
pub fn unknown_link_name(reason: &str) -> Finding {
    let message = format!("a declaration is not checked: {reason}");
    Finding::new(Lint::UnresolvedDeclaration, message, Place::Name, "")
}

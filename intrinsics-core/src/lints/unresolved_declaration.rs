//! `intrinsics::unresolved_declaration`

use super::definition::LintDefinition;
use super::{Finding, Level, Lint, ModuleFact, SourceFact};
use crate::{Place, Report, Verdict};

pub(super) const DEFINITION: LintDefinition = LintDefinition::new(
    Level::Warn,
    "The link name or a type couldn't be worked out, so the declaration is not checked.",
    "The command reads source and compiles nothing, so it can't see what a proc-macro generates. \
     The finding says what is in the way. Put `#[llvm_intrinsic]` on the block to have rustc \
     resolve the types instead.",
)
.on_declaration(check)
.on_source(unread)
.on_module(unknown_triple);

fn check(report: &Report) -> Option<Finding> {
    let Verdict::Unresolved { reason, .. } = &report.verdict else { return None };
    let message = format!("`{}` is not checked: {reason}", report.shown_name());
    Some(Finding::new(Lint::UnresolvedDeclaration, message, Place::Name, ""))
}

fn unread(fact: &SourceFact<'_>) -> Option<Finding> {
    let message = match *fact {
        SourceFact::UnknownLinkName { reason } => format!("a declaration is not checked: {reason}"),
        SourceFact::Unread { message } => message.to_owned(),
        _ => return None,
    };
    Some(Finding::new(Lint::UnresolvedDeclaration, message, Place::Name, ""))
}

fn unknown_triple(fact: &ModuleFact<'_>) -> Option<Finding> {
    let ModuleFact::UnknownTriple { triple } = fact else { return None };
    let message = format!("the triple `{}` is not known", triple.escape_debug());
    let label = "no intrinsic is checked against its architecture";
    let finding = Finding::new(Lint::UnresolvedDeclaration, message, Place::Name, label);
    Some(finding.help(["name one of rustc's targets with `--target`".to_owned()]))
}

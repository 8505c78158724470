//! `intrinsics::noncanonical_name`

use std::cmp::Ordering;

use super::definition::LintDefinition;
use super::{Finding, Level, Lint};
use crate::history::overshadowed;
use crate::prose::runs;
use crate::{Place, Report, Verdict};

pub(super) const DEFINITION: LintDefinition = LintDefinition::new(
    Level::Warn,
    "The signature is valid, but the name's suffix does not spell its types.",
    "LLVM goes by the signature and renames the declaration in silence. If the suffix shows what \
     was meant, the code calls another instance than its author thinks. Use the name in the \
     finding, or correct the types.",
)
.on_declaration(check);

fn check(report: &Report) -> Option<Finding> {
    let Verdict::NoncanonicalName { canonical } = &report.verdict else { return None };
    let message = format!("the suffix of `{}` does not spell its types", report.shown_name());
    Finding::new(Lint::NoncanonicalName, message, Place::Name, "LLVM renames it in silence")
        .because(match report.link_name.split('.').count().cmp(&canonical.split('.').count()) {
            Ordering::Less => "the suffix lacks a type",
            Ordering::Equal => "the suffix has other types",
            Ordering::Greater => "the suffix has a type too many",
        })
        .note(report.signatures(None))
        .note(overshadowed(&report.link_name, report.llvm).map(|(name, releases)| {
            format!("`{name}` is in LLVM {}; this one calls another intrinsic", runs(&releases))
        }))
        .help([match report.declared {
            // The attribute words its warnings before it knows the types.
            None => "`cargo intrinsics check` gives the right name".to_owned(),
            Some(_) => format!("the name for this signature is `{canonical}`"),
        }])
        .into()
}

//! `intrinsics::wrong_arch`

use super::definition::LintDefinition;
use super::{Finding, Level, Lint};
use crate::prose::listed;
use crate::{Place, Report, Verdict};

pub(super) const DEFINITION: LintDefinition = LintDefinition::new(
    Level::Deny,
    "The intrinsic belongs to another architecture.",
    "A call to it can't be compiled for this target. Put the declaration under \
     `#[cfg(target_arch = \"..\")]`, or choose the link name with `cfg_attr`.",
)
.on_declaration(check);

fn check(report: &Report) -> Option<Finding> {
    let Verdict::WrongArch { architectures } = &report.verdict else { return None };
    let message = format!("`{}` belongs to another architecture", report.shown_name());
    let conditions: Vec<_> =
        architectures.iter().map(|it| format!("target_arch = {it:?}")).collect();
    let (label, condition) = match &conditions[..] {
        [] => ("rustc has no target with it".to_owned(), None),
        [only] => (format!("only on {}", architectures[0]), Some(only.clone())),
        _ => {
            let label = format!("only on {}", listed(architectures.iter().copied(), "and"));
            (label, Some(format!("any({})", conditions.join(", "))))
        }
    };
    Finding::new(Lint::WrongArch, message, Place::Name, label)
        .help(condition.map(|it| format!("put the declaration under `#[cfg({it})]`")))
        .into()
}

//! `intrinsics::wrong_arch`

use super::definition::LintDefinition;
use super::{Finding, Level, Lint, SourceFact};
use crate::prose::listed;
use crate::{Place, Report, Verdict};

pub(super) const DEFINITION: LintDefinition = LintDefinition::new(
    Level::Deny,
    "The intrinsic, or the module of `core::arch`, belongs to another architecture.",
    "A call to it can't be compiled for this target. Put the declaration under \
     `#[cfg(target_arch = \"..\")]`, or choose the link name with `cfg_attr`. A module such as \
     `core::arch::x86_64` is reported where a `cfg` or `--target` names an architecture that lacks it.",
)
.on_declaration(check)
.on_source(missing_module);

fn missing_module(fact: &SourceFact<'_>) -> Option<Finding> {
    let SourceFact::MissingArchModule { module, arch, available } = *fact else { return None };
    let message = format!("`core::arch::{module}` does not exist on {arch}");
    let label = format!("this is compiled for {arch} too");
    let help = format!("put it under `#[cfg({available})]`, and give {arch} a path of its own");
    Some(Finding::new(Lint::WrongArch, message, Place::Name, label).help([help]))
}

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

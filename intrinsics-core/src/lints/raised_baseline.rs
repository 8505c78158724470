//! `intrinsics::raised_baseline`

use super::definition::LintDefinition;
use super::{BuildFact, Finding, Level, Lint};
use crate::Place;

pub(super) const DEFINITION: LintDefinition = LintDefinition::new(
    Level::Warn,
    "The build's flags need more than a supported processor has, or say `native`.",
    "With `-Ctarget-cpu` or `-Ctarget-feature`, the compiler uses those features anywhere, and \
     `is_x86_feature_detected!` is always true for them. `native` stands for the machine that \
     builds, so the program may crash on any other. Only `check --build` finds these.",
)
.on_build(finding);

fn finding(fact: &BuildFact<'_>) -> Option<Finding> {
    let new = |message| Finding::new(Lint::RaisedBaseline, message, Place::Name, "");
    match fact {
        BuildFact::NativeProcessor => {
            let message = "`target-cpu=native` builds for this machine's processor alone";
            let note =
                "on a processor that lacks one of its features, the program may crash anywhere";
            let help = "name the oldest processor that you support in its place, or allow this lint \
                        if the program only runs where it is built";
            Some(new(message.to_owned()).note([note.to_owned()]).help([help.to_owned()]))
        }
        BuildFact::RaisedBaseline { processor, features } => {
            let mut finding = new(String::new());
            let features = Vec::from_iter(features.iter().map(String::as_str));
            let features = finding.first_few("The flags need", &features);
            finding.message =
                format!("the build's flags need {features}, which `{processor}` lacks");
            let note = format!("`min-cpu` says that the program must run on `{processor}`");
            let help = "lower the flags and test for the features at run time, or raise `min-cpu`";
            Some(finding.note([note]).help([help.to_owned()]))
        }
        _ => None,
    }
}

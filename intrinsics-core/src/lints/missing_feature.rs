//! `intrinsics::missing_feature`

use super::definition::LintDefinition;
use super::{Finding, Level, Lint};
use crate::diagnosis::Diagnosis;
use crate::needs::MissingFeatures;
use crate::target::feature::Feature;
use crate::{Call, Place, Report};

pub(super) const DEFINITION: LintDefinition = LintDefinition::new(
    Level::Warn,
    "The calling function lacks a target feature, processor or PTX version that the intrinsic needs.",
    "The build ends in \"LLVM ERROR: Cannot select\" with no file or line, or emits an instruction \
     that the processor may lack. Add `#[target_feature]` to the caller, or tell the command the \
     flags that you build with. On a GPU, the call is unchecked unless a processor is chosen.",
)
.on_diagnosis(check);

fn check(report: &Report, _: &Call<'_>, diagnosis: &Diagnosis) -> Option<Finding> {
    let Diagnosis::Lacks(missing) = diagnosis else { return None };
    let message = format!("`{}` needs {missing}", report.link_name);
    let MissingFeatures { features, cpus, ptx } = missing;
    let mut helps = Vec::new();
    if let Some(cpu) = cpus.first() {
        helps.push(format!("build with `-Ctarget-cpu={cpu}`"));
    }
    let mut flags = Vec::from_iter(features.iter().map(|feature| format!("+{feature}")));
    flags.extend(ptx.map(|version| format!("+ptx{version}")));
    let by_flag = format!("build with `-Ctarget-feature={}`", flags.join(","));
    let rustc_knows = |name: &String| Feature::named(report.target.arch(), name).is_some();
    if !features.is_empty() && features.iter().all(rustc_knows) {
        let list = features.join(",");
        helps.push(format!(
            "add `#[target_feature(enable = {list:?})]` to the caller, or {by_flag}"
        ));
    } else if !flags.is_empty() {
        helps.push(by_flag);
    }
    let finding =
        Finding::new(Lint::MissingFeature, message, Place::Name, "not enabled for this call");
    Some(finding.because(format!("needs {missing}")).help(helps))
}

//! `intrinsics::missing_feature`

use super::{Definition, Finding, Level, Lint};
use crate::diagnosis::Diagnosis;
use crate::needs::MissingFeatures;
use crate::target::feature::Feature;
use crate::{Call, Place, Report};

pub(super) const DEFINITION: Definition = Definition::new(
    Level::Warn,
    "The calling function lacks a target feature, processor or PTX version that the intrinsic needs.",
    "The build ends in \"LLVM ERROR: Cannot select\" with no file or line, or emits an instruction \
     that the processor may lack. Add `#[target_feature]` to the caller, or tell the command the \
     flags that you build with. On a GPU, the call is unchecked unless a processor is chosen.",
).on_diagnosis(check);

fn check(report: &Report, _: &Call<'_>, diagnosis: &Diagnosis) -> Option<Finding> {
    let Diagnosis::Lacks(missing) = diagnosis else { return None };
    let message = format!("`{}` needs {missing}", report.link_name);
    let MissingFeatures { features, cpus, ptx } = missing;
    let is_rustcs = features.iter().all(|it| Feature::named(report.target.arch(), it).is_some());
    let flags = features.iter().cloned().chain(ptx.map(|version| format!("ptx{version}")));
    let flags = flags.map(|feature| format!("+{feature}")).collect::<Vec<_>>().join(",");
    let attribute =
        format!("add `#[target_feature(enable = {:?})]` to the caller, or ", features.join(","));
    let attribute = if is_rustcs && !features.is_empty() { attribute.as_str() } else { "" };
    let finding =
        Finding::new(Lint::MissingFeature, message, Place::Name, "not enabled for this call")
            .because(format!("needs {missing}"));
    Some(finding.help(cpus.first().map(|cpu| format!("build with `-Ctarget-cpu={cpu}`"))).help(
        (!flags.is_empty()).then(|| format!("{attribute}build with `-Ctarget-feature={flags}`")),
    ))
}

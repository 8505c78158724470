//! `intrinsics::missing_feature`

use super::definition::LintDefinition;
use super::feature_help::{by_flag, for_function};
use super::{BuildFact, Finding, Level, Lint};
use crate::arch::has_features_per_function;
use crate::diagnosis::Diagnosis;
use crate::needs::MissingFeatures;
use crate::target::feature::Feature;
use crate::{Call, Place, Report};

pub(super) const DEFINITION: LintDefinition = LintDefinition::new(
    Level::Warn,
    "The calling function lacks a target feature, processor or PTX version that an intrinsic or an `asm!` needs.",
    "The build ends in \"LLVM ERROR: Cannot select\" with no file or line, or emits an instruction \
     that the processor may lack. Add `#[target_feature]` to the caller, or tell the command the \
     flags that you build with. On a GPU, the call is unchecked unless a processor is chosen. \
     It is an error where `check --build` knows that the build fails.",
)
.on_diagnosis(check)
.on_build(assembly);

fn check(report: &Report, call: &Call<'_>, diagnosis: &Diagnosis) -> Option<Finding> {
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
        helps.push(for_function("the caller", features, &report.target, call.is_in_generic));
        if has_features_per_function(report.target.arch()) {
            helps.push(format!("or {by_flag}"));
        }
    } else if !flags.is_empty() {
        helps.push(by_flag);
    }
    let finding =
        Finding::new(Lint::MissingFeature, message, Place::Name, "not enabled for this call");
    Some(finding.because(format!("needs {missing}")).help(helps))
}

fn assembly(fact: &BuildFact<'_>) -> Option<Finding> {
    let BuildFact::AssemblyLacks { function, feature, target, is_generic } = *fact else {
        return None;
    };
    let message = format!("an `asm!` in `{function}` needs the target feature `{feature}`");
    let features = [feature.to_owned()];
    let help = match Feature::named(target.arch(), feature) {
        Some(_) => for_function(&format!("`{function}`"), &features, target, is_generic),
        None => by_flag(&features),
    };
    let finding = Finding::new(Lint::MissingFeature, message, Place::Name, "not enabled for this");
    Some(finding.because(format!("needs the target feature `{feature}`")).help([help]))
}

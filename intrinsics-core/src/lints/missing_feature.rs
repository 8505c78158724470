//! `intrinsics::missing_feature`

use super::definition::LintDefinition;
use super::feature_help::{by_flag, for_function};
use super::{BuildFact, Finding, Level, Lint};
use crate::arch::has_features_per_function;
use crate::diagnosis::Diagnosis;
use crate::needs::MissingFeatures;
use crate::target::feature::Feature;
use crate::{Call, Place, Report, RustcVersion};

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
    let mut helps =
        Vec::from_iter(cpus.first().map(|cpu| format!("build with `-Ctarget-cpu={cpu}`")));
    helps.extend(ptx.map(|version| by_flag(&[format!("ptx{version}")])));
    if !features.is_empty() {
        helps.extend(for_features(report, features, call.is_in_generic));
    }
    let finding =
        Finding::new(Lint::MissingFeature, message, Place::Name, "not enabled for this call");
    Some(finding.because(format!("needs {missing}")).help(helps))
}

/// The ways to give a call these features that the report's rustc takes.
fn for_features(report: &Report, names: &[String], is_in_generic: bool) -> Vec<String> {
    let Report { target, rustc, .. } = report;
    let known = names.iter().map(|name| Feature::named(target.arch(), name));
    let Some(features) = known.collect::<Option<Vec<_>>>() else {
        if *rustc < RustcVersion::LLVM_FEATURE_FLAG {
            return vec![by_flag(names)];
        }
        return vec![format!("build with `-Zllvm-target-feature=+{}`", names.join(",+"))];
    };
    let implies_sse = |it: &Feature| it.name == "sse" || it.implied().any(|name| name == "sse");
    if *rustc >= RustcVersion::REFUSES_SOFT_SSE
        && target.llvm_features().contains("+soft-float")
        && features.iter().any(implies_sse)
    {
        return vec!["call it through a shim of `#[llvm_intrinsic]`".to_owned()];
    }
    let mut helps = vec![for_function("the caller", names, target, is_in_generic)];
    if has_features_per_function(target.arch()) {
        if let Some(unstable) = features.iter().find(|it| !it.is_stable_in(*rustc)) {
            helps[0] += &format!("; `{}` may need its feature gate", unstable.name);
        }
        helps.push(format!("or {}", by_flag(names)));
    }
    helps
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

//! `intrinsics::unsupported_call`

use super::definition::LintDefinition;
use super::{BuildFact, Finding, Level, Lint, ShimFact};
use crate::diagnosis::{Alternative, Diagnosis};
use crate::{Call, Place, Report};

pub(super) const DEFINITION: LintDefinition = LintDefinition::new(
    Level::Deny,
    "The declaration is valid, but rustc or LLVM fails on the call, and no target feature would mend it.",
    "The back end has no code for this instance or this target, as with vectors on a soft-float \
     target, or the call needs something that rustc can't write. The build ends in an LLVM error \
     or a crash, with no file or line. Use an instance that compiles, or put the call under a `cfg` \
     that leaves the target out.",
)
.on_call(variadic)
.on_diagnosis(diagnosed)
.on_build(failed_code)
.on_shim(refused_shim);

fn variadic(report: &Report, call: &Call<'_>) -> Vec<Finding> {
    let is_variadic = report.declared.as_ref().is_some_and(|it| it.variadic);
    // A call in IR has no ABI string, and rustc has no part in it.
    let is_in_rust = call.abi.is_some();
    if !is_variadic || !is_in_rust || !call.reaches_llvm(report) {
        return Vec::new();
    }
    let message = format!("rustc can't compile this call of `{}`", report.link_name);
    let finding =
        Finding::new(Lint::UnsupportedCall, message, Place::Name, "the intrinsic is variadic");
    vec![finding.note(["rustc panics when it generates code for the call".to_owned()])]
}

fn diagnosed(report: &Report, _: &Call<'_>, diagnosis: &Diagnosis) -> Option<Finding> {
    let Diagnosis::Unsupported { reason, works } = diagnosis else { return None };
    let message = format!("LLVM can't compile this call of `{}`", report.shown_name());
    let element_type = reason.asks_for_element_type();
    Some(
        Finding::new(Lint::UnsupportedCall, message, Place::Name, "no target feature mends this")
            .note([format!("LLVM says: {reason}")])
            .note(element_type.then(|| "rustc never emits `elementtype`".to_owned()))
            .help(works.as_ref().map(advice)),
    )
}

pub(super) fn advice(works: &Alternative) -> String {
    match works {
        Alternative::Target(triple) => {
            format!("it compiles for `{triple}`; leave this target out with a `cfg`")
        }
        Alternative::Instance(name) => format!("the instance `{name}` compiles"),
        Alternative::Intrinsic(name) => {
            format!("the GPU's own `{name}` compiles; it may be less exact")
        }
    }
}

fn failed_code(fact: &BuildFact<'_>) -> Option<Finding> {
    let BuildFact::FailedCode { function, reason, has_vectors } = fact else { return None };
    let code = if *has_vectors { "vector code" } else { "code" };
    let message = format!("LLVM can't compile the {code} in `{function}`");
    let help = "keep the code off this target with a `cfg`, or with a cargo feature of its package";
    let finding =
        Finding::new(Lint::UnsupportedCall, message, Place::Name, "no target feature mends this");
    Some(finding.note([format!("LLVM says: {reason}")]).help([help.to_owned()]))
}

fn refused_shim(fact: &ShimFact<'_>) -> Option<Finding> {
    let ShimFact::Refused { name, reason, help } = fact else { return None };
    let message = format!("`{}` can't have a shim: {reason}", name.escape_debug());
    Some(
        Finding::new(Lint::UnsupportedCall, message, Place::Name, "").help(help.map(str::to_owned)),
    )
}

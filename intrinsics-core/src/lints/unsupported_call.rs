//! `intrinsics::unsupported_call`

use super::{Definition, Finding, Level, Lint};
use crate::diagnosis::{Alternative, Diagnosis};
use crate::{Call, Place, Report};

pub(super) const DEFINITION: Definition = Definition::new(
    Level::Deny,
    "The declaration is valid, but rustc or LLVM fails on the call, and no target feature would mend it.",
    "The back end has no code for this instance or this target, as with vectors on a soft-float \
     target, or the call needs something that rustc can't write. The build ends in an LLVM error \
     or a crash, with no file or line. Use an instance that compiles, or put the call under a `cfg` \
     that leaves the target out.",
)
.on_call(variadic)
.on_diagnosis(diagnosed);

/// Only a call in Rust has an ABI.
fn variadic(report: &Report, call: &Call<'_>) -> Vec<Finding> {
    let fixed = report.declared.as_ref().filter(|it| it.variadic).map(|it| it.params.len());
    let applies = call.abi.is_some() && call.reaches_llvm(report);
    let finding = |_| {
        let message = format!("rustc can't compile this call of `{}`", report.link_name);
        Finding::new(Lint::UnsupportedCall, message, Place::Name, "the intrinsic is variadic")
            .note(["rustc panics when it generates code for the call".to_owned()])
    };
    Vec::from_iter(fixed.filter(|_| applies).map(finding))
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
    }
}

/// A function on which the back end fails for this reason, with no intrinsic at fault.
pub fn unsupported_function(name: &str, reason: &str) -> Finding {
    let message = format!("LLVM can't compile the vector code in `{name}`");
    let help = "keep the code off this target with a `cfg`, or with a cargo feature of its package";
    Finding::new(Lint::UnsupportedCall, message, Place::Name, "no target feature mends this")
        .note([format!("LLVM says: {reason}")])
        .help([help.to_owned()])
}

/// A function that gets no shim, for this reason.
pub fn unsupported_shim(name: &str, reason: &str, help: Option<String>) -> Finding {
    let message = format!("`{}` can't have a shim: {reason}", name.escape_debug());
    Finding::new(Lint::UnsupportedCall, message, Place::Name, "").help(help)
}

//! `intrinsics::unchecked_call`

use super::{Definition, Finding, Level, Lint};
use crate::Place;
use crate::diagnosis::Diagnosis;

pub(super) const DEFINITION: Definition = Definition::new(
    Level::Allow,
    "There is no telling whether a call compiles.",
    "The summary counts such calls at any level, and `-W unchecked_call` lists them with their \
     reasons. Most go away with `--target`, with `--target-cpu` on a GPU, with a libLLVM for \
     trials, or with an assertion that bounds a const parameter.",
)
.on_diagnosis(|report, _, diagnosis| match diagnosis {
    Diagnosis::Unchecked(reason) => Some(unchecked_call(&report.link_name, reason)),
    _ => None,
});

/// A call of the intrinsic or function `name` that can't be judged, for this reason.
pub fn unchecked_call(name: &str, reason: &str) -> Finding {
    let message = format!("this call of `{}` is not checked", name.escape_debug());
    Finding::new(Lint::UncheckedCall, message, Place::Name, reason)
}

/// IR whose syntax is not known, so that it may hide calls. It is in `function`, or outside any.
pub fn unread_code(function: Option<&str>, reason: &str) -> Finding {
    let message = match function {
        Some(name) => format!("`{}` is not checked: its IR is not understood", name.escape_debug()),
        None => "part of this module is not checked: its IR is not understood".to_owned(),
    };
    Finding::new(Lint::UncheckedCall, message, Place::Name, reason)
}

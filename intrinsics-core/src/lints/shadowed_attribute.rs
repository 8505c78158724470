//! `intrinsics::shadowed_attribute`

use super::{Definition, Finding, Level, Lint};
use crate::Place;


pub(super) const DEFINITION: Definition = Definition::new(
    Level::Warn,
    "An `#[llvm_intrinsic]` never counts, because an earlier one on its function always does.",
    "Of several attributes, the first that gets a shim counts. That is decided at compile time, by the \
     architecture, and not by the features of the build or of the processor. Put an attribute for one \
     architecture before a generic one. To choose by feature, write a function for each, and test the \
     feature where you call them.",
);

/// The finding on any attribute after the first, on a function without a body.
pub fn shadowed_by_bodiless(link_name: &str) -> Finding {
    let help = "give the function a body, so that each architecture takes its own attribute";
    finding(link_name, "a function without a body always takes its first attribute".to_owned())
        .help([help.to_owned()])
}

/// The finding on an attribute whose architectures all take the `earlier` one.
pub fn shadowed_by_earlier(earlier: &str, later: &str, help: &str) -> Finding {
    let label = format!(
        "the earlier one for `{}` counts on every architecture that this one is for",
        earlier.escape_debug()
    );
    finding(later, label).help([help.to_owned()])
}

fn finding(link_name: &str, label: String) -> Finding {
    let message = format!("the attribute for `{}` never counts", link_name.escape_debug());
    Finding::new(Lint::ShadowedAttribute, message, Place::Name, label)
}

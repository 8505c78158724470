//! `intrinsics::invalid_ir`

use super::{Definition, Finding, Level, Lint};
use crate::Place;

pub(super) const DEFINITION: Definition = Definition::new(
    Level::Deny,
    "A file or a function of IR does not parse or verify, or has a `bitcast` between address spaces.",
    "The finding has LLVM's own words. A pointer changes its address space by `addrspacecast`.",
);

/// A `bitcast` from one address space to another.
pub fn address_space_bitcast() -> Finding {
    let message = "a `bitcast` can't change a pointer's address space".to_owned();
    Finding::new(Lint::InvalidIr, message, Place::Name, "use `addrspacecast`")
}

/// A module that LLVM's parser or verifier refuses for this reason.
pub fn rejected_module(llvm: u32, reason: &str) -> Finding {
    let message = format!("LLVM {llvm} rejects this module: {reason}");
    Finding::new(Lint::InvalidIr, message, Place::Name, "")
}

/// The `ir` of a function with the attribute, which is wrong for this reason.
pub fn rejected_function(name: &str, reason: &str) -> Finding {
    let message = format!("the IR of `{}` is wrong: {reason}", name.escape_debug());
    Finding::new(Lint::InvalidIr, message, Place::Name, "")
}

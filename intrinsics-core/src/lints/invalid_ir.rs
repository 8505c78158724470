//! `intrinsics::invalid_ir`

use super::definition::LintDefinition;
use super::{Finding, Level, Lint, ModuleFact, ShimFact};
use crate::Place;

pub(super) const DEFINITION: LintDefinition = LintDefinition::new(
    Level::Deny,
    "A file or a function of IR does not parse or verify, or has a `bitcast` between address spaces.",
    "The finding has LLVM's own words. A pointer changes its address space by `addrspacecast`.",
)
.on_module(in_module)
.on_shim(in_function);

fn in_module(fact: &ModuleFact<'_>) -> Option<Finding> {
    let (message, label) = match fact {
        ModuleFact::AddressSpaceBitcast => {
            ("a `bitcast` can't change a pointer's address space".to_owned(), "use `addrspacecast`")
        }
        ModuleFact::Rejected { llvm, reason } => {
            (format!("LLVM {llvm} rejects this module: {reason}"), "")
        }
        _ => return None,
    };
    Some(Finding::new(Lint::InvalidIr, message, Place::Name, label))
}

fn in_function(fact: &ShimFact<'_>) -> Option<Finding> {
    let ShimFact::InvalidIr { name, reason } = fact else { return None };
    let message = format!("the IR of `{}` is wrong: {reason}", name.escape_debug());
    Some(Finding::new(Lint::InvalidIr, message, Place::Name, ""))
}

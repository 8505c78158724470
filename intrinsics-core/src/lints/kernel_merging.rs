//! `intrinsics::kernel_merging`

use super::definition::LintDefinition;
use super::{Finding, Level, Lint, ModuleFact, SourceFact};
use crate::{MergeFunctions, Place};

pub(super) const DEFINITION: LintDefinition = LintDefinition::new(
    Level::Deny,
    "An NVPTX build may merge identical kernels, or its IR shows that it has.",
    "A kernel that becomes an alias of another ends in a fatal error of LLVM, and one that calls \
     another is rejected by `ptxas` or the driver. Keep `merge-functions` at `disabled`.",
)
.on_source(may_be_merged)
.on_module(was_merged);

fn may_be_merged(fact: &SourceFact<'_>) -> Option<Finding> {
    let SourceFact::Kernel { name, target, flag } = fact else { return None };
    if target.arch() != "nvptx64" {
        return None;
    }
    let label = match flag.unwrap_or(target.merge_functions()) {
        MergeFunctions::Trampolines => "an identical kernel may become a call of this one",
        MergeFunctions::Aliases => "an identical kernel would become an alias of this one",
        MergeFunctions::Disabled => return None,
    };
    let cause =
        if flag.is_some() { "`-Zmerge-functions`" } else { "the target's `merge-functions`" };
    Some(finding(format!("{cause} lets LLVM merge the kernel `{name}`"), label))
}

fn was_merged(fact: &ModuleFact<'_>) -> Option<Finding> {
    match fact {
        ModuleFact::KernelAlias { alias, kernel } => Some(finding(
            format!("`{alias}` is an alias of the kernel `{kernel}`"),
            "PTX has no alias of a kernel",
        )),
        ModuleFact::KernelCall { caller, kernel } => Some(finding(
            format!("`{caller}` calls the kernel `{kernel}`"),
            "only the host can start a kernel",
        )),
        _ => None,
    }
}

fn finding(message: String, label: &str) -> Finding {
    Finding::new(Lint::KernelMerging, message, Place::Name, label)
        .help(["build with `-Zmerge-functions=disabled`, as rustc's own nvptx64 target does"
            .to_owned()])
}

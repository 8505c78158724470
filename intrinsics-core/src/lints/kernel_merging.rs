//! `intrinsics::kernel_merging`

use super::{Definition, Finding, Level, Lint};
use crate::{MergeFunctions, Place, Target};

pub(super) const DEFINITION: Definition = Definition::new(
    Level::Deny,
    "An NVPTX build may merge identical kernels, or its IR shows that it has.",
    "A kernel that becomes an alias of another ends in a fatal error of LLVM, and one that calls \
     another is rejected by `ptxas` or the driver. Keep `merge-functions` at `disabled`.",
);

/// A kernel in source. `flag` is the build's `-Zmerge-functions`, if it has one.
pub fn mergeable_kernel(
    kernel: &str,
    target: &Target,
    flag: Option<MergeFunctions>,
) -> Option<Finding> {
    let label = match flag.unwrap_or(target.merge_functions()) {
        _ if target.arch() != "nvptx64" => return None,
        MergeFunctions::Trampolines => "an identical kernel may become a call of this one",
        MergeFunctions::Aliases => "an identical kernel would become an alias of this one",
        MergeFunctions::Disabled => return None,
    };
    let cause =
        if flag.is_some() { "`-Zmerge-functions`" } else { "the target's `merge-functions`" };
    Some(finding(format!("{cause} lets LLVM merge the kernel `{kernel}`"), label))
}

/// An alias of a kernel in IR.
pub fn aliased_kernel(alias: &str, kernel: &str) -> Finding {
    finding(
        format!("`{alias}` is an alias of the kernel `{kernel}`"),
        "PTX has no alias of a kernel",
    )
}

/// A call of a kernel in IR.
pub fn called_kernel(caller: &str, kernel: &str) -> Finding {
    finding(format!("`{caller}` calls the kernel `{kernel}`"), "only the host can start a kernel")
}

fn finding(message: String, label: &str) -> Finding {
    Finding::new(Lint::KernelMerging, message, Place::Name, label)
        .help(["build with `-Zmerge-functions=disabled`, as rustc's own nvptx64 target does"
            .to_owned()])
}

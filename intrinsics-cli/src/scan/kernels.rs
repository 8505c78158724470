//! NVPTX kernels in a build that may merge functions.

use intrinsics_core::internal::kernel_merging;
use intrinsics_core::{Finding, MergeFunctions, Target};
use intrinsics_source::Function;

use super::platforms::Platforms;

/// Each finding with the index of its kernel.
pub(super) fn check(
    functions: &[Function],
    platforms: &Platforms<'_>,
) -> Vec<(usize, Finding, Target)> {
    let is_kernel =
        |function: &Function| matches!(function.abi.as_deref(), Some("ptx-kernel" | "gpu-kernel"));
    let mut findings = Vec::new();
    for (index, kernel) in functions.iter().enumerate().filter(|(_, function)| is_kernel(function))
    {
        for platform in platforms.of("llvm.nvvm", &[&kernel.condition]) {
            let (target, by_flag) = (platform.target, platform.flags.merge_functions);
            let label = match by_flag.unwrap_or(target.merge_functions()) {
                _ if target.arch() != "nvptx64" => continue,
                MergeFunctions::Trampolines => "an identical kernel may become a call of this one",
                MergeFunctions::Aliases => "an identical kernel would become an alias of this one",
                _ => continue,
            };
            let cause = if by_flag.is_some() {
                "`-Zmerge-functions`"
            } else {
                "the target's `merge-functions`"
            };
            let message = format!("{cause} lets LLVM merge the kernel `{}`", kernel.name.text());
            findings.push((index, kernel_merging(message, label), target.clone()));
        }
    }
    findings
}

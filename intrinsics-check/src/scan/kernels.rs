//! NVPTX kernels in a build that may merge functions.

use intrinsics_core::lints::mergeable_kernel;
use intrinsics_core::{Finding, Target};
use intrinsics_source::SourceFunction;

use super::platforms::Platforms;

/// Each finding with the index of its kernel.
pub(super) fn check(
    functions: &[SourceFunction],
    platforms: &Platforms<'_>,
) -> Vec<(usize, Finding, Target)> {
    let is_kernel = |function: &SourceFunction| {
        matches!(function.abi.as_deref(), Some("ptx-kernel" | "gpu-kernel"))
    };
    let mut findings = Vec::new();
    for (index, kernel) in functions.iter().enumerate().filter(|(_, function)| is_kernel(function))
    {
        for platform in platforms.of("llvm.nvvm", &[&kernel.condition]) {
            let finding = mergeable_kernel(
                kernel.name.text(),
                platform.target,
                platform.flags.merge_functions,
            );
            findings.extend(finding.map(|finding| (index, finding, platform.target.clone())));
        }
    }
    findings
}

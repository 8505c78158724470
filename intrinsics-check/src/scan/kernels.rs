//! The findings on GPU kernels.

use intrinsics_core::lints::SourceFact;
use intrinsics_source::SourceFunction;

use super::placer::CratePlacer;
use super::platforms::{Platform, Platforms};
use crate::diagnostic::Diagnostic;

/// A kernel is checked on the targets that have NVPTX's intrinsics.
const NVPTX_FAMILY: &str = "llvm.nvvm";

pub(super) fn check(
    functions: &[SourceFunction],
    platforms: &Platforms<'_>,
    placer: &CratePlacer<'_>,
) -> Vec<Diagnostic> {
    let mut diagnostics = Vec::new();
    for kernel in functions.iter().filter(|function| is_kernel(function)) {
        for Platform { target, flags, .. } in platforms.of(Some(NVPTX_FAMILY), &[&kernel.condition])
        {
            let name = kernel.name.text();
            for finding in
                (SourceFact::Kernel { name, target, flag: flags.merge_functions }).findings()
            {
                diagnostics.push(placer.function(finding, kernel, target));
            }
        }
    }
    diagnostics
}

fn is_kernel(function: &SourceFunction) -> bool {
    matches!(function.abi.as_deref(), Some("ptx-kernel" | "gpu-kernel"))
}

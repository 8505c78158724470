//! What another run would cover that this one did not.

use std::collections::HashSet;
use std::fs;

use intrinsics_core::prose::counted;
use intrinsics_core::toolchain::OPAQUE_POINTERS;
use intrinsics_core::{Scalar, Signature};

use crate::diagnostic::Diagnostic;
use crate::options::Options;
use crate::scan::Scan;

pub(super) fn hints(scan: &Scan, diagnostics: &[Diagnostic], options: &Options) -> Vec<String> {
    let mut hints = Vec::new();
    if scan.built.is_some() {
        let advice = if options.selection.kinds.all {
            ""
        } else {
            "; `--all-targets` adds tests, examples and benchmarks"
        };
        hints.push(format!(
            "generic and `#[inline]` code is checked only where something instantiates it{advice}"
        ));
    }
    if only_uses_core_arch(scan) {
        hints.push("this code uses `core::arch`, whose calls only `--build` checks".to_owned());
    }
    if diagnostics.iter().any(mentions_out_dir) {
        hints.push(
            "what a build script writes to `OUT_DIR` is read only after a build: run `cargo check` \
             first, or have `--build` check the compiled code"
                .to_owned(),
        );
    }
    hints
}

/// Whether no crate declares an intrinsic, but one names `core::arch`.
fn only_uses_core_arch(scan: &Scan) -> bool {
    let uses_arch = |text: String| text.contains("core::arch") || text.contains("std::arch");
    let mut files = scan.crates.iter().flat_map(|scanned| scanned.source.files());
    scan.crates.iter().all(|scanned| scanned.source.declarations().is_empty())
        && files.any(|path| fs::read_to_string(path).is_ok_and(uses_arch))
}

/// Whether a diagnostic names `OUT_DIR`, as the reader of source does when that has no value.
fn mentions_out_dir(Diagnostic { content, .. }: &Diagnostic) -> bool {
    content.primary_texts().chain([&content.message]).any(|text| text.contains("OUT_DIR"))
}

/// A warning, if some declaration has pointers and was checked against an LLVM that types them.
pub(super) fn unchecked_pointees(scan: &Scan) -> Option<String> {
    let mut declarations = HashSet::new();
    for (_, declaration, outcome) in scan.outcomes() {
        if outcome.llvm < OPAQUE_POINTERS
            && let Ok(report) = &outcome.report
            && report.declared.as_ref().is_some_and(has_pointer)
        {
            declarations.insert((declaration.span(), declaration.call_site()));
        }
    }
    if declarations.is_empty() {
        return None;
    }
    Some(format!(
        "before LLVM {OPAQUE_POINTERS} a pointer must point to the right type too, which is not \
         checked in {}",
        counted(declarations.len(), "declaration")
    ))
}

fn has_pointer(signature: &Signature) -> bool {
    let types = signature.params.iter().chain(signature.result.parts());
    types.filter_map(|ty| ty.value()).any(|value| matches!(value.element, Scalar::Ptr(_)))
}

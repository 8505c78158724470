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
    let uses_arch = |text: String| text.contains("core::arch") || text.contains("std::arch");
    let mut files = scan.crates.iter().flat_map(|it| it.source.files());
    if scan.crates.iter().all(|it| it.source.declarations().is_empty())
        && files.any(|it| fs::read_to_string(it).is_ok_and(uses_arch))
    {
        hints.push("this code uses `core::arch`, whose calls only `--build` checks".to_owned());
    }
    let labels = |it: &Diagnostic| it.content.primary_texts().any(|text| text.contains(OUT_DIR));
    if diagnostics.iter().any(|it| it.content.message.contains(OUT_DIR) || labels(it)) {
        hints.push(
            "what a build script writes to `OUT_DIR` is read only after a build: run `cargo check` \
             first, or have `--build` check the compiled code"
                .to_owned(),
        );
    }
    hints
}

/// How the reader names the variable when it has no value.
const OUT_DIR: &str = "OUT_DIR";

/// A warning, if some declaration has pointers and was checked against an LLVM that types them.
pub(super) fn pointees(scan: &Scan) -> Option<String> {
    let has_pointer = |it: &Signature| {
        let mut values = it.params.iter().chain(it.result.parts()).filter_map(|ty| ty.value());
        values.any(|it| matches!(it.element, Scalar::Ptr(_)))
    };
    let typed = scan.outcomes().filter(|(.., outcome)| {
        let declared = outcome.report.as_ref().ok().and_then(|it| it.declared.as_ref());
        outcome.llvm < OPAQUE_POINTERS && declared.is_some_and(has_pointer)
    });
    let places = HashSet::<_>::from_iter(typed.map(|(_, it, _)| (it.span(), it.call_site())));
    (!places.is_empty()).then(|| {
        format!(
            "before LLVM {OPAQUE_POINTERS} a pointer must point to the right type too, which is not \
             checked in {}",
            counted(places.len(), "declaration")
        )
    })
}

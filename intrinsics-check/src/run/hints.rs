//! What another run would cover that this one did not.

use std::collections::HashSet;
use std::fs;

use intrinsics_core::prose::counted;
use intrinsics_core::toolchain::OPAQUE_POINTERS;
use intrinsics_core::{Lint, Scalar, Signature};

use crate::diagnostic::Diagnostic;
use crate::options::Options;
use crate::scan::Scan;

/// A file that has one of these uses SIMD.
const ARCH_MARKS: [&str; 7] = [
    "core::arch",
    "std::arch",
    "arch::x86",
    "arch::aarch64",
    "core::simd",
    "std::simd",
    "#[target_feature",
];

/// The crates for writing SIMD code that don't have `simd` in their names.
const SIMD_LIBRARIES: [&str; 7] =
    ["archmage", "faster", "macerator", "multiversion", "pulp", "safe_arch", "wide"];

pub(super) fn hints(scan: &Scan, diagnostics: &[Diagnostic], options: &Options) -> Vec<String> {
    let mut hints = Vec::new();
    if let Some(built) = &scan.built {
        let is_listed = diagnostics.iter().any(|it| it.content.lint() == Some(Lint::UncheckedCall));
        if built.uninstantiated > 0 && !is_listed {
            let tests =
                if options.selection.kinds.all { "" } else { "; `--all-targets` adds the tests" };
            let functions = counted(built.uninstantiated, "function");
            hints.push(format!(
                "the build has no code for {functions} with SIMD; `-W unchecked_call` lists them{tests}"
            ));
        }
        return hints;
    }
    hints.extend(simd_without_declarations(scan));
    if diagnostics.iter().any(mentions_out_dir) {
        hints.push(
            "what a build script writes to `OUT_DIR` is read only after a build: run `cargo check` \
             first, or have `--build` check the compiled code"
                .to_owned(),
        );
    }
    hints
}

/// Advice to check a build, if no crate declares an intrinsic but one uses SIMD.
fn simd_without_declarations(scan: &Scan) -> Option<String> {
    if scan.crates.iter().any(|scanned| !scanned.source.declarations().is_empty()) {
        return None;
    }
    let uses_arch = |text: String| ARCH_MARKS.iter().any(|mark| text.contains(mark));
    let mut files = scan.crates.iter().flat_map(|scanned| scanned.source.files());
    if files.any(|path| fs::read_to_string(path).is_ok_and(uses_arch)) {
        return Some("this code uses `core::arch`, whose calls only `--build` checks".to_owned());
    }
    let packages = scan.crates.iter().filter_map(|scanned| scanned.krate.package.as_ref());
    let mut names = packages.flat_map(|package| package.dependency_names());
    let library = names.find(|name| name.contains("simd") || SIMD_LIBRARIES.contains(name))?;
    Some(format!("this code uses `{library}`, whose SIMD only `--build` checks"))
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

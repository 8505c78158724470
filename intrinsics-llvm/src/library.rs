//! The shared libLLVM that a rustc runs on.
//!
//! A system may have several, in folders that only its dynamic loader knows. So the loader is asked.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::loader;

/// The libLLVM that this process has loaded. A proc-macro runs in rustc, and so finds rustc's.
pub(crate) fn loaded_library() -> Option<PathBuf> {
    loader::file_that_defines(c"LLVMGetVersion").filter(|path| is_libllvm(path))
}

/// What the loader tells of a run of rustc.
pub(crate) enum Trace {
    Loaded(PathBuf),
    LinkedStatically,
    /// This system's loader tells nothing.
    Silent,
}

pub(crate) fn trace(rustc: &mut Command) -> Trace {
    let files = loader::files_loaded_by(rustc.arg("-vV"));
    if !files.iter().any(|path| name(path).starts_with("librustc_driver")) {
        return Trace::Silent;
    }
    // A wrapper may run other programs before rustc.
    files.into_iter().rfind(|path| is_libllvm(path)).map_or(Trace::LinkedStatically, Trace::Loaded)
}

/// The libLLVM of one major in a sysroot. That may be `/usr`, with the libraries of other majors.
pub(crate) fn library_of_major(sysroot: &Path, major: Option<u32>) -> Option<PathBuf> {
    let is_own = |path: &PathBuf| major_in_name(path).is_none_or(|named| Some(named) == major);
    largest(libraries_in(sysroot).filter(is_own))
}

/// The shared libLLVM in a toolchain's sysroot, as `rustc --print sysroot` gives it.
///
/// Toolchains that link LLVM statically, such as those for Windows, have none.
pub fn toolchain_library(sysroot: &Path) -> Option<PathBuf> {
    largest(libraries_in(sysroot))
}

fn libraries_in(sysroot: &Path) -> impl Iterator<Item = PathBuf> {
    let entries = sysroot.join("lib").read_dir().into_iter().flatten().flatten();
    entries.map(|entry| entry.path()).filter(|path| is_libllvm(path))
}

/// `libLLVM-N.so` may be a linker script of a few bytes, so the largest file is the library.
fn largest(candidates: impl Iterator<Item = PathBuf>) -> Option<PathBuf> {
    candidates.max_by_key(|path| path.metadata().map_or(0, |it| it.len()))
}

/// Whether it is all of LLVM, unlike `libLLVMCore.so`.
fn is_libllvm(path: &Path) -> bool {
    name(path).strip_prefix("libLLVM").is_some_and(|rest| {
        rest.starts_with(['.', '-']) && (rest.contains(".so") || rest.ends_with(".dylib"))
    })
}

/// `libLLVM.so` is a link to a file such as `libLLVM.so.22.1`.
fn major_in_name(path: &Path) -> Option<u32> {
    name(&path.canonicalize().ok()?).split(['.', '-']).find_map(|part| part.parse().ok())
}

fn name(path: &Path) -> &str {
    path.file_name().and_then(|it| it.to_str()).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn without_a_trace_the_sysroot_gives_the_library_of_the_same_major() {
        let sysroot = tempfile::tempdir().unwrap();
        fs::create_dir(sysroot.path().join("lib")).unwrap();
        let files =
            ["libLLVM-21.so", "libLLVM.so.21.1", "libLLVM.so.22.1", "libLLVMSPIRVLib.so.21.1"];
        for (size, file) in files.into_iter().enumerate() {
            fs::write(sysroot.path().join("lib").join(file), vec![0; size]).unwrap();
        }
        let found =
            |major| library_of_major(sysroot.path(), Some(major)).map(|it| name(&it).to_owned());
        assert_eq!(found(21).as_deref(), Some("libLLVM.so.21.1"));
        assert_eq!(found(20), None);
    }

    #[test]
    fn knows_the_names_that_the_library_has_on_macos() {
        let whole = ["libLLVM.dylib", "libLLVM-22-rust-1.98.0-stable.dylib", "libLLVM.22.1.dylib"];
        assert!(whole.iter().all(|name| is_libllvm(name.as_ref())));
        assert!(!is_libllvm("libLLVMContainer.dylib".as_ref()));
    }
}

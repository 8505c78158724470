//! Finding the libLLVM of a Rust toolchain.

use std::path::{Path, PathBuf};

/// The shared libLLVM in a toolchain's sysroot, as `rustc --print sysroot` gives it.
///
/// Toolchains that link LLVM statically, such as those for Windows, have none.
pub fn toolchain_library(sysroot: &Path) -> Option<PathBuf> {
    let entries = sysroot.join("lib").read_dir().ok()?.flatten();
    let candidates = entries.filter(|entry| {
        let name = entry.file_name().to_string_lossy().into_owned();
        name.starts_with("libLLVM") && (name.contains(".so") || name.ends_with(".dylib"))
    });
    // The one that is named like a library may be a linker script of a few bytes.
    candidates.map(|entry| entry.path()).max_by_key(|path| path.metadata().map_or(0, |it| it.len()))
}

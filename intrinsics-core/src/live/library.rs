//! Finding a libLLVM.

use std::path::{Path, PathBuf};

use crate::toolchain::{ToolError, Toolchain};
use crate::{Oracle, OracleError};

/// The variable that names a libLLVM to load in place of the toolchain's.
pub const LIBRARY_VARIABLE: &str = "INTRINSICS_LLVM_LIB";

/// The libLLVM that [`LIBRARY_VARIABLE`] names, if it is set and not empty.
pub fn named_library() -> Option<PathBuf> {
    std::env::var_os(LIBRARY_VARIABLE).filter(|path| !path.is_empty()).map(PathBuf::from)
}

/// The libLLVM that the user chose: the `given` one, or else the [named one](named_library).
pub fn chosen_library(given: Option<&Path>) -> Option<PathBuf> {
    given.map(Path::to_owned).or_else(named_library)
}

/// Loads the chosen libLLVM with `start`, or else the toolchain's. One that is not of `major` is
/// passed over.
pub fn load_library<'a, O: Oracle>(
    major: Option<u32>,
    given: Option<&Path>,
    toolchain: impl FnOnce() -> Result<&'a Toolchain, ToolError>,
    start: impl Fn(&Path) -> Result<O, OracleError>,
) -> Result<O, OracleError> {
    let chosen = chosen_library(given).map(|path| start(&path)).transpose()?;
    if let Some(live) = chosen.filter(|it| major.is_none_or(|major| major == it.llvm())) {
        return Ok(live);
    }
    let toolchain = toolchain().map_err(|error| OracleError(error.to_string()))?;
    start(&toolchain.library_of(major)?)
}

impl Toolchain {
    /// The libLLVM that makes shims: the [named one](named_library), or else its own.
    pub fn shim_library(&self) -> Result<PathBuf, OracleError> {
        named_library().map_or_else(|| self.library(), Ok)
    }

    /// Its own libLLVM, unless that is not of `major`.
    pub fn library_of(&self, major: Option<u32>) -> Result<PathBuf, OracleError> {
        match major.zip(self.llvm) {
            Some((major, own)) if major != own => Err(OracleError(format!(
                "the active toolchain has LLVM {own}; name a libLLVM {major} with `--llvm-lib`"
            ))),
            _ => self.library(),
        }
    }

    /// Its own libLLVM.
    pub fn library(&self) -> Result<PathBuf, OracleError> {
        let sysroot = self.sysroot().map_err(|error| OracleError(error.to_string()))?;
        toolchain_library(sysroot).ok_or_else(|| {
            OracleError(format!("the toolchain `{}` has no shared libLLVM", sysroot.display()))
        })
    }
}

/// The shared libLLVM in a toolchain's sysroot, as `rustc --print sysroot` gives it.
///
/// Toolchains that link LLVM statically, such as those for Windows, have none.
pub fn toolchain_library(sysroot: &Path) -> Option<PathBuf> {
    let entries = sysroot.join("lib").read_dir().ok()?.flatten();
    let candidates = entries.filter(|entry| {
        let name = entry.file_name().to_string_lossy().into_owned();
        name.starts_with("libLLVM") && (name.contains(".so") || name.ends_with(".dylib"))
    });
    // `libLLVM-N.so` may be a linker script of a few bytes, so the largest file is the library.
    candidates.map(|entry| entry.path()).max_by_key(|path| path.metadata().map_or(0, |it| it.len()))
}

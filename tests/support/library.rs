//! The active toolchain's libLLVM. The tests of every crate share this file.

use std::path::PathBuf;
use std::process::Command;

use intrinsics_core::live::toolchain_library;

/// If there is none, it says that a test is skipped.
pub(crate) fn find() -> Option<PathBuf> {
    let printed = Command::new("rustc").arg("--print=sysroot").output().unwrap();
    assert!(printed.status.success(), "{printed:?}");
    let library = toolchain_library(str::from_utf8(&printed.stdout).unwrap().trim_end().as_ref());
    if library.is_none() {
        super::skip::say("this toolchain has no shared libLLVM");
    }
    library
}

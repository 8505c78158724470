//! The libLLVMs that tests load. The tests of every crate share this file.

#![allow(dead_code, reason = "each test uses a part")]

use std::path::PathBuf;

use intrinsics_core::toolchain::Toolchain;

/// The libLLVM that makes shims. If there is none, it says that a test is skipped.
pub(crate) fn find() -> Option<PathBuf> {
    let library = Toolchain::from_environment().unwrap().llvm_search().shim_library();
    library.map_err(|error| super::skip::say(&error.to_string())).ok()
}

/// The libLLVM that makes shims, and the libraries of other majors that `OTHER_LLVM_LIBS` lists like a `PATH`.
pub(crate) fn several() -> Vec<PathBuf> {
    let others = std::env::var_os("OTHER_LLVM_LIBS");
    if others.is_none() {
        super::skip::say("set OTHER_LLVM_LIBS to the libLLVMs of other majors");
    }
    find().into_iter().chain(others.iter().flat_map(std::env::split_paths)).collect()
}

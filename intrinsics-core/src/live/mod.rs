//! An oracle that asks a real libLLVM, and trials of calls by it.
//!
//! A release build of LLVM validates little and crashes on the rest, so it is only ever loaded in
//! a worker process, which is restarted as needed. Where a toolchain has no shared libLLVM, its
//! `llc` compiles instead.

mod auto_upgrade;
mod loading;
mod oracle;
mod probe;

#[cfg(feature = "default")]
pub use intrinsics_llvm::serve_if_worker;
pub use intrinsics_llvm::{
    LIBRARY_VARIABLE, LlvmPath, Machine, Output, ParsedModule, SEARCH_VARIABLE, chosen_library,
    named_library, toolchain_library, worker_program,
};

pub use self::auto_upgrade::AutoUpgrade;
pub use self::loading::{load_library, load_llvm};
pub use self::oracle::Live;
pub use crate::trials::Trials;

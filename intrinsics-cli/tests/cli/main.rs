//! Runs the command as its users do.

mod abi;
mod advice;
mod arch_modules;
mod as_library;
mod baseline;
#[cfg(target_arch = "x86_64")]
mod build;
mod calls;
mod cargo;
mod causes;
mod ci;
mod decl;
mod diff;
mod differential;
mod errors;
mod files;
mod fix;
mod formats;
mod generated;
mod help;
mod ir;
mod levels;
#[path = "../../../tests/support/library.rs"]
mod library;
mod lookup;
mod newer_rust;
mod old_llvm;
mod oracles;
mod other_crates;
mod projects;
mod sandbox;
mod settings;
mod shims;
#[path = "../../../tests/support/skip.rs"]
mod skip;
mod stdarch;
#[cfg(target_arch = "x86_64")]
mod surroundings;
mod targets;
mod toolchains;
mod trials;
mod verdicts;
#[cfg(unix)]
mod worker;

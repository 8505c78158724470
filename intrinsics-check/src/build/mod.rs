//! `check --build`: the findings in the binary that cargo builds.
//!
//! A wrapper around rustc keeps each module's optimised IR as text, which can be read without a libLLVM.
//! Each module is boiled down to a summary, which is kept beside it until the module changes. The
//! summaries together give the calls between all functions.
//!
//! With LTO, the code that counts is that of the programs. If LLVM dies, the build is run again as far
//! as the IR, to find the line. On a target without the architecture's usual registers LLVM may loop
//! for ever on a vector, so there each function with vectors is first compiled alone, with a time
//! limit.

// From a project to its modules.
mod artifact;
mod builder;
mod emit;
mod modules;

// From a module to its summary.

mod choices;
mod failures;
mod function_reader;
mod inlined;
mod instructions;
mod kept;
mod legacy_sse;
mod slow_spots;
mod summarise;
mod summariser;
mod summary;
mod trace;

// From the summaries to findings.
mod blocked;
mod call_graph;
mod check;
mod entries;
mod findings;
mod floors;
mod global_assembly;
mod level_scopes;
mod linking;
mod packages;
mod programs;
mod reach;
mod remedy;
mod slow;
mod sources;
mod support;
mod uncalled;
mod uninstantiated;
mod vectoriser;
mod wasm;

pub(crate) use self::check::{Built, run};
pub(crate) use self::level_scopes::ReadCrate;
pub(crate) use self::modules::BuiltCode;
pub use self::reach::{Assembly, Reach};

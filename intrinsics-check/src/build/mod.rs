//! `check --build`: the findings in what the compiler really emits.
//!
//! rustc writes each crate's optimised IR as text, which can be read without a libLLVM. Each module
//! is boiled down to a summary, which is kept beside it until the module changes.

mod artifact;
mod blocked;
mod cargo_output;
mod check;
mod emit;
mod findings;
mod left_calls;
mod level_scopes;
mod packages;
mod reach;
mod sources;
mod summarise;
mod summary;
mod trace;

pub(crate) use self::check::{Built, check};

pub use self::reach::{Assembly, Reach};

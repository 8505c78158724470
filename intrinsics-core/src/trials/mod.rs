//! Trial compilation: asking LLVM whether a call compiles, and if not, what would mend it.

mod cache;
mod case;
mod constants;
mod example;
mod features;
mod questions;
mod runner;
mod search;
mod subtarget;
mod trial;

pub use self::runner::Trials;

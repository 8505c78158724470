//! Having cargo, or for a lone file rustc, build with the IR kept.

mod cargo_output;
mod folder;
mod job;
mod running;
mod scratch;
mod units;

pub(super) use self::job::{Job, jobs};
pub(super) use self::running::{BuildFailure, OpenJob, Pass};

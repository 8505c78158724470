//! Runs the command as its users do.

mod calls;
mod errors;
mod formats;
mod ir;
mod levels;
mod oracles;
mod projects;
mod sandbox;
mod shims;
mod stdarch;
mod targets;
mod verdicts;

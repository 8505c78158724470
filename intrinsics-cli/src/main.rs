//! `cargo intrinsics`: checks a crate's declarations of LLVM intrinsics, for every architecture.

mod args;
mod baseline;
mod catalog;
mod commands;
mod diagnostic;
mod fix;
mod ir;
mod levels;
mod oracles;
mod project;
mod report;
mod scan;
mod settings;
mod staged;
mod toolchain;

use std::process::ExitCode;

use crate::args::Cli;
use crate::commands::Status;
use crate::report::shell;

/// Reading source recurses as deeply as its limits allow.
const STACK_BYTES: usize = 64 << 20;

fn main() -> ExitCode {
    intrinsics_core::live::serve_if_worker();
    let cli = Cli::from_command_line();
    shell::configure(&cli.shell);
    let status = run(&cli).unwrap_or_else(|error| {
        shell::error(&format!("{error:#}"));
        Status::CouldNotRun
    });
    ExitCode::from(status as u8)
}

fn run(cli: &Cli) -> anyhow::Result<Status> {
    let threads = cli.jobs.map_or(0, usize::from);
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES);
    pool.build()?.install(|| cli.command.run())
}

//! `cargo intrinsics`: arguments in, text out. `intrinsics-check` does the work.

mod args;
mod cli;
mod commands;
mod levels;
mod report;
mod status;

use std::process::ExitCode;

use clap::CommandFactory;
use intrinsics_check::Check;
use intrinsics_check::events::Event;
use intrinsics_llvm::serve_if_worker;

use crate::cli::Cli;
use crate::report::{progress, shell};
use crate::status::Status;

fn main() -> ExitCode {
    serve_if_worker();
    let cli = Cli::from_command_line();
    shell::configure(&cli.shell);
    let check = Check::default().on_event(show).jobs(cli.jobs.map_or(0, usize::from));
    let status = cli.command.run(check, Cli::command).unwrap_or_else(|it| Status::after_error(&it));
    ExitCode::from(status as u8)
}

fn show(event: Event<'_>) {
    match event {
        Event::Status(verb, object) => shell::status(verb, object),
        Event::Detail(verb, object) => shell::detail(verb, object),
        Event::Warning(text) => shell::warning(text),
        Event::Progress(name, total) => progress::begin_crate(name, total),
        Event::Calls(done, total) => progress::count_calls(done, total),
    }
}

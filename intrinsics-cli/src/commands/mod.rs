//! The subcommands.

mod check;
mod list;
mod summary;

use anyhow::Result;

/// The exit status.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Status {
    Passed = 0,
    Denied = 1,
    CouldNotRun = 2,
}

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    Check(check::Check),
    List(list::List),
}

impl Command {
    pub(crate) fn run(&self) -> Result<Status> {
        match self {
            Self::Check(command) => command.run(),
            Self::List(command) => command.run(),
        }
    }
}

//! The subcommands.

mod check;
mod completions;
mod decl;
mod diff;
mod explain;
mod list;
mod search;
mod shim;
mod show;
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
    Show(show::Show),
    Search(search::Search),
    Decl(decl::Decl),
    Diff(diff::Diff),
    Shim(shim::Shim),
    Explain(explain::Explain),
    Completions(completions::Completions),
}

impl Command {
    pub(crate) fn run(&self) -> Result<Status> {
        match self {
            Self::Check(command) => command.run(),
            Self::List(command) => command.run(),
            Self::Show(command) => command.run(),
            Self::Search(command) => command.run(),
            Self::Decl(command) => command.run(),
            Self::Diff(command) => command.run(),
            Self::Shim(command) => command.run(),
            Self::Explain(command) => command.run(),
            Self::Completions(command) => command.run(),
        }
    }
}

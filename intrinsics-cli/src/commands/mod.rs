//! The subcommands.

mod check;
mod completions;
mod decl;
mod diff;
mod explain;
mod inspect;
mod list;
mod prepare;
mod search;
mod shim;
mod show;

use anyhow::Result;

use crate::status::Status;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    Check(check::CheckArgs),
    List(list::ListArgs),
    Show(show::ShowArgs),
    Search(search::SearchArgs),
    Decl(decl::DeclArgs),
    Diff(diff::DiffArgs),
    Shim(shim::ShimArgs),
    Prepare(prepare::PrepareArgs),
    Inspect(inspect::InspectArgs),
    Explain(explain::ExplainArgs),
    Completions(completions::CompletionsArgs),
}

impl Command {
    /// `check` holds the global flags, and `grammar` makes the description of the command line.
    pub(crate) fn run(
        &self,
        check: intrinsics_check::Check,
        grammar: fn() -> clap::Command,
    ) -> Result<Status> {
        match self {
            Self::Check(command) => command.run(check),
            Self::List(command) => command.run(check),
            Self::Show(command) => command.run(check),
            Self::Search(command) => command.run(check),
            Self::Decl(command) => command.run(check),
            Self::Diff(command) => command.run(check),
            Self::Shim(command) => command.run(check),
            Self::Prepare(command) => command.run(check),
            Self::Inspect(command) => command.run(check),
            Self::Explain(command) => command.run(),
            Self::Completions(command) => command.run(grammar()),
        }
    }
}

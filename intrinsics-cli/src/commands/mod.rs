//! The subcommands.

mod check;
mod list;
mod shim;
mod summary;

use anyhow::Result;
use intrinsics_core::Report;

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
    Shim(shim::Shim),
}

impl Command {
    pub(crate) fn run(&self) -> Result<Status> {
        match self {
            Self::Check(command) => command.run(),
            Self::List(command) => command.run(),
            Self::Shim(command) => command.run(),
        }
    }
}

/// What is wrong with a name that was given on the command line, on one line.
fn about_the_name(report: &Report) -> String {
    let findings = report.findings().into_iter();
    let parts = findings.flat_map(|finding| match report.verdict {
        intrinsics_core::Verdict::WrongArch { .. } => {
            vec![finding.message, finding.labels[0].1.clone() + "; choose one with `--target`"]
        }
        _ => [vec![finding.message], finding.notes, finding.helps].concat(),
    });
    parts.collect::<Vec<_>>().join("; ")
}

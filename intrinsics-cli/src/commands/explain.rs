//! `cargo intrinsics explain`

use anyhow::Result;
use intrinsics_check::Lint;

use crate::report::shell;
use crate::status::Status;

/// Say what a lint finds, and what to do about it
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  cargo intrinsics explain
  cargo intrinsics explain signature_mismatch")]
pub(crate) struct ExplainArgs {
    /// With or without `intrinsics::` [default: list them all]
    lint: Option<Lint>,
}

impl ExplainArgs {
    pub(super) fn run(&self) -> Result<Status> {
        match self.lint {
            Some(lint) => shell::output([
                format!("{lint} ({} by default)\n", lint.level()),
                format!("{}\n\n{}\n", lint.summary(), lint.explanation()),
                format!("To allow it on one item: #[cfg_attr(false, allow({lint}))]"),
            ])?,
            None => {
                let width =
                    Lint::ALL.iter().map(|lint| lint.name().len()).max().unwrap_or_default();
                let line = |&lint: &Lint| {
                    format!("{:width$}  {}  {}", lint.name(), lint.level(), lint.summary())
                };
                shell::output(Lint::ALL.iter().map(line))?;
            }
        }
        Ok(Status::Passed)
    }
}

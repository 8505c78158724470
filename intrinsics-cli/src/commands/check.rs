//! `cargo intrinsics check`

use anyhow::Result;
use intrinsics_core::Level;

use super::{Status, summary};
use crate::args::ScanArgs;
use crate::diagnostic;
use crate::levels::Levels;
use crate::report::{self, Format, shell};
use crate::scan::Scan;

/// Report wrong and outdated declarations
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  cargo intrinsics check
  cargo intrinsics check --workspace -D warnings
  cargo intrinsics check src/lib.rs --target aarch64-unknown-linux-gnu --llvm 21 --llvm 22")]
pub(crate) struct Check {
    #[command(flatten)]
    scan: ScanArgs,
    #[command(flatten)]
    levels: Levels,
    /// How to print the findings
    #[arg(long, value_enum, value_name = "FORMAT", default_value_t, help_heading = "Output")]
    message_format: Format,
}

impl Check {
    pub(super) fn run(&self) -> Result<Status> {
        let scan = Scan::run(&self.scan)?;
        let diagnostics = diagnostic::all(&scan, &self.levels);
        report::print(&diagnostics, self.message_format, scan.llvms.len() > 1)?;
        let count =
            |level| diagnostics.iter().filter(|it| it.content.level() == Some(level)).count();
        let (errors, warnings) = (count(Level::Deny), count(Level::Warn));
        let counts = [shell::counted(errors, "error"), shell::counted(warnings, "warning")];
        let status = if errors > 0 { Status::Denied } else { Status::Passed };
        Ok(status.max(summary::conclude(&scan, &counts)))
    }
}

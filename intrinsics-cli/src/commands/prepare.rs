//! `cargo intrinsics prepare`

use anyhow::Result;
use intrinsics_check::Check;
use intrinsics_check::prepare::{Staleness, prepare, stale_locks};

use crate::args::{ShimPackageArgs, with};
use crate::report::shell;
use crate::status::Status;

/// Write a package's shims to Intrinsics.lock, so that building it needs no LLVM
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  cargo intrinsics prepare
  cargo intrinsics prepare --target x86_64-unknown-linux-gnu --target aarch64-apple-darwin
  cargo intrinsics prepare --check")]
pub(crate) struct PrepareArgs {
    /// Write nothing, and exit with 1 if Intrinsics.lock is out of date
    #[arg(long)]
    check: bool,
    /// For this triple or JSON specification (repeatable) [default: the configured ones, or each
    /// architecture that a shim is for, on Linux, macOS and Windows]
    #[arg(long = "target", value_name = "TRIPLE")]
    targets: Vec<String>,
    #[command(flatten)]
    packages: ShimPackageArgs,
}

impl PrepareArgs {
    pub(super) fn run(&self, check: Check) -> Result<Status> {
        let check = with(self.packages.add_to(check), &self.targets, Check::target);
        if !self.check {
            prepare(&check)?;
            return Ok(Status::Passed);
        }
        let stale = stale_locks(&check)?;
        for Staleness { headline, notes } in &stale {
            let notes: String = notes.iter().map(|note| format!("\n  note: {note}")).collect();
            shell::error(&format!("{headline}{notes}\n  help: run `cargo intrinsics prepare`"));
        }
        Ok(if stale.is_empty() { Status::Passed } else { Status::Denied })
    }
}

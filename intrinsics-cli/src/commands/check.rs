//! `cargo intrinsics check`

use std::path::PathBuf;

use anyhow::Result;
use intrinsics_check::Check;
use intrinsics_check::internal::{counted, run};

use crate::args::{ScanArgs, with};
use crate::levels::Levels;
use crate::report::{self, Format, shell, with_progress};
use crate::status::Status;

/// Report wrong and outdated declarations and calls
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  cargo intrinsics check
  cargo intrinsics check --workspace -D warnings
  cargo intrinsics check src/lib.rs --target aarch64-unknown-linux-gnu --llvm 21 --llvm 22
  cargo intrinsics check --fix
  cargo intrinsics check --write-baseline intrinsics.json
  cargo intrinsics check --baseline intrinsics.json --message-format github")]
pub(crate) struct CheckArgs {
    #[command(flatten)]
    scan: ScanArgs,
    #[command(flatten)]
    levels: Levels,
    /// Leave out the findings that this file lists
    #[arg(long, value_name = "FILE", help_heading = "Lints")]
    baseline: Option<PathBuf>,
    /// List every finding in this file, instead of reporting it
    #[arg(long, value_name = "FILE", help_heading = "Lints")]
    write_baseline: Option<PathBuf>,
    #[command(flatten)]
    fixing: FixArgs,
    /// How to print the findings
    #[arg(long, value_enum, value_name = "FORMAT", default_value_t, help_heading = "Output")]
    message_format: Format,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Fixing")]
struct FixArgs {
    /// Correct the link names and ABI strings that have one right replacement
    #[arg(long)]
    fix: bool,
    /// Fix even in a git checkout with uncommitted changes
    #[arg(long, requires = "fix")]
    allow_dirty: bool,
    /// Fix even in a git checkout with staged changes
    #[arg(long, requires = "fix")]
    allow_staged: bool,
}

impl CheckArgs {
    pub(super) fn run(&self, check: Check) -> Result<Status> {
        let FixArgs { fix, allow_dirty, allow_staged } = self.fixing;
        let check = self.levels.add_to(self.scan.add_to(check));
        let check = with(check, &self.baseline, Check::baseline);
        let check = with(check, &self.write_baseline, Check::write_baseline);
        let check = check.fix(fix).allow_dirty(allow_dirty).allow_staged(allow_staged);
        let run = with_progress(|| run(&check))?;

        report::print(&run, self.message_format)?;
        run.stale.iter().for_each(|warning| shell::warning(warning));
        let fixable = run.diagnostics.iter().filter(|it| it.fix.is_some()).count();
        if fixable > 0 {
            shell::status("Fixable", &format!("{}, with `--fix`", counted(fixable, "name")));
        }
        Ok(Status::after(&run).max(if run.is_denied() { Status::Denied } else { Status::Passed }))
    }
}

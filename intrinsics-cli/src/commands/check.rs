//! `cargo intrinsics check`

use std::path::PathBuf;

use anyhow::Result;
use intrinsics_core::Level;

use super::{Status, summary};
use crate::args::ScanArgs;
use crate::baseline::{Applied, Baseline, Entry};
use crate::diagnostic::{self, Diagnostic, Identity};
use crate::fix::FixArgs;
use crate::levels::Levels;
use crate::report::{self, Format, paths, shell};
use crate::scan::Scan;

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
pub(crate) struct Check {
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

impl Check {
    pub(super) fn run(&self) -> Result<Status> {
        let given = self.baseline.as_deref().filter(|_| self.write_baseline.is_none());
        let mut baseline = given.map(Baseline::read).transpose()?;
        let mut scan = Scan::run(&self.scan)?;
        if self.fixing.fix && self.fix(&scan)? {
            scan = Scan::run(&self.scan)?;
        }
        let mut diagnostics = diagnostic::all(&scan, &self.levels);
        if let Some(path) = &self.write_baseline {
            baseline = Some(Baseline::write(path, &diagnostics, &scan)?);
            shell::status("Wrote", &paths::shown(path));
        }
        let applied = baseline.map(|it| it.apply(&mut diagnostics, &scan));
        report::print(&diagnostics, self.message_format, &scan)?;
        let status = conclude(&scan, &diagnostics, applied);
        scan.leak();
        Ok(status)
    }

    /// Whether it changed anything.
    fn fix(&self, scan: &Scan) -> Result<bool> {
        let diagnostics = diagnostic::all(scan, &self.levels);
        let edits: Vec<_> =
            diagnostics.iter().flat_map(|it| &it.fix).flat_map(|it| &it.edits).collect();
        self.fixing.apply(&edits)?;
        Ok(!edits.is_empty())
    }
}

fn conclude(scan: &Scan, diagnostics: &[Diagnostic<'_>], applied: Option<Applied>) -> Status {
    let count = |level| diagnostics.iter().filter(|it| it.content.level() == Some(level)).count();
    let (errors, warnings) = (count(Level::Deny), count(Level::Warn));
    let mut counts = vec![shell::counted(errors, "error"), shell::counted(warnings, "warning")];
    if let Some(Applied { accepted, stale }) = applied {
        stale.iter().for_each(warn_of);
        counts.push(format!("{accepted} in the baseline"));
    }
    let fixable = diagnostics.iter().filter(|it| it.fix.is_some()).count();
    if fixable > 0 {
        shell::status("Fixable", &format!("{}, with `--fix`", shell::counted(fixable, "name")));
    }
    let status = if errors > 0 { Status::Denied } else { Status::Passed };
    status.max(summary::conclude(scan, &counts))
}

fn warn_of(stale: &Entry) {
    let Identity { file, item, lint, source, .. } = &stale.identity;
    let [file, item, lint, source] = [file, item, lint, source].map(|it| it.escape_debug());
    shell::warning(&format!(
        "a baseline entry no longer applies: {lint} on `{item}` in {file} (`{source}`)"
    ));
}

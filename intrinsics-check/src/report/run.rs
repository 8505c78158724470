//! What a run found, before it is put into any format.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, ensure};
use intrinsics_core::Level;
use intrinsics_core::prose::counted;

use super::causes::{self, CauseRow};
use super::folding::{self, Folded};
use super::hints::{hints, pointees};
use super::judged::Judged;
use super::summary::{Calls, totals};
use super::{collect, fixing};
use crate::baseline::{Baseline, Coverage};
use crate::build::Reach;
use crate::diagnostic::Diagnostic;
use crate::levels::Levels;
use crate::options::{FixOptions, Options};
use crate::paths;
use crate::scan::Scan;
use crate::session::Session;

/// What becomes of the findings.
#[derive(Clone, Debug, Default)]
pub(crate) struct Handling {
    pub(crate) fix: FixOptions,
    pub(crate) baseline: Option<PathBuf>,
    pub(crate) write_baseline: Option<PathBuf>,
}

/// The result of reading and judging.
pub struct Run {
    /// By file and position.
    pub diagnostics: Vec<Diagnostic>,
    /// Why some source could not be read.
    pub failures: Vec<String>,
    /// A warning for each baseline entry that no longer applies.
    pub stale: Vec<String>,
    /// What follows the word `Checked`, unless nothing could be read.
    pub summary: Option<String>,
    /// Whether it was against more than one LLVM.
    pub several_llvms: bool,
    /// How many calls could not be judged.
    pub unchecked_calls: usize,
    /// What another run would cover.
    pub hints: Vec<String>,
    /// For `--reach`.
    pub reach: Vec<Reach>,
}

impl Run {
    pub(crate) fn check(
        options: &Options,
        levels: &Levels,
        handling: &Handling,
        session: &Arc<Session>,
    ) -> Result<Self> {
        let given = handling.baseline.as_deref().filter(|_| handling.write_baseline.is_none());
        let mut baseline = given.map(Baseline::read).transpose()?;
        let fixes_a_build = handling.fix.is_asked && options.compile.is_asked;
        ensure!(
            !fixes_a_build,
            "`--fix` edits declarations, which only a check without `--build` reads"
        );
        let mut judged = Judged::new(options, levels, session)?;
        if handling.fix.is_asked && fixing::fix(&judged, options, levels, &handling.fix, session)? {
            judged = Judged::new(options, levels, session)?;
        }
        let Judged { mut scan, mut diagnostics, skipped } = judged;
        pointees(&scan).iter().for_each(|warning| session.events.warning(warning));
        let coverage = Coverage::new(&scan, levels, &skipped);
        if let Some(path) = &handling.write_baseline {
            baseline = Some(Baseline::write(path, &diagnostics, &coverage)?);
            session.events.status("Wrote", &paths::shown(path));
        }
        let hints = hints(&scan, &diagnostics, options);
        let applied = baseline.map(|it| it.apply(&mut diagnostics, &coverage));
        let count =
            |level| diagnostics.iter().filter(|it| it.content.level() == Some(level)).count();
        let mut counts =
            vec![counted(count(Level::Deny), "error"), counted(count(Level::Warn), "warning")];
        counts.extend(applied.as_ref().map(|it| format!("{} in the baseline", it.accepted)));
        counts.extend(
            options
                .skips_generated
                .then(|| format!("{} skipped in generated files", skipped.len())),
        );
        let stale = applied.unwrap_or_default().stale;
        let calls = Calls::of(&scan);
        let reach = scan.built.as_mut().map(|it| std::mem::take(&mut it.reach)).unwrap_or_default();
        Ok(Self { stale, hints, reach, ..Self::new(scan, diagnostics, &counts, Some(calls)) })
    }

    /// For a command that lists something else: its diagnostics are only about unread source.
    pub(crate) fn of_listing(scan: Scan, counts: &[String]) -> Self {
        let notices = collect::unread(&scan);
        Self::new(scan, notices, counts, None)
    }

    fn new(
        mut scan: Scan,
        diagnostics: Vec<Diagnostic>,
        counts: &[String],
        calls: Option<Calls>,
    ) -> Self {
        let (summary, several_llvms) = (totals(&scan, counts, calls), scan.checkers.len() > 1);
        let failures = std::mem::take(&mut scan.failures);
        scan.finish();
        let unchecked_calls = calls.unwrap_or_default().unchecked;
        let (stale, hints, reach) = Default::default();
        Self { diagnostics, failures, stale, hints, reach, summary, several_llvms, unchecked_calls }
    }

    /// Whether a finding is at the level `deny`.
    pub fn is_denied(&self) -> bool {
        self.diagnostics.iter().any(|it| it.content.level() == Some(Level::Deny))
    }

    /// The diagnostics, with each fault of a macro only once.
    pub fn folded(&self) -> Vec<Folded<'_>> {
        folding::folded(&self.diagnostics)
    }

    /// The findings by their causes, largest first.
    pub fn causes(&self) -> Vec<CauseRow> {
        causes::rows(&self.diagnostics)
    }
}

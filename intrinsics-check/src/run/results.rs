//! The steps of `check`, and what comes of them.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, ensure};
use intrinsics_core::Level;
use intrinsics_core::prose::counted;

use super::causes::{self, CauseRow};
use super::folding::{self, Folded};
use super::hints::{hints, unchecked_pointees};
use super::judged::Judged;
use super::summary::{CallCounts, summary_line};
use super::{collect, fixing};
use crate::baseline::{Baseline, Coverage};
use crate::build::{Built, Reach};
use crate::diagnostic::Diagnostic;
use crate::levels::Levels;
use crate::options::{FixOptions, Options};
use crate::paths;
use crate::scan::Scan;
use crate::session::Session;

/// What becomes of the findings.
#[derive(Clone, Debug, Default)]
pub(crate) struct FindingActions {
    pub(crate) fix: FixOptions,
    pub(crate) baseline: Option<PathBuf>,
    pub(crate) write_baseline: Option<PathBuf>,
}

/// The result of reading and judging.
pub struct RunResults {
    /// The findings and notes, by file and position.
    pub diagnostics: Vec<Diagnostic>,
    /// Why some source could not be read.
    pub failures: Vec<String>,
    /// A warning for each baseline entry that no longer applies.
    pub stale: Vec<String>,
    /// What follows the word `Checked`, unless nothing could be read.
    pub summary: Option<String>,
    /// For each program of a build, a line that says which processors it runs on.
    pub support: Vec<String>,
    /// Whether the run was against more than one LLVM.
    pub several_llvms: bool,
    /// How many calls could not be judged.
    pub unchecked_calls: usize,
    /// What another run would cover.
    pub hints: Vec<String>,
    /// What each package reaches, if `--reach` asked for it.
    pub reach: Vec<Reach>,
}

impl RunResults {
    pub(crate) fn check(
        options: &Options,
        levels: &Levels,
        actions: &FindingActions,
        session: &Arc<Session>,
    ) -> Result<Self> {
        let mut baseline = match (&actions.baseline, &actions.write_baseline) {
            (Some(path), None) => Some(Baseline::read(path)?),
            _ => None,
        };
        ensure!(
            !(actions.fix.is_asked && options.compile.is_asked),
            "`--fix` edits declarations, which only a check without `--build` reads"
        );
        let mut judged = Judged::new(options, levels, session)?;
        if actions.fix.is_asked {
            let has_edited = fixing::fix(&judged, options, levels, &actions.fix, session)?;
            if has_edited {
                judged = Judged::new(options, levels, session)?;
            }
        }
        let Judged { scan, mut diagnostics, skipped } = judged;
        if let Some(warning) = unchecked_pointees(&scan) {
            session.events.warning(&warning);
        }
        let hints = hints(&scan, &diagnostics, options);

        let coverage = Coverage::new(&scan, levels, &skipped);
        if let Some(path) = &actions.write_baseline {
            baseline = Some(Baseline::write(path, &diagnostics, &coverage)?);
            session.events.status("Wrote", &paths::shown(path));
        }
        let applied = baseline.map(|baseline| baseline.apply(&mut diagnostics, &coverage));

        let count =
            |level| diagnostics.iter().filter(|it| it.content.level() == Some(level)).count();
        let mut counts =
            vec![counted(count(Level::Deny), "error"), counted(count(Level::Warn), "warning")];
        if let Some(applied) = &applied {
            counts.push(format!("{} in the baseline", applied.accepted));
        }
        if options.skips_generated {
            counts.push(format!("{} skipped in generated files", skipped.len()));
        }
        let calls = CallCounts::of(&scan);
        let summary = summary_line(&scan, counts, Some(calls));
        Ok(Self {
            stale: applied.map(|applied| applied.stale).unwrap_or_default(),
            unchecked_calls: calls.unchecked,
            hints,
            ..Self::new(scan, diagnostics, summary)
        })
    }

    /// The results of a command that lists something else, with the `counts` of what it lists. Its
    /// diagnostics are only about unread source.
    pub(crate) fn of_listing(scan: Scan, counts: Vec<String>) -> Self {
        let (diagnostics, summary) = (collect::unread(&scan), summary_line(&scan, counts, None));
        Self::new(scan, diagnostics, summary)
    }

    fn new(mut scan: Scan, diagnostics: Vec<Diagnostic>, summary: Option<String>) -> Self {
        let Built { reach, support, .. } = scan.built.take().unwrap_or_default();
        let results = Self {
            diagnostics,
            failures: std::mem::take(&mut scan.failures),
            stale: Vec::new(),
            summary,
            several_llvms: scan.checkers.len() > 1,
            unchecked_calls: 0,
            hints: Vec::new(),
            reach,
            support,
        };
        scan.finish();
        results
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

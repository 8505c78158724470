//! What a check gives to the users of the library.

mod finding;

use std::fmt;
use std::path::MAIN_SEPARATOR;

use intrinsics_core::Level;
use intrinsics_core::prose::Visible;

pub use self::finding::{Edit, Finding, Fix};
use crate::build::Reach;
use crate::paths::with_slashes;
use crate::run::{HumanFormat, RunResults};
use crate::session::Session;

/// What a [`Check`](crate::Check) found.
///
/// It prints every finding as the command does, but without colours and with paths relative to the
/// one that was checked, so that it suits a snapshot test.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[must_use]
pub struct Report {
    findings: Vec<Finding>,
    failures: Vec<String>,
    warnings: Vec<String>,
    summary: String,
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Vec::is_empty"))]
    processors: Vec<String>,
    unchecked_calls: usize,
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Vec::is_empty"))]
    reach: Vec<Reach>,
    /// The findings and the notes, in order.
    #[cfg_attr(feature = "serde", serde(skip))]
    rendered: Vec<String>,
}

impl Report {
    pub(crate) fn new(run: RunResults, session: &Session) -> Self {
        let human = HumanFormat::for_snapshot(session.folder.clone(), run.several_llvms);
        // Messages about unread files name them by their whole paths.
        let prefix = format!("{}{MAIN_SEPARATOR}", session.folder.visible());
        let relative = |text: &String| {
            if text.contains(&prefix) {
                with_slashes(text.replace(&prefix, ""))
            } else {
                text.clone()
            }
        };
        let (mut findings, mut rendered) = (Vec::new(), Vec::new());
        for mut diagnostic in run.diagnostics {
            diagnostic.content.message = relative(&diagnostic.content.message);
            let text = human.long(&diagnostic);
            findings.extend(Finding::new(&diagnostic, &text, &human));
            rendered.push(text);
        }
        Self {
            findings,
            failures: run.failures.iter().map(relative).collect(),
            warnings: session.events.warnings().iter().chain(&run.stale).map(relative).collect(),
            summary: format!("Checked {}", run.summary.as_deref().unwrap_or("nothing")),
            unchecked_calls: run.unchecked_calls,
            reach: run.reach,
            processors: run.support,
            rendered,
        }
    }

    /// The findings, by file and position. Those that are allowed or in the baseline are left out.
    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }

    /// Whether the command would fail: a finding is denied, or some source could not be read.
    pub fn has_errors(&self) -> bool {
        !self.failures.is_empty() || self.findings.iter().any(|it| it.level() == Level::Deny)
    }

    /// Why some source could not be read. The rest was still checked.
    pub fn failures(&self) -> &[String] {
        &self.failures
    }

    /// Warnings about the run itself, such as that a baseline entry no longer applies.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// How many calls could not be judged, whatever the level of `unchecked_call`. With none, and
    /// with no finding, the calls compile.
    pub fn unchecked_calls(&self) -> usize {
        self.unchecked_calls
    }

    /// What each package reaches, if [`Check::reach`](crate::Check::reach) asked for it.
    pub fn reach(&self) -> &[Reach] {
        &self.reach
    }

    /// For each program of a [`Check::build`](crate::Check::build), one line that says which processors
    /// it runs on, and how sure that is.
    pub fn processors(&self) -> &[String] {
        &self.processors
    }

    /// One line that counts what was checked and what was found.
    pub fn summary(&self) -> &str {
        &self.summary
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.rendered.iter().try_for_each(|text| write!(f, "{text}\n\n"))?;
        self.reach.iter().try_for_each(|reach| write!(f, "{reach}\n\n"))?;
        self.warnings.iter().try_for_each(|text| writeln!(f, "warning: {text}"))?;
        self.failures.iter().try_for_each(|text| writeln!(f, "error: {text}"))?;
        self.processors.iter().try_for_each(|line| writeln!(f, "{line}"))?;
        f.write_str(&self.summary)
    }
}

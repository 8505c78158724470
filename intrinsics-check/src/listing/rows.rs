//! Every declaration with its verdict.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use intrinsics_core::{Signature, Target};
use serde::Serialize;

use crate::check::Check;
use crate::paths;
use crate::run::RunResults;
use crate::scan::{Outcome, Scan};

/// A declaration with one of its verdicts.
///
/// The fields are in the order in which rows are sorted.
#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct DeclarationRow {
    /// The file of its link name.
    pub file: String,
    /// The line in that file, from 1.
    pub line: usize,
    /// Its link name, if that is known.
    pub link_name: Option<String>,
    /// The major that gives the verdict.
    pub llvm: u32,
    /// `ok`, `bypass`, or the name of a lint.
    pub verdict: &'static str,
    /// Its signature as rustc lowers it, if that is known.
    pub declared: Option<String>,
    /// The signature that LLVM expects, if that is known.
    pub expected: Option<String>,
}

/// A row of a listing, with the triples of the targets where it holds.
#[derive(Serialize)]
pub struct OnTargets<T> {
    /// The row.
    #[serde(flatten)]
    pub row: T,
    /// The triples, sorted.
    pub targets: Vec<String>,
}

impl<T> OnTargets<T> {
    pub(super) fn new(row: T, targets: BTreeSet<&str>) -> Self {
        Self { row, targets: targets.into_iter().map(str::to_owned).collect() }
    }
}

impl Check {
    /// Does the work of `cargo intrinsics list`. This serves the command, and may change in any release.
    pub fn list(&self) -> Result<(Vec<OnTargets<DeclarationRow>>, RunResults)> {
        self.in_session(|session| {
            let scan = Scan::of_rust(&self.options, session)?;
            // A file that several crates share is listed once.
            let mut rows = BTreeMap::<_, BTreeSet<_>>::new();
            for (_, declaration, outcome) in scan.outcomes() {
                let origin = declaration.call_site().unwrap_or(declaration.span()).range().start;
                let targets = rows
                    .entry((DeclarationRow::new(outcome), origin, declaration.name()))
                    .or_default();
                targets.extend(outcome.targets.iter().map(Target::triple));
            }
            let rows =
                rows.into_iter().map(|((row, ..), targets)| OnTargets::new(row, targets)).collect();
            Ok((rows, RunResults::of_listing(scan, Vec::new())))
        })
    }
}

impl DeclarationRow {
    fn new(outcome: &Outcome) -> Self {
        let link_name = &outcome.variant.link_name;
        let report = outcome.report.as_ref().ok();
        Self {
            file: paths::shown(link_name.span.file().path()),
            line: link_name.span.line_column().0,
            link_name: link_name.value.as_deref().ok().map(str::to_owned),
            llvm: outcome.llvm,
            verdict: outcome.verdict(),
            declared: report.and_then(|it| it.declared.as_ref()).map(Signature::to_string),
            expected: report.and_then(|it| it.expected.as_ref()).map(Signature::to_string),
        }
    }
}

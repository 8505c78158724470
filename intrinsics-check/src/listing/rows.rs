//! Every declaration with its verdict.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use intrinsics_core::{Report, Signature, Target};
use serde::Serialize;

use crate::check::Check;
use crate::paths;
use crate::report::Run;
use crate::scan::{Outcome, Scan};

/// The fields are in the order in which rows are sorted.
#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Row {
    pub file: String,
    pub line: usize,
    pub link_name: Option<String>,
    pub llvm: u32,
    pub verdict: &'static str,
    pub declared: Option<String>,
    pub expected: Option<String>,
}

/// A row of a listing, with the triples of the targets where it holds.
#[derive(Serialize)]
pub struct OnTargets<T> {
    #[serde(flatten)]
    pub row: T,
    pub targets: Vec<String>,
}

impl<T> OnTargets<T> {
    pub(super) fn new(row: T, targets: BTreeSet<&str>) -> Self {
        Self { row, targets: targets.into_iter().map(str::to_owned).collect() }
    }
}

pub fn list(check: &Check) -> Result<(Vec<OnTargets<Row>>, Run)> {
    check.in_session(|session| {
        let scan = Scan::of_rust(&check.options, session)?;
        // A file that several crates share is listed once.
        let mut rows = BTreeMap::<_, BTreeSet<_>>::new();
        for (_, declaration, outcome) in scan.outcomes() {
            let origin = declaration.call_site().unwrap_or(declaration.span()).range().start;
            let targets = rows.entry((Row::new(outcome), origin, declaration.name())).or_default();
            targets.extend(outcome.targets.iter().map(Target::triple));
        }
        let rows =
            rows.into_iter().map(|((row, ..), targets)| OnTargets::new(row, targets)).collect();
        Ok((rows, Run::of_listing(scan, &[])))
    })
}

impl Row {
    fn new(outcome: &Outcome) -> Self {
        let link_name = &outcome.variant.link_name;
        let signature = |which: fn(&Report) -> &Option<Signature>| {
            which(outcome.report.as_ref().ok()?).as_ref().map(Signature::to_string)
        };
        Self {
            file: paths::shown(link_name.span.file().path()),
            line: link_name.span.line_column().0,
            link_name: link_name.value.as_deref().ok().map(str::to_owned),
            llvm: outcome.llvm,
            verdict: outcome.verdict(),
            declared: signature(|report| &report.declared),
            expected: signature(|report| &report.expected),
        }
    }
}

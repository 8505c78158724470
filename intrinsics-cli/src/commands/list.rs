//! `cargo intrinsics list`

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use intrinsics_core::{Report, Signature, Target};
use serde::Serialize;

use super::{Status, summary};
use crate::args::ScanArgs;
use crate::report::{Listing, paths};
use crate::scan::{Outcome, Scan};

/// Print every declaration with its verdict
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  cargo intrinsics list
  cargo intrinsics list --target x86_64-unknown-linux-gnu --message-format json")]
pub(crate) struct List {
    #[command(flatten)]
    scan: ScanArgs,
    #[command(flatten)]
    listing: Listing,
}

/// The fields are in the order in which rows are sorted.
#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize)]
struct Row<'a> {
    file: String,
    line: usize,
    link_name: Option<&'a str>,
    llvm: u32,
    verdict: &'static str,
    declared: Option<String>,
    expected: Option<String>,
}

#[derive(Serialize)]
struct Line<'a> {
    #[serde(flatten)]
    row: Row<'a>,
    targets: BTreeSet<&'a str>,
}

impl List {
    pub(super) fn run(&self) -> Result<Status> {
        let scan = Scan::of_rust(&self.scan)?;
        // A file that several crates share is listed once.
        let mut rows = BTreeMap::<_, BTreeSet<_>>::new();
        for (_, declaration, outcome) in scan.outcomes() {
            let origin = declaration.call_site().unwrap_or(declaration.span()).range().start;
            let targets = rows.entry((Row::new(outcome), origin, declaration.name())).or_default();
            targets.extend(outcome.targets.iter().map(Target::triple));
        }
        let lines = rows.into_iter().map(|((row, ..), targets)| Line { row, targets });
        self.listing.print(lines, |line, is_short| line.text(is_short, scan.llvms.len() > 1))?;
        summary::conclude_listing(&scan, &[])
    }
}

impl<'a> Row<'a> {
    fn new(outcome: &'a Outcome) -> Self {
        let link_name = &outcome.variant.link_name;
        let signature = |which: fn(&Report) -> &Option<Signature>| {
            which(outcome.report.as_ref().ok()?).as_ref().map(Signature::to_string)
        };
        Self {
            file: paths::shown(link_name.span.file().path()),
            line: link_name.span.line_column().0,
            link_name: link_name.value.as_deref().ok(),
            llvm: outcome.llvm,
            verdict: outcome.verdict(),
            declared: signature(|report| &report.declared),
            expected: signature(|report| &report.expected),
        }
    }
}

impl Line<'_> {
    fn text(&self, is_short: bool, several_llvms: bool) -> String {
        let Row { file, line, link_name, llvm, verdict, declared, .. } = &self.row;
        let mut text =
            format!("{file}:{line}: {verdict} {}", link_name.unwrap_or("?").escape_debug());
        if !is_short {
            text.extend(declared.iter().map(|declared| format!(" as `{declared}`")));
            text += &match self.targets.first() {
                Some(only) if self.targets.len() == 1 => format!(" on {only}"),
                _ => format!(" on {} targets", self.targets.len()),
            };
        }
        text.extend(several_llvms.then(|| format!(" (LLVM {llvm})")));
        text
    }
}

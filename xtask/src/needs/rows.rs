//! The rows that probing gives, and their way into the tables.

use std::collections::BTreeSet;

use anyhow::Result;

use crate::timeline::{Fact, Timeline};

/// The new rows of one back end.
#[derive(Default)]
pub(super) struct NewRows {
    pub(super) needs: BTreeSet<Fact>,
    pub(super) immediates: BTreeSet<Fact>,
}

/// Replaces the rows whose names start with each prefix.
pub(super) fn store<const N: usize>(
    major: u32,
    sheets: [(&str, &str, BTreeSet<Fact>); N],
) -> Result<()> {
    let mut timeline = Timeline::read()?;
    for (sheet, prefix, mut facts) in sheets {
        let stored = timeline.facts(sheet, |other| other == major);
        facts.extend(stored.into_iter().filter(|(name, _)| !name.starts_with(prefix)));
        timeline.replace(sheet, major, facts)?;
    }
    timeline.write()
}

/// A row's value: its clauses, then any remark.
pub(super) fn row(clauses: impl IntoIterator<Item = String>, remark: Option<&str>) -> String {
    let words: Vec<_> = clauses.into_iter().chain(remark.map(|it| format!("({it})"))).collect();
    if words.is_empty() { "-".to_owned() } else { words.join(" ") }
}

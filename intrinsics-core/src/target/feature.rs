//! The embedded table of rustc's target features.

use std::sync::LazyLock;

use crate::RustcVersion;

/// Each row holds an architecture, a name, its stability, what it implies, and LLVM's names.
const TABLE: &str = include_str!("../../features.tsv");

/// A name that `#[target_feature]` takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Feature {
    /// In rustc's spelling.
    pub name: &'static str,
    is_stable: bool,
    implied: &'static str,
    llvm: &'static str,
}

impl Feature {
    /// Every feature of an architecture.
    pub fn all(arch: &str) -> impl Iterator<Item = Self> {
        TABLE
            .lines()
            .filter(move |row| row.split('\t').next() == Some(arch))
            .filter_map(Self::parse)
    }

    /// The feature of this name.
    pub fn named(arch: &str, name: &str) -> Option<Self> {
        static ROWS: LazyLock<Vec<&str>> = LazyLock::new(|| TABLE.lines().collect());
        let start = [arch, "\t", name, "\t"].concat();
        Self::parse(ROWS.iter().find(|row| row.starts_with(&start))?)
    }

    fn parse(row: &'static str) -> Option<Self> {
        let mut cells = row.split('\t').skip(1);
        let (name, is_stable) = (cells.next()?, cells.next()? == "stable");
        Some(Self { name, is_stable, implied: cells.next()?, llvm: cells.next()? })
    }

    /// Whether `rustc` is known to take it without a feature gate.
    pub fn is_stable_in(self, rustc: RustcVersion) -> bool {
        let generator = TABLE.split(' ').nth(6).and_then(|version| version.parse().ok());
        self.is_stable && generator.is_some_and(|generator| rustc >= generator)
    }

    /// The other features that it turns on, directly or not.
    pub fn implied(self) -> impl Iterator<Item = &'static str> {
        self.implied.split_terminator(',')
    }

    /// What rustc passes to LLVM for it and for those that it implies.
    pub fn in_llvm(self) -> impl Iterator<Item = &'static str> {
        self.llvm.split_terminator(',')
    }
}

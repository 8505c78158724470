//! The embedded table of rustc's target features.

use std::collections::BTreeMap;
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
    pub fn all(arch: &str) -> impl Iterator<Item = Self> + use<> {
        Self::of(arch).iter().copied()
    }

    /// The feature of this name.
    pub fn named(arch: &str, name: &str) -> Option<Self> {
        let features = Self::of(arch);
        features.binary_search_by_key(&name, |it| it.name).ok().map(|index| features[index])
    }

    /// Sorted by name.
    fn of(arch: &str) -> &'static [Self] {
        static BY_ARCH: LazyLock<BTreeMap<&str, Vec<Feature>>> = LazyLock::new(|| {
            let mut by_arch = BTreeMap::<_, Vec<_>>::new();
            for (arch, row) in TABLE.lines().filter_map(|row| row.split_once('\t')) {
                by_arch.entry(arch).or_default().extend(Feature::parse(row));
            }
            by_arch.values_mut().for_each(|features| features.sort_by_key(|it| it.name));
            by_arch
        });
        BY_ARCH.get(arch).map_or(&[], Vec::as_slice)
    }

    fn parse(row: &'static str) -> Option<Self> {
        let mut cells = row.split('\t');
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

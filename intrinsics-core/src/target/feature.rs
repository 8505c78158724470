//! The embedded table of rustc's target features.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use crate::RustcVersion;

/// Each row holds an architecture, a name, the first rustc known to have it stable, what it
/// implies, and LLVM's names.
const TABLE: &str = include_str!("../../features.tsv");

/// A name that `#[target_feature]` takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Feature {
    /// In rustc's spelling.
    pub name: &'static str,
    stable_since: Option<RustcVersion>,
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
        let (name, stable_since) = (cells.next()?, cells.next()?.parse().ok());
        Some(Self { name, stable_since, implied: cells.next()?, llvm: cells.next()? })
    }

    /// Whether `rustc` is known to take it without a feature gate.
    pub fn is_stable_in(self, rustc: RustcVersion) -> bool {
        self.stable_since.is_some_and(|first| rustc >= first)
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

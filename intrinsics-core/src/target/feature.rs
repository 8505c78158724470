//! rustc's target features: an embedded table, and what a newer rustc has added to it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{LazyLock, PoisonError, RwLock};

use crate::RustcVersion;

/// Each row holds an architecture, a name, the first rustc known to have it stable, what it
/// implies, and LLVM's names.
const TABLE: &str = include_str!("../../features.tsv");

/// A newer rustc's answers, by architecture and name. `None` if it has no such feature either.
static LEARNT: RwLock<Vec<(String, String, Option<Feature>)>> = RwLock::new(Vec::new());

/// The rustc that the table was generated from, which its first line names.
pub(crate) fn table_release() -> RustcVersion {
    let mut words = TABLE.lines().take(1).flat_map(|heading| heading.split(' '));
    words.find_map(|word| word.parse().ok()).expect("xtask writes the release")
}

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
    /// Every feature that the table has for an architecture.
    pub fn all(arch: &str) -> impl Iterator<Item = Self> + use<> {
        Self::of(arch).iter().copied()
    }

    /// The feature of this name.
    pub fn named(arch: &str, name: &str) -> Option<Self> {
        Self::learnt(arch, name).flatten().or_else(|| Self::listed(arch, name))
    }

    fn listed(arch: &str, name: &str) -> Option<Self> {
        let features = Self::of(arch);
        features.binary_search_by_key(&name, |it| it.name).ok().map(|index| features[index])
    }

    fn learnt(arch: &str, name: &str) -> Option<Option<Self>> {
        let learnt = LEARNT.read().unwrap_or_else(PoisonError::into_inner);
        learnt.iter().find(|it| it.0 == arch && it.1 == name).map(|it| it.2)
    }

    /// Keeps the answer of `ask` for the rest of the process, unless there is one already.
    pub(crate) fn learn(arch: &str, name: &str, ask: impl FnOnce() -> Option<Self>) {
        if Self::learnt(arch, name).is_none() {
            let answer = (arch.to_owned(), name.to_owned(), ask());
            LEARNT.write().unwrap_or_else(PoisonError::into_inner).push(answer);
        }
    }

    /// rustc does not print LLVM's names, so a feature that the table lacks is taken to have its own.
    pub(crate) fn new(
        arch: &str,
        name: &str,
        stable_since: Option<RustcVersion>,
        implied: &BTreeSet<String>,
    ) -> Self {
        let implied = || implied.iter().map(String::as_str);
        let mut llvm = BTreeSet::new();
        for name in implied().chain([name]) {
            match Self::listed(arch, name) {
                Some(listed) => listed.in_llvm().for_each(|it| _ = llvm.insert(it)),
                None => _ = llvm.insert(name),
            }
        }
        let [name, implied, llvm] = [vec![name], implied().collect(), Vec::from_iter(llvm)]
            .map(|names| &*names.join(",").leak());
        Self { name, stable_since, implied, llvm }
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
        // The table has none where LLVM refuses the feature by itself, as it does `msa` without `fp64`.
        if self.llvm.is_empty() { self.name } else { self.llvm }.split_terminator(',')
    }
}

//! What could be added to a function's features, for a trial to find out what a call lacks.

use super::EnabledFeatures;
use super::missing::gpus_by_age;
use super::names::numbered;
use crate::target::feature::Feature;

/// Features that are off, in LLVM's spelling. Each list has a feature before those that imply it.
#[derive(Default)]
pub(crate) struct Additions {
    /// The features that rustc has a name for.
    pub(crate) of_rustc: Vec<&'static str>,
    pub(crate) others: Vec<&'static str>,
    /// rustc's features that choose a mode, such as Hexagon's length of vector.
    pub(crate) modes: Vec<&'static str>,
}

impl EnabledFeatures {
    /// The features that are off and could be turned on. One that changes several modes is left out.
    pub(crate) fn additions(&self) -> Additions {
        let (names, mut additions) = (&self.names, Additions::default());
        let of_rustc = Vec::from_iter(Feature::all(&names.arch).flat_map(Feature::in_llvm));
        let mut all = names.back_end.map_or(of_rustc.clone(), |it| it.features().collect());
        all.retain(|name| !self.enabled.contains(name));
        all.sort_by_cached_key(|name| (self.implied_count(name), *name));
        all.dedup();
        let is_new_mode = |name| names.is_mode(name) && !self.enabled.contains(name);
        for name in all {
            let new_modes = names.closure(name).filter(|it| is_new_mode(it)).count();
            match (new_modes, of_rustc.contains(&name)) {
                (0, true) => additions.of_rustc.push(name),
                (0, false) => additions.others.push(name),
                (1, true) if is_new_mode(name) => additions.modes.push(name),
                _ => {}
            }
        }
        additions
    }

    fn implied_count(&self, llvm_name: &'static str) -> usize {
        let in_rustc = self.names.in_rustc(llvm_name).and_then(|it| self.names.turned_on(it));
        in_rustc.map_or_else(|| self.names.closure(llvm_name).count(), |it| it.len())
    }

    /// Whether one of LLVM's features is or turns on another.
    pub(crate) fn implies(&self, feature: &str, other: &str) -> bool {
        feature == other || self.names.closure(feature).any(|it| it == other)
    }

    /// What LLVM is told once the user enables these features, which are in either spelling.
    pub(crate) fn settings_for(&self, features: &[impl AsRef<str>]) -> String {
        let spelled = features.iter().map(|it| self.names.spelled(it.as_ref()));
        spelled.map(|name| self.names.setting(name, true)).collect()
    }

    /// The processors of a GPU's back end, oldest first.
    pub(crate) fn gpus(&self) -> Vec<&'static str> {
        let cpus = self.names.back_end.into_iter().flat_map(|it| it.cpus());
        gpus_by_age(cpus.filter(|cpu| self.takes_gpu(cpu)))
    }

    /// The versions of PTX above the one in force, in ascending order.
    pub(crate) fn later_ptx(&self) -> Vec<u32> {
        let version = |name| numbered(name).filter(|it| it.0 == "ptx").map(|it| it.1);
        let current = self.enabled.iter().copied().filter_map(version).max();
        let all = self.names.back_end.into_iter().flat_map(|it| it.features()).filter_map(version);
        let mut later = Vec::from_iter(all.filter(|it| Some(*it) > current));
        later.sort_unstable();
        later
    }
}

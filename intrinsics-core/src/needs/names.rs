//! Between rustc's and LLVM's names for an architecture's features.

use intrinsics_db::BackEnd;

use crate::arch::{family, is_gpu};
use crate::target::feature::Feature;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct FeatureNames {
    pub(super) arch: String,
    pub(super) back_end: Option<BackEnd>,
}

impl FeatureNames {
    pub(super) fn of(arch: &str) -> Self {
        Self { arch: arch.to_owned(), back_end: family(arch).and_then(BackEnd::of) }
    }

    pub(super) fn is_gpu(&self) -> bool {
        is_gpu(&self.arch)
    }

    pub(super) fn is_nvptx(&self) -> bool {
        self.arch == "nvptx64"
    }

    /// LLVM's feature of this name and those that it implies, or nothing if there is none.
    pub(super) fn closure(&self, llvm_name: &str) -> impl Iterator<Item = &'static str> + use<> {
        self.back_end.and_then(|it| it.feature(llvm_name)).into_iter().flatten()
    }

    /// All of LLVM's features that a name in either spelling turns on, if it is known.
    pub(super) fn turned_on(&self, name: &str) -> Option<Vec<&'static str>> {
        let Some(feature) = Feature::named(&self.arch, name) else {
            return Some(self.back_end?.feature(name)?.collect());
        };
        // The chain keeps a name that the back end's table lacks.
        Some(feature.in_llvm().flat_map(|it| self.closure(it).chain([it])).collect())
    }

    /// LLVM's names for just this feature, without those that it implies.
    pub(super) fn own_in_llvm<'a>(&self, name: &'a str) -> Vec<&'a str> {
        let Some(feature) = Feature::named(&self.arch, name) else { return vec![name] };
        if feature.in_llvm().any(|it| it == name) {
            return vec![name];
        }
        // `in_llvm` also has the names of the implied features.
        let implied = feature.implied().filter_map(|it| Feature::named(&self.arch, it));
        let inherited: Vec<_> = implied.flat_map(Feature::in_llvm).collect();
        let own: Vec<_> = feature.in_llvm().filter(|it| !inherited.contains(it)).collect();
        // Where two features imply each other, neither has a name of its own left.
        if own.is_empty() { feature.in_llvm().collect() } else { own }
    }

    /// What LLVM is told to turn a feature on or off, with a comma after each name.
    pub(super) fn setting(&self, name: &str, is_on: bool) -> String {
        // rustc's `crt-static` is about linking, and never reaches LLVM.
        if name == "crt-static" {
            return String::new();
        }
        // Turning a feature on also turns on what it implies. Turning it off leaves that alone.
        let names = match Feature::named(&self.arch, name) {
            Some(feature) if is_on => feature.in_llvm().collect(),
            _ => self.own_in_llvm(name),
        };
        let sign = if is_on { '+' } else { '-' };
        names.iter().map(|name| format!("{sign}{name},")).collect()
    }

    /// rustc's feature that turns on one of LLVM's: the one with the same name, or else the narrowest.
    pub(super) fn in_rustc(&self, llvm_name: &str) -> Option<&'static str> {
        let turns_it_on = |feature: &Feature| feature.in_llvm().any(|name| name == llvm_name);
        let candidates = Feature::all(&self.arch).filter(turns_it_on);
        Some(candidates.min_by_key(|it| (it.name != llvm_name, it.in_llvm().count()))?.name)
    }

    /// rustc's name for a feature, or else the given one.
    pub(super) fn spelled<'a>(&self, name: &'a str) -> &'a str {
        self.in_rustc(name).unwrap_or(name)
    }

    /// Whether a feature adds no instructions, but chooses how code is made, as `soft-float` does.
    pub(super) fn is_mode(&self, llvm_name: &str) -> bool {
        self.back_end.is_some_and(|it| it.is_mode(llvm_name))
    }

    /// The names that none of the others turns on, sorted.
    pub(super) fn fewest(&self, mut names: Vec<&str>) -> Vec<String> {
        names.sort_unstable();
        names.dedup();
        for index in (0..names.len()).rev() {
            let name = names.remove(index);
            let rest: Vec<_> = names.iter().filter_map(|it| self.turned_on(it)).flatten().collect();
            if !self.own_in_llvm(name).iter().all(|it| rest.contains(it)) {
                names.insert(index, name);
            }
        }
        names.into_iter().map(str::to_owned).collect()
    }
}

/// The stem and the number of a name such as `sm_90a`.
pub(super) fn numbered(name: &str) -> Option<(&str, u32)> {
    let (stem, rest) = name.split_at(name.find(|it: char| it.is_ascii_digit())?);
    Some((stem, rest.trim_end_matches(|it: char| !it.is_ascii_digit()).parse().ok()?))
}

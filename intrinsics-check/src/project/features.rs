//! What is known about a crate's cargo features.

use std::collections::BTreeSet;

use intrinsics_source::Cfg;

use super::cargo::TreeEdges;
use super::package::Package;
use super::resolver::CargoResolver;
use crate::options::Selection;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct CargoFeatures {
    /// The features that are certainly on.
    pub(crate) enabled: BTreeSet<String>,
    /// The features that may be on or off. `None` stands for all that are not `enabled`.
    pub(crate) open: Option<BTreeSet<String>>,
    /// What the enabled features turn on in dependencies: a dependency's key, and its feature.
    forwarded: BTreeSet<(String, String)>,
}

/// What is assumed of the features that nothing is known to turn on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum OtherFeatures {
    Off,
    /// They may be on or off.
    Open,
}

impl OtherFeatures {
    /// The value of [`CargoFeatures::open`].
    fn open(self) -> Option<BTreeSet<String>> {
        (self == Self::Off).then(BTreeSet::new)
    }
}

impl CargoFeatures {
    /// For a lone file, where no manifest says what a feature implies.
    pub(super) fn literal(
        enabled: impl IntoIterator<Item = String>,
        others: OtherFeatures,
    ) -> Self {
        Self { enabled: enabled.into_iter().collect(), open: others.open(), ..Self::default() }
    }

    /// The requested features, or `dependency/feature`s, and all that they imply.
    pub(super) fn closure<'a>(
        package: &'a Package,
        requested: impl IntoIterator<Item = &'a str>,
        others: OtherFeatures,
    ) -> Self {
        let mut features = Self::default();
        let mut pending = Vec::from_iter(requested);
        while let Some(item) = pending.pop() {
            if let Some((key, feature)) = item.split_once('/') {
                // The weak form `key?/feature` matches no key, so it activates nothing.
                if package.dependencies.iter().any(|entry| entry.optional && entry.key() == key) {
                    pending.push(key);
                }
                features.forwarded.insert((key.trim_end_matches('?').into(), feature.into()));
            } else if let Some(implied) = package.features.get(item)
                && features.enabled.insert(item.to_owned())
            {
                pending.extend(implied.iter().map(String::as_str));
            }
        }
        Self { open: others.open(), ..features }
    }

    /// The features of a selected package, from the flags and from the other selected packages.
    pub(super) fn selected(
        package: &Package,
        selection: &Selection,
        resolver: &CargoResolver,
    ) -> Self {
        let mut requested =
            Vec::from_iter(selection.listed_features().filter_map(|it| package.request(it)));
        if selection.all_features {
            requested.extend(package.features.keys().map(String::as_str));
        }
        let exact = selection.all_features || selection.no_default_features;
        let others = if exact { OtherFeatures::Off } else { OtherFeatures::Open };
        let own = Self::closure(package, requested, others);
        // Another package can turn this one's features on only through a path dependency.
        let has_paths =
            resolver.selected.iter().flat_map(|it| &it.dependencies).any(|it| it.path.is_some());
        if !exact || !has_paths || own.enabled.len() == package.features.len() {
            return own;
        }
        let unified = own.with(package, &resolver.least_features(package, TreeEdges::WithHost));
        Self {
            open: resolver.most_features(package).map(|most| &most - &unified.enabled),
            ..unified
        }
    }

    /// These features, with `more` and all that they imply turned on.
    pub(super) fn with<'a>(
        &self,
        package: &'a Package,
        more: impl IntoIterator<Item = &'a String>,
    ) -> Self {
        let added =
            Self::closure(package, more.into_iter().map(String::as_str), OtherFeatures::Open);
        let enabled = &self.enabled | &added.enabled;
        let open = self.open.as_ref().map(|open| open - &enabled);
        Self { enabled, open, forwarded: &self.forwarded | &added.forwarded }
    }

    /// What they say of `cfg(feature = "..")`.
    pub(crate) fn cfg(&self, package: Option<&Package>) -> Cfg {
        let mut cfg = Cfg::new();
        for name in &self.enabled {
            cfg.set("feature", Some(name));
        }
        if self.open.as_ref().is_some_and(BTreeSet::is_empty) {
            cfg.close("feature");
        } else {
            let declared = package.iter().flat_map(|it| it.features.keys());
            for name in declared.filter(|name| !self.may_have(name)) {
                cfg.unset("feature", Some(name));
            }
        }
        cfg
    }

    pub(super) fn may_have(&self, name: &str) -> bool {
        self.enabled.contains(name) || self.open.as_ref().is_none_or(|open| open.contains(name))
    }

    /// The declared features that may be on or off.
    pub(super) fn open_among<'a>(
        &'a self,
        package: &'a Package,
    ) -> impl Iterator<Item = &'a String> {
        package.features.keys().filter(|name| self.may_have(name) && !self.enabled.contains(*name))
    }

    /// The features that the enabled ones turn on in the dependency with this key.
    pub(super) fn forwarded_to<'a>(&'a self, key: &'a str) -> impl Iterator<Item = &'a str> {
        self.forwarded.iter().filter(move |(to, _)| to == key).map(|(_, feature)| feature.as_str())
    }
}

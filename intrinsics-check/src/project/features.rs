//! What is known about a crate's cargo features.

use std::collections::BTreeSet;

use intrinsics_source::Cfg;

use super::package::Package;
use super::resolver::CargoResolver;
use crate::options::Selection;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct CargoFeatures {
    /// Those that are certainly on.
    pub(crate) enabled: BTreeSet<String>,
    /// Those that may be on or off. `None` stands for all others.
    pub(crate) open: Option<BTreeSet<String>>,
    /// Features of dependencies that these turn on, each after its dependency's key.
    forwarded: BTreeSet<(String, String)>,
}

impl CargoFeatures {
    /// For a lone file, where no manifest says what a feature implies.
    pub(super) fn literal(enabled: impl IntoIterator<Item = String>, exact: bool) -> Self {
        Self {
            enabled: enabled.into_iter().collect(),
            open: exact.then(BTreeSet::new),
            ..Self::default()
        }
    }

    /// The requested features, or `dependency/feature`s, and all that they imply. The others are
    /// off if `exact`, and otherwise open.
    pub(super) fn closure<'a>(
        package: &'a Package,
        requested: impl IntoIterator<Item = &'a str>,
        exact: bool,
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
        Self { open: exact.then(BTreeSet::new), ..features }
    }

    /// Those of a selected package.
    pub(super) fn selected(
        package: &Package,
        selection: &Selection,
        resolver: &CargoResolver,
    ) -> Self {
        let all = package.features.keys().filter(|_| selection.all_features).map(String::as_str);
        let listed = selection.listed_features().filter_map(|feature| package.request(feature));
        let exact = selection.all_features || selection.no_default_features;
        let own = Self::closure(package, all.chain(listed), exact);
        // Another package can turn this one's features on only through a path dependency.
        let has_paths =
            resolver.selected.iter().flat_map(|it| &it.dependencies).any(|it| it.path.is_some());
        if !exact || !has_paths || own.enabled.len() == package.features.len() {
            return own;
        }
        let unified = own.with(package, &resolver.least_features(package, true));
        Self {
            open: resolver.most_features(package).map(|most| &most - &unified.enabled),
            ..unified
        }
    }

    /// These with more features on.
    pub(super) fn with<'a>(
        &self,
        package: &'a Package,
        more: impl IntoIterator<Item = &'a String>,
    ) -> Self {
        let added = Self::closure(package, more.into_iter().map(String::as_str), false);
        let enabled = &self.enabled | &added.enabled;
        let open = self.open.as_ref().map(|open| open - &enabled);
        Self { enabled, open, forwarded: &self.forwarded | &added.forwarded }
    }

    /// What they say of `cfg(feature = "..")`.
    pub(crate) fn cfg(&self, package: Option<&Package>) -> Cfg {
        let mut cfg = Cfg::new();
        self.enabled.iter().for_each(|name| _ = cfg.set("feature", Some(name)));
        if self.open.as_ref().is_some_and(BTreeSet::is_empty) {
            cfg.close("feature");
        } else {
            let declared = package.iter().flat_map(|it| it.features.keys());
            declared
                .filter(|name| !self.may_have(name))
                .for_each(|name| _ = cfg.unset("feature", Some(name)));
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

    pub(super) fn forwarded_to<'a>(&'a self, key: &'a str) -> impl Iterator<Item = &'a str> {
        self.forwarded.iter().filter(move |(to, _)| to == key).map(|(_, feature)| feature.as_str())
    }
}

//! What is known about a crate's cargo features.

use std::collections::{BTreeMap, BTreeSet};

use super::Package;
use super::dependencies::Dependency;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Features {
    /// Those that are certainly on.
    pub(crate) enabled: BTreeSet<String>,
    /// Whether all others are certainly off.
    pub(crate) exact: bool,
    /// Features of dependencies that these turn on, each after its dependency's key.
    forwarded: BTreeSet<(String, String)>,
}

impl Features {
    /// For a lone file, where no manifest says what a feature implies.
    pub(super) fn literal(enabled: impl IntoIterator<Item = String>, exact: bool) -> Self {
        Self { enabled: enabled.into_iter().collect(), exact, ..Self::default() }
    }

    /// The requested features, or `dependency/feature`s, and all that they imply.
    pub(super) fn closure<'a>(
        package: &'a Package,
        requested: impl IntoIterator<Item = &'a str>,
        exact: bool,
    ) -> Self {
        let mut features = Self { exact, ..Self::default() };
        let mut pending = Vec::from_iter(requested);
        while let Some(item) = pending.pop() {
            if let Some((key, feature)) = item.split_once('/') {
                // The weak form `key?/feature` matches no key, so it activates nothing.
                if package.dependencies.iter().any(|entry| entry.optional && entry.key == key) {
                    pending.push(key);
                }
                features.forwarded.insert((key.trim_end_matches('?').into(), feature.into()));
            } else if let Some(implied) = package.features.get(item)
                && features.enabled.insert(item.to_owned())
            {
                pending.extend(implied.iter().map(String::as_str));
            }
        }
        features
    }

    pub(super) fn forwarded_to<'a>(&'a self, key: &'a str) -> impl Iterator<Item = &'a str> {
        self.forwarded.iter().filter(move |(to, _)| to == key).map(|(_, feature)| feature.as_str())
    }
}

/// Adds a feature for each optional dependency that is never named as `dep:key`.
pub(super) fn with_implicit(
    declared: &BTreeMap<String, Vec<String>>,
    dependencies: &[Dependency],
) -> BTreeMap<String, Vec<String>> {
    let named: BTreeSet<_> =
        declared.values().flatten().filter_map(|item| item.strip_prefix("dep:")).collect();
    let implicit =
        dependencies.iter().filter(|entry| entry.optional && !named.contains(&*entry.key));
    implicit.map(|entry| (entry.key.clone(), Vec::new())).chain(declared.clone()).collect()
}

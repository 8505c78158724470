//! A fact about a target that a shim's code relies on.

use std::fmt;

use intrinsics_core::Target;

/// It prints as a `cfg` predicate.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct CfgTerm {
    pub(crate) key: &'static str,
    pub(crate) value: String,
    pub(crate) holds: bool,
}

impl CfgTerm {
    /// That an option is set, or is not, as on this target.
    pub(crate) fn as_on(target: &Target, key: &'static str, value: &str) -> Self {
        let holds = target.has_option(key, value);
        Self { key, value: value.to_owned(), holds }
    }

    /// That an option has the first value that it has on this target.
    pub(crate) fn same(target: &Target, key: &'static str) -> Self {
        let value = target.cfg().find(|option| option.0 == key).and_then(|it| it.1);
        Self { key, value: value.unwrap_or_default().to_owned(), holds: true }
    }

    pub(crate) fn holds_on(&self, target: &Target) -> bool {
        *self == Self::as_on(target, self.key, &self.value)
    }

    /// That every feature of this target is on.
    pub(super) fn features(target: &Target) -> Vec<Self> {
        features(target).map(|name| Self::as_on(target, "target_feature", name)).collect()
    }

    pub(super) fn features_and_abi(target: &Target) -> Vec<Self> {
        [vec![Self::same(target, "target_abi")], Self::features(target)].concat()
    }
}

impl fmt::Display for CfgTerm {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { key, value, holds } = self;
        if *holds { write!(f, "{key} = {value:?}") } else { write!(f, "not({key} = {value:?})") }
    }
}

/// The processor's features that a target has on by default, the unstable ones too.
pub(crate) fn features(target: &Target) -> impl Iterator<Item = &str> {
    let named = target.cfg().filter(|option| option.0 == "target_feature");
    named.filter_map(|option| option.1).filter(|name| *name != "crt-static")
}

pub(super) fn has_feature(target: &Target, name: &str) -> bool {
    features(target).any(|it| it == name)
}

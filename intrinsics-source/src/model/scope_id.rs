//! The identity of a scope within its crate.

/// A module or a block. A scope's id is greater than its parent's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct ScopeId(pub(super) usize);

impl ScopeId {
    pub(crate) const ROOT: Self = Self(0);

    pub(crate) fn between(range: &std::ops::Range<Self>) -> impl Iterator<Item = Self> + use<> {
        (range.start.0..range.end.0).map(Self)
    }
}

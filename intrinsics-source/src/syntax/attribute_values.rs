//! What the attributes for lints and for inlining say.

/// The level that an attribute gives to a lint.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the names are those of the attributes")]
pub enum WrittenLevel {
    Allow,
    Expect,
    Warn,
    Deny,
    Forbid,
}

/// The forms of `#[inline]`. One under `cfg_attr` counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Inlining {
    /// The function has no `#[inline]`, or has `#[inline(never)]`.
    Unasked,
    /// `#[inline]`
    Hint,
    /// `#[inline(always)]`
    Always,
}

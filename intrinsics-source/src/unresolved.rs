//! Why a name or a type couldn't be worked out.

use crate::limits::Limit;
use std::fmt;
use std::sync::Arc;

/// Why a name or a type couldn't be worked out. Displays as a clause that says what and why.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Unresolved {
    /// The kind of problem.
    pub kind: UnresolvedKind,
    /// The path, type or macro at fault.
    pub name: Arc<str>,
    /// What is wrong with it, worded to follow the name.
    pub reason: Arc<str>,
}

/// The sorts of [`Unresolved`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum UnresolvedKind {
    /// The name exists, but not in this configuration, where the crate therefore doesn't compile.
    ConfiguredOut,
    /// No definition was found.
    Unknown,
    /// It is in a crate that was not read.
    Elsewhere,
    /// It was found, but its syntax, value or layout is beyond this crate.
    Unsupported,
    /// A cycle, or one of the [`limits`](crate::limits), stopped the work.
    Limit,
}

impl Unresolved {
    pub(crate) fn new(kind: UnresolvedKind, name: impl fmt::Display, reason: &str) -> Self {
        Self { kind, name: name.to_string().into(), reason: reason.into() }
    }

    pub(crate) fn unknown(name: impl fmt::Display, reason: &str) -> Self {
        Self::new(UnresolvedKind::Unknown, name, reason)
    }

    pub(crate) fn unsupported(name: impl fmt::Display, reason: &str) -> Self {
        Self::new(UnresolvedKind::Unsupported, name, reason)
    }

    pub(crate) fn configured_out(name: impl fmt::Display) -> Self {
        Self::new(
            UnresolvedKind::ConfiguredOut,
            name,
            "exists but is configured out on this target",
        )
    }

    pub(crate) fn limit(name: impl fmt::Display, limit: Limit) -> Self {
        let cycle = if limit == Limit::DEPTH { "is defined in a cycle or " } else { "" };
        let reason = format!("{cycle}passes the {} limit of {}", limit.name, limit.value);
        Self::new(UnresolvedKind::Limit, name, &reason)
    }
}

impl fmt::Display for Unresolved {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}` {}", self.name, self.reason)
    }
}

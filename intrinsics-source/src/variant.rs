//! What a declaration is on one target.

use crate::limits::Limit;
use crate::{Condition, Span, Type};
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

/// One outcome of a declaration on one target. Equality and hashing ignore `assumed`, so that
/// outcomes can be merged across targets.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Variant {
    /// The name that it links to.
    pub link_name: LinkName,
    /// The signature, unless the item couldn't be parsed or expanded.
    pub signature: Result<Signature, Unresolved>,
    /// The unknown options that select this outcome, when the declaration has others.
    pub assumed: Option<Condition>,
}

impl PartialEq for Variant {
    fn eq(&self, other: &Self) -> bool {
        self.link_name == other.link_name && self.signature == other.signature
    }
}

impl Eq for Variant {}

impl Hash for Variant {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.link_name, &self.signature).hash(state);
    }
}

/// The name that a declaration links to.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct LinkName {
    /// The name, which starts with the prefix that was asked for.
    pub value: Result<Arc<str>, Unresolved>,
    /// Where the value was written.
    pub span: Span,
    /// The literal with its quotes, if replacing it would change this declaration alone: it is
    /// the whole name and didn't pass through a `macro_rules!` macro.
    pub literal: Option<Span>,
}

/// The parameters and result of a declaration.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Signature {
    /// The const parameters of a [bodiless function](crate::Form::Bodiless).
    pub const_parameters: Vec<Parameter>,
    /// The parameters that are configured in.
    pub parameters: Vec<Parameter>,
    /// The result. Its name is empty; if none is written it is `()`, at the closing parenthesis.
    pub output: Parameter,
    /// Whether the parameters end in `...`.
    pub variadic: bool,
}

/// A parameter or a result.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Parameter {
    /// Its name, or `_`.
    pub name: Arc<str>,
    /// Its type as written, after the substitution of macro variables.
    pub text: Arc<str>,
    /// Where the type was written.
    pub span: Span,
    /// Its type.
    pub ty: Result<Type, Unresolved>,
}

/// Why a name or a type couldn't be worked out. Displays as a clause that says what and why.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Unresolved {
    /// The sort of obstacle.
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

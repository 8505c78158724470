//! Code that may call a declaration, and of which nothing more is known.

use crate::{CfgCondition, Span, WrittenLevel};
use std::fmt;
use std::sync::Arc;

/// A place that may call a declaration, with no telling which, or how.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BlindSpot {
    /// The name of the macro or the function.
    pub span: Span,
    /// Why it can't be seen into.
    pub reason: Blindness,
    /// The configurations in which it is compiled.
    pub condition: CfgCondition,
    /// The levels given to `intrinsics::NAME` lints around it, outermost first.
    pub lint_levels: Arc<[(String, WrittenLevel)]>,
}

/// The reasons for a [`BlindSpot`]. Each displays as a clause.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Blindness {
    /// A macro is procedural, was not found, or has no rule that fits.
    UnexpandedMacro,
    /// A path ends in the name of a declaration, and could not be followed.
    UnresolvedName,
    /// The rules of an exported macro have the name of a declaration.
    ExportedMacro,
}

impl fmt::Display for Blindness {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::UnexpandedMacro => "this macro was not expanded, and may write a call",
            Self::UnresolvedName => "it has the name of a declaration, and could not be followed",
            Self::ExportedMacro => "it is in an exported macro, whose users choose the features",
        })
    }
}

//! The feature gates that a crate's root opens.

use crate::{CfgCondition, Span};

/// One name in `#![feature(..)]`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Gate {
    /// The name.
    pub name: Span,
    /// The condition of the enclosing `cfg_attr`s.
    pub condition: CfgCondition,
    /// The text to delete to remove the gate: the name with its comma, or the whole attribute.
    pub extent: Span,
}

//! The tokens that are kept until every name in the crate is known.

use super::context::Context;
use crate::model::ScopeId;
use crate::syntax::Token;
use std::ops::Range;

/// A function's body, which is searched for calls once every name is known.
pub(super) struct Body {
    /// The generics and the parameters.
    pub(super) signature: Vec<Token>,
    pub(super) tokens: Vec<Token>,
    pub(super) context: Context,
    /// The scopes of the blocks in it that were entered.
    pub(super) scopes: Range<ScopeId>,
}

/// A call of a macro that may be defined later, or in a dependency.
pub(super) struct MacroCall {
    pub(super) path: Vec<Token>,
    pub(super) arguments: Vec<Token>,
    pub(super) context: Context,
    /// Whether the call was expanded already, except where those definitions are configured out.
    pub(super) is_remainder: bool,
}

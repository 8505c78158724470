//! The tokens and calls that are kept until every name in the crate is known.

use super::context::ItemContext;
use crate::model::{ScopeId, Visibility};
use crate::syntax::{RustPath, Token};
use crate::{CfgCondition, Doubt, Span, WrittenCall, WrittenLevel};
use std::ops::Range;
use std::sync::Arc;

/// A function's body, which is searched for calls once every name is known.
pub(super) struct DeferredBody {
    /// The generics and the parameters.
    pub(super) signature: Vec<Token>,
    pub(super) tokens: Vec<Token>,
    pub(super) context: ItemContext,
    /// The scopes of the blocks in it that were entered.
    pub(super) scopes: Range<ScopeId>,
}

/// Tokens outside any function that may use a declaration: an initializer, a macro call that wasn't
/// expanded, or the part of an item that is no body.
pub(super) struct Outside {
    /// The name of the item or the macro.
    pub(super) name: Span,
    pub(super) body: DeferredBody,
    pub(super) doubt: Doubt,
}

/// A call whose last path segment is a wanted name. Its callee is set once the path is resolved.
pub(super) struct UnresolvedCall {
    /// `None` if it could not be parsed.
    pub(super) path: Option<RustPath>,
    pub(super) call: WrittenCall,
    pub(super) doubt: Option<Doubt>,
}

/// A path that ends in a member of a module called `arch`.
pub(super) struct UnresolvedArchUse {
    pub(super) path: RustPath,
    pub(super) module: Span,
    pub(super) scope: ScopeId,
    pub(super) condition: CfgCondition,
    pub(super) lint_levels: Arc<[(String, WrittenLevel)]>,
}

/// An item with an attribute that may be `#[llvm_intrinsic]` under another name.
pub(super) struct AliasedItem {
    /// Every token, from the attributes on.
    pub(super) tokens: Vec<Token>,
    /// How many of them follow the keyword.
    pub(super) after_keyword: usize,
    pub(super) visibility: Visibility,
    pub(super) kind: AliasedKind,
    /// The item's own context, to which its other attributes have been applied.
    pub(super) context: ItemContext,
}

/// The items that `#[llvm_intrinsic]` may stand on.
#[derive(Clone, Copy)]
pub(super) enum AliasedKind {
    Function,
    ExternBlock,
}

/// A macro call that wasn't expanded, and whose rules, if it has any, are no help.
pub(super) struct OpaqueCall {
    /// The macro's path.
    pub(super) name: Span,
    /// The call from there to the end of its arguments.
    pub(super) whole: Span,
    pub(super) context: ItemContext,
}

/// A call of a macro that may be defined later, or in a dependency.
pub(super) struct MacroCall {
    pub(super) path: Vec<Token>,
    pub(super) arguments: Vec<Token>,
    pub(super) context: ItemContext,
    /// Whether the call was expanded already, and is kept only for the configurations in which the
    /// definitions that were found are configured out.
    pub(super) is_remainder: bool,
}

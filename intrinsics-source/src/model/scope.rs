//! The names that a module or a block binds.

use super::{ItemDefinition, ScopeId};
use crate::syntax::RustPath;
use crate::{CfgCondition, Span};
use foldhash::HashMap;
use std::sync::Arc;

#[derive(Default)]
pub(crate) struct NameScope {
    pub(crate) parent: Option<ScopeId>,
    pub(crate) is_block: bool,
    /// The first token of a block. The search for calls uses it to find the block's scope.
    pub(crate) opening: Option<Span>,
    pub(crate) bindings: HashMap<Arc<str>, Vec<Binding>>,
    pub(crate) globs: Vec<Glob>,
    /// The indexes of its `impl` blocks among the crate's.
    pub(crate) impls: Vec<usize>,
    /// A file or a macro call that wasn't read, and so may define more names.
    pub(crate) unread: Option<String>,
}

#[derive(Clone, Copy)]
pub(crate) enum Visibility {
    Public,
    Within(ScopeId),
}

pub(crate) struct Binding {
    /// The condition within the scope. A lookup has already checked the scope's own condition.
    pub(crate) condition: CfgCondition,
    pub(crate) visibility: Visibility,
    pub(crate) definition: ItemDefinition,
}

pub(crate) struct Glob {
    pub(crate) condition: CfgCondition,
    pub(crate) visibility: Visibility,
    pub(crate) path: RustPath,
}

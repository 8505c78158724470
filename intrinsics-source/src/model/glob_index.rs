//! Which of a module's glob imports can bring in a name.
//!
//! Without this, a crate whose root imports every module would search them all for each name.

use super::{Glob, ItemDefinition, NameScope, ScopeId, Visibility};
use crate::syntax::PathRoot;
use foldhash::HashMap;
use std::sync::Arc;

/// Searching fewer globs than this is faster than making an index of them.
pub(super) const LEAST_INDEXED: usize = 16;

#[derive(Default)]
pub(crate) struct GlobIndex {
    /// The globs that bring in only what their module itself binds, by those names.
    by_name: HashMap<Arc<str>, Vec<usize>>,
    /// The globs that have to be followed for any name.
    others: Vec<usize>,
}

/// The scopes of a crate.
#[derive(Clone, Copy)]
pub(super) struct ScopeTree<'a> {
    pub(super) scopes: &'a [NameScope],
    /// Whether a `use` starts at the root, as in edition 2015.
    pub(super) imports_from_root: bool,
}

impl GlobIndex {
    pub(super) fn of(tree: ScopeTree<'_>, home: ScopeId) -> Self {
        let mut index = Self::default();
        for (position, glob) in tree.scopes[home.0].globs.iter().enumerate() {
            match tree.plain_target(home, glob).filter(|module| tree.is_dead_end(*module, home)) {
                Some(module) => {
                    for name in tree.scopes[module.0].bindings.keys() {
                        index.by_name.entry(name.clone()).or_default().push(position);
                    }
                }
                None => index.others.push(position),
            }
        }
        index
    }

    /// The positions of the globs to follow for `name`, in order.
    pub(crate) fn positions(&self, name: &str) -> Vec<usize> {
        let mut positions = self.others.clone();
        positions.extend(self.by_name.get(name).into_iter().flatten());
        positions.sort_unstable();
        positions
    }
}

impl ScopeTree<'_> {
    /// The module that a glob in `home` imports, if its path goes through nothing but `mod` items.
    fn plain_target(self, home: ScopeId, glob: &Glob) -> Option<ScopeId> {
        let mut scope = Some(home).filter(|_| glob.path.root == PathRoot::Relative)?;
        for (position, segment) in glob.path.segments.iter().enumerate() {
            scope = match &*segment.name {
                _ if self.scopes[scope.0].is_block => return None,
                "crate" => ScopeId::ROOT,
                "self" => scope,
                "super" => self.scopes[scope.0].parent?,
                name => {
                    let owner =
                        if position == 0 && self.imports_from_root { ScopeId::ROOT } else { scope };
                    let [binding] = &self.scopes[owner.0].bindings.get(name)?[..] else {
                        return None;
                    };
                    match binding.definition {
                        ItemDefinition::Module(it)
                            if glob.condition.narrows(&binding.condition) =>
                        {
                            it
                        }
                        _ => return None,
                    }
                }
            };
        }
        Some(scope).filter(|it| !self.scopes[it.0].is_block)
    }

    /// Whether a search from `home` finds only the own names of `module`, and goes no further.
    fn is_dead_end(self, module: ScopeId, home: ScopeId) -> bool {
        let mut around_home = std::iter::successors(Some(home), |it| self.scopes[it.0].parent);
        let leads_nowhere = |glob: &Glob| {
            matches!(glob.visibility, Visibility::Within(scope) if scope == module)
                || self.plain_target(module, glob) == Some(home)
        };
        let scope = &self.scopes[module.0];
        !around_home.any(|it| it == module)
            && scope.unread.is_none()
            && scope.globs.iter().all(leads_nowhere)
    }
}

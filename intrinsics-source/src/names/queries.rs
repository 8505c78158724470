//! The lookups that the reader makes: macros to expand, and the functions that calls name.

use super::{LoadDeps, NameResolver, Namespace, Resolution, ScopeRef};
use crate::condition::Choices;
use crate::macros::Macro;
use crate::model::{Callee, ScopeId, Unit};
use crate::syntax::Path;
use std::sync::Arc;

/// The macros that a path may name, apart from those in textual scope.
pub(crate) fn find_macro(
    unit: &Unit,
    scope: ScopeId,
    path: &Path,
    load_deps: LoadDeps,
) -> Choices<Arc<Macro>> {
    let mut names = NameResolver::new(unit, load_deps);
    let found =
        names.path(ScopeRef { unit, scope }, path.root, &path.segments, Namespace::Macro, false);
    let as_macro = |(condition, target)| match target {
        Resolution::Macro(definition) => Some((condition, Arc::clone(definition))),
        _ => None,
    };
    found.into_iter().flatten().filter_map(as_macro).collect()
}

/// Resolves paths to the functions of one crate. Glob imports are cached between lookups.
pub(crate) struct FunctionResolver<'a>(NameResolver<'a>);

impl<'a> FunctionResolver<'a> {
    pub(crate) fn new(unit: &'a Unit) -> Self {
        Self(NameResolver::new(unit, LoadDeps::Never))
    }

    /// The functions that a path may name. `None` stands for any other item.
    pub(crate) fn find(&mut self, scope: ScopeId, path: &Path) -> Choices<Option<Callee>> {
        let names = &mut self.0;
        names.reset_steps();
        let found = names.path(
            ScopeRef { unit: names.root, scope },
            path.root,
            &path.segments,
            Namespace::Value,
            false,
        );
        let as_function = |(condition, target)| match target {
            Resolution::Function(callee) => (condition, callee),
            _ => (condition, None),
        };
        found.into_iter().flatten().map(as_function).collect()
    }
}

//! Searches the names that one scope binds itself, and follows its imports.

use super::candidates::{
    Candidates, Matches, Namespace, Resolution, ScopeRef, always, has_unconditional, under,
};
use super::resolver::NameResolver;
use crate::limits::Limit;
use crate::model::{Binding, ItemDefinition, ScopeId};
use crate::syntax::{ATTRIBUTE, RustPath};
use crate::{CfgCondition, Unresolved, UnresolvedKind};
use std::ptr;

impl<'a> NameResolver<'a> {
    /// Adds to `matches` what one scope itself binds to `name`. `route` is the condition of the globs
    /// that led here. Returns whether the scope always binds the name, and so hides what its globs bring.
    pub(super) fn own_members(
        &mut self,
        place: ScopeRef<'a>,
        viewer: Option<ScopeId>,
        route: &CfgCondition,
        name: &str,
        namespace: Namespace,
        matches: &mut Matches<'a>,
    ) -> Result<bool, Limit> {
        let mut hides_globs = false;
        if self.unread.is_none() {
            self.unread.clone_from(&place.unit.scope(place.scope).unread);
        }
        let mut bindings =
            place.unit.scope(place.scope).bindings.get(name).map_or(&[][..], |it| it);
        // A module that exists whenever the glob does is the only meaning that its name can have.
        let is_certain = |it: &&Binding| {
            namespace == Namespace::Type
                && matches!(it.definition, ItemDefinition::Module(_))
                && self.is_implied(place, &it.condition)
        };
        if let Some(module) = bindings.iter().find(is_certain) {
            (bindings, hides_globs) = (std::slice::from_ref(module), true);
        }
        for binding in bindings {
            if self.skips(place.unit, &binding.condition) {
                continue;
            }
            let is_visible = place.is_visible(binding.visibility, viewer);
            if let ItemDefinition::Import(path) = &binding.definition
                && (!is_visible || self.open_imports.iter().any(|open| ptr::eq(*open, path)))
            {
                continue;
            }
            let targets = self.binding(place, binding, namespace)?;
            let is_guess =
                matches!(binding.definition, ItemDefinition::Unexpanded { is_guess: true, .. });
            hides_globs |= !is_guess && binding.condition.is_true() && has_unconditional(&targets);
            let condition = route.and(&binding.condition);
            match &binding.definition {
                ItemDefinition::Import(path) if targets.is_empty() => {
                    let mut reason =
                        Unresolved::unknown(path, "is imported, but its definition was not found");
                    // The description of the library has no functions.
                    if path.segments.first().is_some_and(|it| place.unit.is_library(&it.name)) {
                        reason.kind = UnresolvedKind::Elsewhere;
                    }
                    let may_hide = self.doubts_imports && namespace == Namespace::Value;
                    let list = if may_hide { &mut matches.found } else { &mut matches.broken };
                    list.push((condition, Resolution::Unknown(reason)));
                }
                _ if is_guess => matches.broken.extend(under(&condition, targets)),
                _ if is_visible => matches.found.extend(under(&condition, targets)),
                _ => {}
            }
        }
        Ok(hides_globs)
    }

    /// What one binding means in a namespace.
    pub(super) fn binding(
        &mut self,
        place: ScopeRef<'a>,
        binding: &'a Binding,
        namespace: Namespace,
    ) -> Result<Candidates<'a>, Limit> {
        Ok(always(match (&binding.definition, namespace) {
            // The attribute is known by its name, so its own crate is never read.
            (ItemDefinition::Import(path), Namespace::Attribute)
                if path.last_name() == ATTRIBUTE =>
            {
                Resolution::Attribute
            }
            (ItemDefinition::Import(path), _) => return self.import(place, path, namespace),
            (ItemDefinition::Module(scope), Namespace::Type) => {
                Resolution::Module(ScopeRef { scope: *scope, ..place })
            }
            (ItemDefinition::ExternCrate(name), Namespace::Type) => {
                self.dependency(place.unit, name)
            }
            (ItemDefinition::Type(definition), Namespace::Type) => {
                Resolution::Type(place, definition)
            }
            (ItemDefinition::Const(value), Namespace::Value) => Resolution::Const(place, value),
            (ItemDefinition::Static, Namespace::Value) => Resolution::Function(None),
            (ItemDefinition::Function(callee), Namespace::Value) => Resolution::Function(*callee),
            (ItemDefinition::DependencyFunction(place), Namespace::Value) => {
                Resolution::DependencyFunction(place)
            }
            (ItemDefinition::Macro(definition), Namespace::Macro) => Resolution::Macro(definition),
            (ItemDefinition::Unexpanded { is_constant: false, reason, .. }, Namespace::Type)
            | (ItemDefinition::Unexpanded { is_constant: true, reason, .. }, Namespace::Value) => {
                Resolution::Unknown(reason.clone())
            }
            _ => return Ok(Vec::new()),
        }))
    }

    /// Follows the path of a `use`, which is marked as open meanwhile, so that it is not followed again.
    pub(super) fn import(
        &mut self,
        place: ScopeRef<'a>,
        path: &'a RustPath,
        namespace: Namespace,
    ) -> Result<Candidates<'a>, Limit> {
        self.open_imports.push(path);
        let found = self.path(place, path.root, &path.segments, namespace, true);
        self.open_imports.pop();
        found
    }
}

//! Searches a scope together with the modules that its glob imports reach.

use super::candidates::{LoadDeps, Matches, Namespace, Resolution, ScopeRef, has_unconditional};

use super::resolver::{GlobKey, NameResolver};
use crate::CfgCondition;
use crate::condition::{Choices, first_match};
use crate::limits::Limit;
use crate::model::{Binding, Glob, ItemDefinition, ScopeId};
use crate::unit_id::UnitId;
use foldhash::HashMap;
use std::collections::VecDeque;
use std::{mem, ptr};

/// How many glob imports may be followed to resolve another glob's path. Without a limit, the globs
/// would be tried in every order.
const GLOB_NESTING: usize = 3;

impl<'a> NameResolver<'a> {
    /// Searches one scope, then its globs breadth first, so that nearer names shadow further ones.
    pub(super) fn members(
        &mut self,
        start: ScopeRef<'a>,
        viewer: Option<ScopeId>,
        name: &str,
        namespace: Namespace,
        matches: &mut Matches<'a>,
    ) -> Result<(), Limit> {
        let mut queue = VecDeque::from([(start, viewer, CfgCondition::TRUE)]);
        let mut routes: HashMap<_, Vec<CfgCondition>> = HashMap::default();
        while let Some((place, viewer, route)) = queue.pop_front() {
            self.step()?;
            if self.own_members(place, viewer, &route, name, namespace, matches)?
                || self.open_globs >= GLOB_NESTING
                || self.open_globs > 0 && !self.may_come_from_glob(place, name)
            {
                continue;
            }
            for glob in place.unit.globs_for(place.scope, name) {
                if !place.is_visible(glob.visibility, viewer)
                    || self.skips(place.unit, &glob.condition)
                {
                    continue;
                }
                let modules = self.glob_modules(place, glob)?;
                matches.has_opaque_glob |= modules.is_empty()
                    || modules.iter().any(|(_, module)| module.unit.id == UnitId::LIBRARY);
                for (condition, module) in modules {
                    let viewer = viewer_through_glob(viewer, place, module);
                    let route = route.and(&condition);
                    let earlier = routes.entry((module.unit.id, module.scope, viewer)).or_default();
                    if !earlier.iter().any(|earlier| route.narrows(earlier)) {
                        earlier.push(route.clone());
                        queue.push_back((module, viewer, route));
                    }
                    self.step()?;
                }
            }
            if has_unconditional(&matches.found) {
                break;
            }
        }
        Ok(())
    }

    /// Whether the globs of a scope need searching for a name in another glob's path. Searching
    /// them for every glob would take quadratic time.
    fn may_come_from_glob(&self, place: ScopeRef<'a>, name: &str) -> bool {
        let (unit, scope) = (place.unit, place.unit.scope(place.scope));
        let own = scope.bindings.get(name);
        let is_module = |it: &Binding| matches!(it.definition, ItemDefinition::Module(_));
        let binding_scopes = unit.bound_names.get(name).copied().unwrap_or(0);
        let is_bound_elsewhere = binding_scopes > usize::from(own.is_some());
        if is_bound_elsewhere {
            true
        } else if !scope.is_block && own.is_some_and(|bindings| bindings.iter().all(is_module)) {
            // No other crate is expected to supply a module that is configured out here.
            false
        } else if self.load_deps != LoadDeps::Never || unit.has_foreign_imports {
            !unit.is_library(name)
        } else {
            unit.id != UnitId::LIBRARY && self.root.library().bound_names.contains_key(name)
        }
    }

    /// Whether a condition within `place` holds whenever the glob being resolved exists.
    pub(super) fn is_implied(&self, place: ScopeRef<'a>, condition: &CfgCondition) -> bool {
        self.open_glob
            .is_some_and(|(home, assumed)| home == place.unit.id && assumed.narrows(condition))
    }

    /// The modules that a glob in `place` may import from.
    fn glob_modules(
        &mut self,
        place: ScopeRef<'a>,
        glob: &'a Glob,
    ) -> Result<Choices<ScopeRef<'a>>, Limit> {
        // A module's glob loads a dependency only after other lookups fail. A block's glob loads it
        // at once, because it shadows the names around the block.
        let is_deferred =
            self.load_deps == LoadDeps::Named && !place.unit.scope(place.scope).is_block;
        let load_deps = if is_deferred { LoadDeps::Never } else { self.load_deps };
        let key = GlobKey {
            glob,
            nesting: self.open_globs,
            load_deps,
            skips_other_targets: self.only.is_some(),
        };
        if let Some(known) = self.glob_modules.get(&key) {
            return Ok(known.clone());
        }
        let outer_load_deps = mem::replace(&mut self.load_deps, load_deps);
        let outer_glob = self.open_glob.replace((place.unit.id, &glob.condition));
        self.open_globs += 1;
        let found = self.import(place, &glob.path, Namespace::Type);
        self.open_globs -= 1;
        self.open_glob = outer_glob;
        self.load_deps = outer_load_deps;
        let mut modules = Vec::new();
        for (condition, target) in first_match(found?) {
            match target {
                Resolution::Module(module) => {
                    modules.push((glob.condition.and(&condition), module))
                }
                Resolution::Unknown(reason)
                    if load_deps != LoadDeps::Never && self.open_globs == 0 =>
                {
                    self.unread =
                        Some(format!("`{}::*` could not be followed: {reason}", glob.path))
                }
                _ => {}
            }
        }
        self.glob_modules.insert(key, modules.clone());
        Ok(modules)
    }
}

/// The scope that must be able to see an item of `module`, once a glob in `place` has led there: the
/// innermost scope around both `viewer` and the glob. Another crate shows only its public items.
fn viewer_through_glob(
    viewer: Option<ScopeId>,
    place: ScopeRef<'_>,
    module: ScopeRef<'_>,
) -> Option<ScopeId> {
    if !ptr::eq(module.unit, place.unit) {
        return None;
    }
    let viewer = viewer?;
    place.unit.ancestors(place.scope).find(|&outer| place.unit.encloses(outer, viewer))
}

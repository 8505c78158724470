//! Finds what a path may name, in any configuration.
//!
//! Every search returns candidates in order: the first whose condition holds is the answer.

use super::candidates::{
    Candidates, LoadDeps, Namespace, Resolution, ScopeRef, always, has_unconditional, under,
};
use crate::condition::{Choices, first_match};
use crate::limits::Limit;
use crate::model::{Binding, Definition, Glob, ScopeId, Unit};
use crate::syntax::{Path, PathRoot, Segment};
use crate::unit_id::UnitId;
use crate::{Cfg, Condition, Edition, Unresolved};
use foldhash::HashMap;
use std::collections::VecDeque;
use std::{mem, ptr};

/// How many glob imports may be followed to resolve another glob's path. Without a limit, the globs
/// would be tried in every order.
const GLOB_NESTING: usize = 3;

/// The steps allowed for finding a name among the items of other targets.
const OTHER_TARGETS_STEPS: usize = 2000;

/// A glob, its nesting, the dependencies read for it, and whether items are skipped.
type GlobKey = (*const Glob, usize, LoadDeps, bool);

/// The results of searching scopes for one name.
#[derive(Default)]
struct Matches<'a> {
    found: Candidates<'a>,
    /// Imports that resolve to nothing. They rank last, because they may be for another namespace.
    broken: Candidates<'a>,
}

pub(crate) struct NameResolver<'a> {
    pub(crate) root: &'a Unit,
    pub(crate) load_deps: LoadDeps,
    /// A file or a macro call that wasn't read. It may define a name that wasn't found.
    pub(crate) unread: Option<String>,
    pub(crate) depth: usize,
    steps: usize,
    open_imports: Vec<&'a Path>,
    open_globs: usize,
    /// The crate and the condition of the innermost glob whose path is being resolved.
    open_glob: Option<(UnitId, &'a Condition)>,
    /// If this is set, the items of dependencies that it configures out are skipped.
    only: Option<&'a Cfg>,
    /// The last dependency in which an item was skipped.
    skipped_in: Option<&'a Unit>,
    glob_modules: HashMap<GlobKey, Choices<ScopeRef<'a>>>,
}

impl<'a> NameResolver<'a> {
    pub(crate) fn new(root: &'a Unit, load_deps: LoadDeps) -> Self {
        Self {
            root,
            load_deps,
            unread: None,
            depth: 0,
            steps: 0,
            open_imports: Vec::new(),
            open_globs: 0,
            open_glob: None,
            only: None,
            skipped_in: None,
            glob_modules: HashMap::default(),
        }
    }

    pub(crate) fn reset_steps(&mut self) {
        self.steps = 0;
    }

    pub(crate) fn is_exhausted(&self) -> bool {
        Limit::STEPS.check(self.steps).is_err()
    }

    pub(crate) fn step(&mut self) -> Result<(), Limit> {
        self.steps += 1;
        Limit::STEPS.check(self.steps)?;
        Limit::DEPTH.check(self.depth + self.open_imports.len())
    }

    /// Like `path`, but skips the items of dependencies that `cfg` configures out: a crate like
    /// `libc` has too many to search.
    pub(crate) fn path_on_target(
        &mut self,
        cfg: &'a Cfg,
        from: ScopeRef<'a>,
        root: PathRoot,
        segments: &[Segment],
        namespace: Namespace,
    ) -> Result<Candidates<'a>, Limit> {
        self.only = Some(cfg);
        let found = self.path(from, root, segments, namespace, false);
        self.only = None;
        // The other targets' items tell a name that is configured out from an unknown one.
        let is_usable = |(condition, target): &(Condition, Resolution<'_>)| {
            !matches!(target, Resolution::Unknown(_)) && condition.may_hold(cfg)
        };
        let found = found?;
        if !self.has_skipped() || found.iter().any(is_usable) {
            return Ok(found);
        }
        let is_all_read = self.unread.is_none();
        let withheld = (Limit::STEPS.value - OTHER_TARGETS_STEPS).saturating_sub(self.steps);
        self.steps += withheld;
        let everywhere = self.path(from, root, segments, namespace, false);
        self.steps -= withheld;
        // If there are too many of those, it is enough that the dependency has the name somewhere.
        let has_name = |unit: &&Unit| {
            segments.last().is_some_and(|it| unit.bound_names.contains_key(&it.name))
        };
        Ok(match (everywhere, self.skipped_in.filter(has_name)) {
            (Ok(everywhere), _) => everywhere,
            (Err(_), Some(unit)) if found.is_empty() && is_all_read => {
                vec![(Condition::FALSE, Resolution::Module(ScopeRef::root(unit)))]
            }
            (Err(_), _) => found,
        })
    }

    pub(crate) fn has_skipped(&self) -> bool {
        self.skipped_in.is_some()
    }

    fn skips(&mut self, unit: &'a Unit, condition: &Condition) -> bool {
        let skips =
            unit.depth > 0 && self.only.is_some_and(|cfg| condition.given(cfg) == Condition::FALSE);
        if skips {
            self.skipped_in = Some(unit);
        }
        skips
    }

    pub(crate) fn path(
        &mut self,
        from: ScopeRef<'a>,
        root: PathRoot,
        segments: &[Segment],
        namespace: Namespace,
        is_import: bool,
    ) -> Result<Candidates<'a>, Limit> {
        let namespace_at =
            |index: usize| if index + 1 == segments.len() { namespace } else { Namespace::Type };
        let module = |scope| always(Resolution::Module(ScopeRef { scope, ..from }));
        let is_2015 = from.unit.edition == Edition::E2015;
        let (mut candidates, used) = match (root, segments.first().map(|segment| &*segment.name)) {
            (PathRoot::Unit(id), _) => (
                self.unit(id)
                    .map(|unit| always(Resolution::Module(ScopeRef::root(unit))))
                    .unwrap_or_default(),
                0,
            ),
            (_, None) => (module(ScopeId::ROOT), 0),
            (_, Some("crate")) => (module(ScopeId::ROOT), 1),
            (_, Some("self")) => (module(from.unit.module_of(from.scope)), 1),
            (_, Some("super")) => (module(from.scope), 0),
            (PathRoot::Global, Some(name)) if !is_2015 => {
                (self.extern_prelude(from.unit, name, true)?, 1)
            }
            (_, Some(name)) => {
                let from = if is_2015 && (is_import || root == PathRoot::Global) {
                    ScopeRef::root(from.unit)
                } else {
                    from
                };
                (self.lexical(from, name, namespace_at(0), is_import || segments.len() > 1)?, 1)
            }
        };
        for (index, segment) in segments.iter().enumerate().skip(used) {
            let mut next = Vec::new();
            for (condition, target) in first_match(candidates).0 {
                match target {
                    Resolution::Module(place) if &*segment.name == "super" => {
                        let parent = place.unit.parent_module(place.scope);
                        next.extend(parent.map(|scope| {
                            (condition, Resolution::Module(ScopeRef { scope, ..place }))
                        }));
                    }
                    Resolution::Module(place) => {
                        let mut matches = Matches::default();
                        let viewer = ptr::eq(place.unit, from.unit).then_some(from.scope);
                        self.members(
                            place,
                            viewer,
                            &segment.name,
                            namespace_at(index),
                            &mut matches,
                        )?;
                        next.extend(
                            under(&condition, matches.found)
                                .chain(under(&condition, matches.broken)),
                        );
                    }
                    Resolution::Unknown(_) => next.push((condition, target)),
                    _ => {}
                }
            }
            candidates = next;
        }
        Ok(candidates)
    }

    fn unit(&self, id: UnitId) -> Option<&'a Unit> {
        match id {
            // The library can't be loaded while it is itself being read.
            UnitId::LIBRARY if id != self.root.id => Some(self.root.library()),
            _ => self.root.find(id),
        }
    }

    /// Searches the blocks around a place, then its module, then the preludes.
    fn lexical(
        &mut self,
        from: ScopeRef<'a>,
        name: &str,
        namespace: Namespace,
        may_be_crate: bool,
    ) -> Result<Candidates<'a>, Limit> {
        let mut matches = Matches::default();
        for scope in from.unit.ancestors(from.scope) {
            self.members(ScopeRef { scope, ..from }, Some(scope), name, namespace, &mut matches)?;
            if has_unconditional(&matches.found) {
                return Ok(matches.found);
            }
            if !from.unit.scope(scope).is_block {
                break;
            }
        }
        match namespace {
            Namespace::Type if may_be_crate => {
                let is_unbound = matches.found.is_empty();
                let mut extern_prelude = self.extern_prelude(
                    from.unit,
                    name,
                    is_unbound || self.load_deps == LoadDeps::All,
                )?;
                extern_prelude
                    .retain(|(_, target)| is_unbound || !matches!(target, Resolution::Unknown(_)));
                matches.found.extend(extern_prelude);
            }
            Namespace::Type if name == "Option" || name == "Box" => self.members(
                ScopeRef::root(self.root.library()),
                Some(ScopeId::ROOT),
                name,
                namespace,
                &mut matches,
            )?,
            Namespace::Macro if matches.found.is_empty() => {
                for (condition, dependency) in &from.unit.macro_crates {
                    if let Resolution::Module(place) = self.dependency(from.unit, dependency) {
                        let mut exported = Matches::default();
                        self.members(place, None, name, namespace, &mut exported)?;
                        matches.found.extend(under(condition, exported.found));
                    }
                }
            }
            _ => {}
        }
        matches.found.extend(matches.broken);
        Ok(matches.found)
    }

    /// Searches the names of crates.
    fn extern_prelude(
        &mut self,
        unit: &'a Unit,
        name: &str,
        may_load: bool,
    ) -> Result<Candidates<'a>, Limit> {
        let mut found = Vec::new();
        for (_, binding) in unit.extern_prelude.iter().filter(|(alias, _)| **alias == *name) {
            found.extend(under(
                &binding.condition,
                self.binding(ScopeRef::root(unit), binding, Namespace::Type)?,
            ));
        }
        if !has_unconditional(&found) && (may_load || is_library(name)) {
            found.push((Condition::TRUE, self.dependency(unit, name)));
        }
        Ok(found)
    }

    fn dependency(&self, unit: &'a Unit, name: &str) -> Resolution<'a> {
        let found = match self.load_deps {
            _ if is_library(name) => Ok(self.root.library()),
            LoadDeps::Never => Err(Unresolved::unknown(name, "was not read")),
            LoadDeps::Named | LoadDeps::All => unit.dependency(name),
        };
        found.map_or_else(Resolution::Unknown, |unit| Resolution::Module(ScopeRef::root(unit)))
    }

    /// Searches one scope, then its globs breadth first, so that nearer names shadow further ones.
    fn members(
        &mut self,
        start: ScopeRef<'a>,
        viewer: Option<ScopeId>,
        name: &str,
        namespace: Namespace,
        matches: &mut Matches<'a>,
    ) -> Result<(), Limit> {
        let mut queue = VecDeque::from([(start, viewer, Condition::TRUE)]);
        let mut routes: HashMap<_, Vec<Condition>> = HashMap::default();
        while let Some((place, viewer, route)) = queue.pop_front() {
            self.step()?;
            if self.own_members(place, viewer, &route, name, namespace, matches)?
                || self.open_globs >= GLOB_NESTING
                || self.open_globs > 0 && !self.may_come_from_glob(place, name)
            {
                continue;
            }
            for glob in place
                .unit
                .scope(place.scope)
                .globs
                .iter()
                .filter(|glob| place.is_visible(glob.visibility, viewer))
            {
                if self.skips(place.unit, &glob.condition) {
                    continue;
                }
                for (condition, module) in self.glob_modules(place, glob)? {
                    let viewer = viewer.filter(|_| ptr::eq(module.unit, place.unit));
                    let viewer = viewer.and_then(|viewer| {
                        place
                            .unit
                            .ancestors(place.scope)
                            .find(|&outer| place.unit.encloses(outer, viewer))
                    });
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
        let is_module = |it: &Binding| matches!(it.definition, Definition::Module(_));
        if unit.bound_names.get(name).is_some_and(|scopes| *scopes > own.is_some().into()) {
            true
        } else if !scope.is_block && own.is_some_and(|bindings| bindings.iter().all(is_module)) {
            // No other crate is expected to supply a module that is configured out here.
            false
        } else if self.load_deps != LoadDeps::Never || unit.has_foreign_imports {
            !is_library(name)
        } else {
            unit.id != UnitId::LIBRARY && self.root.library().bound_names.contains_key(name)
        }
    }

    /// Whether a condition within `place` holds whenever the glob being resolved exists.
    fn is_implied(&self, place: ScopeRef<'a>, condition: &Condition) -> bool {
        self.open_glob
            .is_some_and(|(home, assumed)| home == place.unit.id && assumed.narrows(condition))
    }

    /// Returns whether the scope always binds the name, and so hides what its globs bring.
    fn own_members(
        &mut self,
        place: ScopeRef<'a>,
        viewer: Option<ScopeId>,
        route: &Condition,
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
                && matches!(it.definition, Definition::Module(_))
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
            if let Definition::Import(path) = &binding.definition
                && (!is_visible || self.open_imports.iter().any(|open| ptr::eq(*open, path)))
            {
                continue;
            }
            let targets = self.binding(place, binding, namespace)?;
            hides_globs |= binding.condition.is_true() && has_unconditional(&targets);
            let condition = route.and(&binding.condition);
            match &binding.definition {
                Definition::Import(path) if targets.is_empty() => {
                    matches.broken.push((
                        condition,
                        Resolution::Unknown(Unresolved::unknown(
                            path,
                            "is imported, but its definition was not found",
                        )),
                    ));
                }
                _ if is_visible => matches.found.extend(under(&condition, targets)),
                _ => {}
            }
        }
        Ok(hides_globs)
    }

    fn binding(
        &mut self,
        place: ScopeRef<'a>,
        binding: &'a Binding,
        namespace: Namespace,
    ) -> Result<Candidates<'a>, Limit> {
        Ok(always(match (&binding.definition, namespace) {
            (Definition::Import(path), _) => return self.import(place, path, namespace),
            (Definition::Module(scope), Namespace::Type) => {
                Resolution::Module(ScopeRef { scope: *scope, ..place })
            }
            (Definition::ExternCrate(name), Namespace::Type) => self.dependency(place.unit, name),
            (Definition::Type(definition), Namespace::Type) => Resolution::Type(place, definition),
            (Definition::Const(value), Namespace::Value) => Resolution::Const(place, value),
            (Definition::Function(callee), Namespace::Value) => Resolution::Function(*callee),
            (Definition::Macro(definition), Namespace::Macro) => Resolution::Macro(definition),
            (Definition::Unexpanded { is_constant: false, reason }, Namespace::Type)
            | (Definition::Unexpanded { is_constant: true, reason }, Namespace::Value) => {
                Resolution::Unknown(reason.clone())
            }
            _ => return Ok(Vec::new()),
        }))
    }

    fn import(
        &mut self,
        place: ScopeRef<'a>,
        path: &'a Path,
        namespace: Namespace,
    ) -> Result<Candidates<'a>, Limit> {
        self.open_imports.push(path);
        let found = self.path(place, path.root, &path.segments, namespace, true);
        self.open_imports.pop();
        found
    }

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
        let key = (ptr::from_ref(glob), self.open_globs, load_deps, self.only.is_some());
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
        for (condition, target) in first_match(found?).0 {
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

fn is_library(name: &str) -> bool {
    matches!(name, "core" | "std" | "alloc")
}

//! Finds what a path may name, in any configuration.
//!
//! Every search returns candidates in order: the first whose condition holds is the answer.

use super::candidates::{Candidates, Namespace, Place, Reach, Target, always, is_settled, under};
use crate::condition::{Choices, first_match};
use crate::library::library;
use crate::limits::Limit;
use crate::macros::Macro;
use crate::syntax::{Path, PathRoot, Segment};
use crate::unit::{Binding, Definition, Glob, ScopeId, Unit, UnitId};
use crate::{Condition, Edition, Unresolved};
use foldhash::HashMap;
use std::collections::VecDeque;
use std::sync::Arc;
use std::{mem, ptr};

/// A glob's path may start with a name from another glob, but only this many deep: each glob would
/// otherwise be tried in every order with the others.
const GLOB_NESTING: usize = 3;

/// The results of searching scopes for one name.
#[derive(Default)]
struct Matches<'a> {
    found: Candidates<'a>,
    /// Imports that lead nowhere. They come last, since they may be for another namespace.
    broken: Candidates<'a>,
}

pub(super) struct Names<'a> {
    pub(super) root: &'a Unit,
    pub(super) reach: Reach,
    /// Something on the way that couldn't be read, and so may hold a name that wasn't found.
    pub(super) gap: Option<String>,
    pub(super) depth: usize,
    steps: usize,
    open_imports: Vec<&'a Path>,
    open_globs: usize,
    glob_modules: HashMap<(*const Glob, usize, Reach), Choices<Place<'a>>>,
}

/// The macros that a path may name, apart from those in textual scope.
pub(crate) fn find_macro(
    unit: &Unit,
    scope: ScopeId,
    path: &Path,
    reach: Reach,
) -> Choices<Arc<Macro>> {
    let mut names = Names::new(unit, reach);
    let found =
        names.path(Place { unit, scope }, path.root, &path.segments, Namespace::Macro, false);
    let as_macro = |(condition, target)| match target {
        Target::Macro(definition) => Some((condition, Arc::clone(definition))),
        _ => None,
    };
    found.into_iter().flatten().filter_map(as_macro).collect()
}

/// Finds functions of one crate, following each glob only once for all of them.
pub(crate) struct Functions<'a>(Names<'a>);

impl<'a> Functions<'a> {
    pub(crate) fn new(unit: &'a Unit) -> Self {
        Self(Names::new(unit, Reach::Local))
    }

    /// Those that a path may name. `None` stands for anything else.
    pub(crate) fn find(&mut self, scope: ScopeId, path: &Path) -> Choices<Option<crate::Callee>> {
        let names = &mut self.0;
        names.steps = 0;
        let found = names.path(
            Place { unit: names.root, scope },
            path.root,
            &path.segments,
            Namespace::Value,
            false,
        );
        let as_function = |(condition, target)| match target {
            Target::Function(callee) => (condition, callee),
            _ => (condition, None),
        };
        found.into_iter().flatten().map(as_function).collect()
    }
}

impl<'a> Names<'a> {
    pub(super) fn new(root: &'a Unit, reach: Reach) -> Self {
        Self {
            root,
            reach,
            gap: None,
            depth: 0,
            steps: 0,
            open_imports: Vec::new(),
            open_globs: 0,
            glob_modules: HashMap::default(),
        }
    }

    pub(super) fn is_exhausted(&self) -> bool {
        Limit::STEPS.check(self.steps).is_err()
    }

    pub(super) fn step(&mut self) -> Result<(), Limit> {
        self.steps += 1;
        Limit::STEPS.check(self.steps)?;
        Limit::DEPTH.check(self.depth + self.open_imports.len())
    }

    pub(super) fn path(
        &mut self,
        from: Place<'a>,
        root: PathRoot,
        segments: &[Segment],
        namespace: Namespace,
        is_import: bool,
    ) -> Result<Candidates<'a>, Limit> {
        let namespace_at =
            |index: usize| if index + 1 == segments.len() { namespace } else { Namespace::Type };
        let module = |scope| always(Target::Module(Place { scope, ..from }));
        let is_2015 = from.unit.edition == Edition::E2015;
        let (mut candidates, used) = match (root, segments.first().map(|segment| &*segment.name)) {
            (PathRoot::Unit(id), _) => (
                self.unit(id)
                    .map(|unit| always(Target::Module(Place::root(unit))))
                    .unwrap_or_default(),
                0,
            ),
            (_, None) => (module(ScopeId::ROOT), 0),
            (_, Some("crate")) => (module(ScopeId::ROOT), 1),
            (_, Some("self")) => (module(from.unit.module_of(from.scope)), 1),
            (_, Some("super")) => (module(from.scope), 0),
            (PathRoot::Global, Some(name)) if !is_2015 => (self.outside(from.unit, name, true)?, 1),
            (_, Some(name)) => {
                let from = if is_2015 && (is_import || root == PathRoot::Global) {
                    Place::root(from.unit)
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
                    Target::Module(place) if &*segment.name == "super" => {
                        let parent = place.unit.parent_module(place.scope);
                        next.extend(
                            parent
                                .map(|scope| (condition, Target::Module(Place { scope, ..place }))),
                        );
                    }
                    Target::Module(place) => {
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
                    Target::Unknown(_) => next.push((condition, target)),
                    _ => {}
                }
            }
            candidates = next;
        }
        Ok(candidates)
    }

    fn unit(&self, id: UnitId) -> Option<&'a Unit> {
        match id {
            _ if id == self.root.id => Some(self.root),
            UnitId::LIBRARY => Some(library()),
            _ => self.root.dependencies.find(id),
        }
    }

    /// Searches the blocks around a place, then its module, then the preludes.
    fn lexical(
        &mut self,
        from: Place<'a>,
        name: &str,
        namespace: Namespace,
        may_be_crate: bool,
    ) -> Result<Candidates<'a>, Limit> {
        let mut matches = Matches::default();
        for scope in from.unit.ancestors(from.scope) {
            self.members(Place { scope, ..from }, Some(scope), name, namespace, &mut matches)?;
            if is_settled(&matches.found) {
                return Ok(matches.found);
            }
            if !from.unit.scope(scope).is_block {
                break;
            }
        }
        match namespace {
            Namespace::Type if may_be_crate => {
                let is_unbound = matches.found.is_empty();
                let mut outside =
                    self.outside(from.unit, name, is_unbound || self.reach == Reach::Everywhere)?;
                outside.retain(|(_, target)| is_unbound || !matches!(target, Target::Unknown(_)));
                matches.found.extend(outside);
            }
            Namespace::Type if name == "Option" => self.members(
                Place::root(library()),
                Some(ScopeId::ROOT),
                name,
                namespace,
                &mut matches,
            )?,
            Namespace::Macro if matches.found.is_empty() => {
                for dependency in &from.unit.macro_crates {
                    if let Target::Module(place) = self.dependency(from.unit, dependency) {
                        self.members(place, None, name, namespace, &mut matches)?;
                    }
                }
            }
            _ => {}
        }
        matches.found.extend(matches.broken);
        Ok(matches.found)
    }

    /// Searches the names of crates.
    fn outside(
        &mut self,
        unit: &'a Unit,
        name: &str,
        may_ask: bool,
    ) -> Result<Candidates<'a>, Limit> {
        let mut found = Vec::new();
        for (_, binding) in unit.extern_prelude.iter().filter(|(alias, _)| **alias == *name) {
            found.extend(under(
                &binding.condition,
                self.binding(Place::root(unit), binding, Namespace::Type)?,
            ));
        }
        if !is_settled(&found) && (may_ask || is_library(name)) {
            found.push((Condition::TRUE, self.dependency(unit, name)));
        }
        Ok(found)
    }

    fn dependency(&self, unit: &'a Unit, name: &str) -> Target<'a> {
        let found = match self.reach {
            _ if is_library(name) => Ok(library()),
            Reach::Local => Err(Unresolved::unknown(name, "was not read")),
            Reach::Named | Reach::Everywhere => unit.dependencies.get(name),
        };
        found.map_or_else(Target::Unknown, |unit| Target::Module(Place::root(unit)))
    }

    /// Searches one scope, then its globs breadth first, so that nearer names shadow further ones.
    fn members(
        &mut self,
        start: Place<'a>,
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
            {
                continue;
            }
            for glob in place
                .unit
                .scope(place.scope)
                .globs
                .iter()
                .filter(|glob| place.shows(glob.visibility, viewer))
            {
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
            if is_settled(&matches.found) {
                break;
            }
        }
        Ok(())
    }

    /// Returns whether the scope always binds the name, and so hides what its globs bring.
    fn own_members(
        &mut self,
        place: Place<'a>,
        viewer: Option<ScopeId>,
        route: &Condition,
        name: &str,
        namespace: Namespace,
        matches: &mut Matches<'a>,
    ) -> Result<bool, Limit> {
        let mut hides_globs = false;
        if self.gap.is_none() {
            self.gap.clone_from(&place.unit.scope(place.scope).gap);
        }
        for binding in place.unit.scope(place.scope).bindings.get(name).into_iter().flatten() {
            let is_visible = place.shows(binding.visibility, viewer);
            if let Definition::Import(path) = &binding.definition
                && (!is_visible || self.open_imports.iter().any(|open| ptr::eq(*open, path)))
            {
                continue;
            }
            let targets = self.binding(place, binding, namespace)?;
            hides_globs |= binding.condition.is_true() && is_settled(&targets);
            let condition = route.and(&binding.condition);
            match &binding.definition {
                Definition::Import(path) if targets.is_empty() => {
                    matches.broken.push((
                        condition,
                        Target::Unknown(Unresolved::unknown(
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
        place: Place<'a>,
        binding: &'a Binding,
        namespace: Namespace,
    ) -> Result<Candidates<'a>, Limit> {
        Ok(always(match (&binding.definition, namespace) {
            (Definition::Import(path), _) => return self.import(place, path, namespace),
            (Definition::Module(scope), Namespace::Type) => {
                Target::Module(Place { scope: *scope, ..place })
            }
            (Definition::ExternCrate(name), Namespace::Type) => self.dependency(place.unit, name),
            (Definition::Type(definition), Namespace::Type) => Target::Type(place, definition),
            (Definition::Const(value), Namespace::Value) => Target::Const(place, value),
            (Definition::Function(callee), Namespace::Value) => Target::Function(*callee),
            (Definition::Macro(definition), Namespace::Macro) => Target::Macro(definition),
            _ => return Ok(Vec::new()),
        }))
    }

    fn import(
        &mut self,
        place: Place<'a>,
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
        place: Place<'a>,
        glob: &'a Glob,
    ) -> Result<Choices<Place<'a>>, Limit> {
        // A block's glob shadows the names around it, so it can't wait until those have failed.
        let waits = self.reach == Reach::Named && !place.unit.scope(place.scope).is_block;
        let reach = if waits { Reach::Local } else { self.reach };
        let key = (ptr::from_ref(glob), self.open_globs, reach);
        if let Some(known) = self.glob_modules.get(&key) {
            return Ok(known.clone());
        }
        let outer_reach = mem::replace(&mut self.reach, reach);
        self.open_globs += 1;
        let found = self.import(place, &glob.path, Namespace::Type);
        self.open_globs -= 1;
        self.reach = outer_reach;
        let mut modules = Vec::new();
        for (condition, target) in first_match(found?).0 {
            match target {
                Target::Module(module) => modules.push((glob.condition.and(&condition), module)),
                Target::Unknown(reason) if reach != Reach::Local && self.open_globs == 0 => {
                    self.gap = Some(format!("`{}::*` could not be followed: {reason}", glob.path))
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

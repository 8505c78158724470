//! Finds what a path may name, in any configuration.
//!
//! Every search returns candidates in order: the first whose condition holds is the answer.

use super::candidates::{
    Candidates, LoadDeps, Matches, Namespace, Resolution, ScopeRef, always, under,
};

use crate::condition::{Choices, first_match};
use crate::limits::Limit;
use crate::model::{CrateUnit, Glob, ScopeId};
use crate::syntax::{PathRoot, RustPath, Segment};
use crate::unit_id::UnitId;
use crate::{Cfg, CfgCondition, Edition};
use foldhash::HashMap;
use std::ptr;

/// All that decides which modules a glob import is found to reach.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct GlobKey {
    pub(super) glob: *const Glob,
    /// How many other globs were being resolved.
    pub(super) nesting: usize,
    pub(super) load_deps: LoadDeps,
    pub(super) skips_other_targets: bool,
}

/// The state of a search for names, which ends when its steps are used up.
pub(crate) struct NameResolver<'a> {
    pub(crate) root: &'a CrateUnit,
    pub(crate) load_deps: LoadDeps,
    /// A file or a macro call that wasn't read. It may define a name that wasn't found.
    pub(crate) unread: Option<String>,
    /// Whether an import that can't be followed to its end may hide a value. The description of the
    /// library has no constants, so a search for an argument's value must not pass over one.
    pub(crate) doubts_imports: bool,
    pub(crate) depth: usize,
    pub(super) steps: usize,
    pub(super) open_imports: Vec<&'a RustPath>,
    pub(super) open_globs: usize,
    /// The crate and the condition of the innermost glob whose path is being resolved.
    pub(super) open_glob: Option<(UnitId, &'a CfgCondition)>,
    /// If this is set, the items of dependencies that it configures out are skipped.
    pub(super) only: Option<&'a Cfg>,
    /// The last dependency in which an item was skipped.
    pub(super) skipped_in: Option<&'a CrateUnit>,
    pub(super) glob_modules: HashMap<GlobKey, Choices<ScopeRef<'a>>>,
}

impl<'a> NameResolver<'a> {
    pub(crate) fn new(root: &'a CrateUnit, load_deps: LoadDeps) -> Self {
        Self {
            root,
            load_deps,
            unread: None,
            doubts_imports: false,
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

    /// Counts one step, and fails if the search is too long or too deep.
    pub(crate) fn step(&mut self) -> Result<(), Limit> {
        self.steps += 1;
        Limit::STEPS.check(self.steps)?;
        Limit::DEPTH.check(self.depth + self.open_imports.len())
    }

    /// What a path that is written in `from` may name in `namespace`.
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
        let (mut candidates, used) =
            self.path_start(from, root, segments, namespace_at(0), is_import)?;
        for (index, segment) in segments.iter().enumerate().skip(used) {
            let mut next = Vec::new();
            for (condition, target) in first_match(candidates) {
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

    /// What the start of a path may name, and how many segments that start has: 0 or 1.
    fn path_start(
        &mut self,
        from: ScopeRef<'a>,
        root: PathRoot,
        segments: &[Segment],
        namespace: Namespace,
        is_import: bool,
    ) -> Result<(Candidates<'a>, usize), Limit> {
        let module = |scope| always(Resolution::Module(ScopeRef { scope, ..from }));
        let is_2015 = from.unit.edition == Edition::E2015;
        Ok(match (root, segments.first().map(|segment| &*segment.name)) {
            (PathRoot::Unit(id), _) => match self.unit(id) {
                Some(unit) => (always(Resolution::Module(ScopeRef::root(unit))), 0),
                None => (Vec::new(), 0),
            },
            (_, None) => (module(ScopeId::ROOT), 0),
            (_, Some("crate")) => (module(ScopeId::ROOT), 1),
            (_, Some("self")) => (module(from.unit.module_of(from.scope)), 1),
            (_, Some("super")) => (module(from.scope), 0),
            (PathRoot::Global, Some(name)) if !is_2015 => {
                (self.extern_prelude(from.unit, name, true)?, 1)
            }
            (_, Some(name)) => {
                let starts_at_root = is_2015 && (is_import || root == PathRoot::Global);
                let from = if starts_at_root { ScopeRef::root(from.unit) } else { from };
                let may_be_crate = is_import || segments.len() > 1;
                (self.lexical(from, name, namespace, may_be_crate)?, 1)
            }
        })
    }

    fn unit(&self, id: UnitId) -> Option<&'a CrateUnit> {
        match id {
            // The library can't be loaded while it is itself being read.
            UnitId::LIBRARY if id != self.root.id => Some(self.root.library()),
            _ => self.root.find(id),
        }
    }
}

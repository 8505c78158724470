//! The scopes and definitions of one crate.

use super::glob_index::{GlobIndex, LEAST_INDEXED, ScopeTree};
use super::{Binding, Glob, Impl, ItemDefinition, NameScope, ScopeId};
use crate::condition::Choices;
use crate::macros::Macro;
use crate::syntax::{PathRoot, RustPath};
use crate::unit_id::UnitId;
use crate::{Edition, Environment, Span, Unresolved};
use elsa::sync::FrozenMap;
use foldhash::HashMap;
use std::sync::{Arc, OnceLock};

/// Reads the other crates that a path can lead into. Reading a crate needs name resolution, so name
/// resolution reaches the reader only through this trait.
pub(crate) trait Loader: Sync {
    /// The built-in description of `core` and `std`.
    fn library(&self) -> &'static CrateUnit;

    /// Reads the crate that `dependent` calls `name`.
    fn dependency(&self, dependent: &CrateUnit, name: &str) -> Result<CrateUnit, Unresolved>;
}

pub(crate) struct CrateUnit {
    pub(crate) id: UnitId,
    pub(crate) edition: Edition,
    pub(crate) environment: Arc<dyn Environment>,
    /// How many dependencies away from the checked crate this one is.
    pub(crate) depth: usize,
    loader: &'static dyn Loader,
    /// Each is read outside the map's lock, so that threads can read different ones at once.
    dependencies: FrozenMap<String, Box<OnceLock<Result<CrateUnit, Unresolved>>>>,
    pub(crate) impls: Vec<Impl>,
    /// The `extern crate` items of the root, whose names every module sees.
    pub(crate) extern_prelude: Vec<(Arc<str>, Binding)>,
    /// The crates under `#[macro_use] extern crate`.
    pub(crate) macro_crates: Choices<Arc<str>>,
    /// How many scopes bind each name. Most lookups of primitive types stop here.
    pub(crate) bound_names: HashMap<Arc<str>, usize>,
    /// Whether an import starts with the `$crate` of another crate's macro.
    pub(crate) has_foreign_imports: bool,
    /// The scope of each `macro` item, by the address of its definition.
    macro_homes: HashMap<usize, ScopeId>,
    /// The scope of [`Environment::type_mappings`].
    pub(crate) mappings: Option<ScopeId>,
    scopes: Vec<NameScope>,
    /// For the modules with many glob imports, once no more names are bound.
    glob_indexes: HashMap<ScopeId, GlobIndex>,
}

impl CrateUnit {
    pub(crate) fn new(
        id: UnitId,
        edition: Edition,
        environment: Arc<dyn Environment>,
        loader: &'static dyn Loader,
        depth: usize,
    ) -> Self {
        Self {
            id,
            edition,
            environment,
            depth,
            loader,
            dependencies: FrozenMap::new(),
            impls: Vec::new(),
            extern_prelude: Vec::new(),
            macro_crates: Vec::new(),
            bound_names: HashMap::default(),
            has_foreign_imports: false,
            macro_homes: HashMap::default(),
            mappings: None,
            scopes: vec![NameScope::default()],
            glob_indexes: HashMap::default(),
        }
    }

    pub(crate) fn library(&self) -> &'static Self {
        self.loader.library()
    }

    /// Whether this crate's name for another means the standard library.
    pub(crate) fn is_library(&self, name: &str) -> bool {
        matches!(name, "core" | "std" | "alloc") && !self.environment.replaces_library(name)
    }

    /// The crate that this one calls `name`. The first call reads it.
    pub(crate) fn dependency(&self, name: &str) -> Result<&Self, Unresolved> {
        let slot = match self.dependencies.get(name) {
            Some(slot) => slot,
            None => self.dependencies.insert(name.to_owned(), Box::default()),
        };
        let loaded = slot.get_or_init(|| self.loader.dependency(self, name));
        loaded.as_ref().map_err(Clone::clone)
    }

    /// Finds a crate among this one and the direct or indirect dependencies read so far.
    pub(crate) fn find(&self, id: UnitId) -> Option<&Self> {
        if id == self.id {
            return Some(self);
        }
        for name in self.dependencies.keys_cloned() {
            if let Some(Ok(dependency)) = self.dependencies.get(&name).and_then(OnceLock::get)
                && let Some(found) = dependency.find(id)
            {
                return Some(found);
            }
        }
        None
    }

    pub(crate) fn scope(&self, id: ScopeId) -> &NameScope {
        &self.scopes[id.0]
    }

    pub(crate) fn add_scope(&mut self, parent: ScopeId, is_block: bool) -> ScopeId {
        self.scopes.push(NameScope { parent: Some(parent), is_block, ..NameScope::default() });
        ScopeId(self.scopes.len() - 1)
    }

    pub(crate) fn bind(&mut self, scope: ScopeId, name: Arc<str>, binding: Binding) {
        if let ItemDefinition::Import(path) = &binding.definition {
            self.note_import(path);
        }
        let bindings = self.scopes[scope.0].bindings.entry(name.clone()).or_insert_with(|| {
            *self.bound_names.entry(name).or_default() += 1;
            Vec::with_capacity(1)
        });
        // What a macro may define ranks after what is certainly defined.
        let certain = bindings
            .partition_point(|it| !matches!(it.definition, ItemDefinition::Unexpanded { .. }));
        bindings.insert(certain, binding);
    }

    fn note_import(&mut self, path: &RustPath) {
        self.has_foreign_imports |= matches!(path.root, PathRoot::Unit(id) if id != self.id);
    }

    pub(crate) fn set_home(&mut self, definition: &Arc<Macro>, scope: ScopeId) {
        self.macro_homes.insert(Arc::as_ptr(definition).addr(), scope);
    }

    /// The scope in which a `macro` item of this crate resolves its names.
    pub(crate) fn home(&self, definition: &Arc<Macro>) -> Option<ScopeId> {
        self.macro_homes.get(&Arc::as_ptr(definition).addr()).copied()
    }

    /// The id that the next scope will get.
    pub(crate) fn next_scope(&self) -> ScopeId {
        ScopeId(self.scopes.len())
    }

    pub(crate) fn set_opening(&mut self, scope: ScopeId, opening: Option<Span>) {
        self.scopes[scope.0].opening = opening;
    }

    /// Each alias that a `use .. as` gives, by the name that it stands for.
    pub(crate) fn aliases(&self) -> HashMap<&str, Vec<&str>> {
        let mut aliases = HashMap::<_, Vec<_>>::default();
        for (alias, bindings) in self.scopes.iter().flat_map(|scope| &scope.bindings) {
            for binding in bindings {
                if let ItemDefinition::Import(path) = &binding.definition
                    && path.last_name() != &**alias
                {
                    aliases.entry(path.last_name()).or_default().push(&**alias);
                }
            }
        }
        aliases
    }

    /// Returns the index of the block.
    pub(crate) fn add_impl(&mut self, block: Impl) -> usize {
        self.scopes[block.scope.0].impls.push(self.impls.len());
        self.impls.push(block);
        self.impls.len() - 1
    }

    pub(crate) fn add_glob(&mut self, scope: ScopeId, glob: Glob) {
        self.note_import(&glob.path);
        self.scopes[scope.0].globs.push(glob);
    }

    /// Makes the searches of glob imports fast. No name may be bound afterwards.
    pub(crate) fn index_globs(&mut self) {
        let imports_from_root = self.edition == Edition::E2015;
        let tree = ScopeTree { scopes: &self.scopes, imports_from_root };
        let all = ScopeId::between(&(ScopeId::ROOT..self.next_scope()));
        let crowded = all.filter(|it| self.scope(*it).globs.len() >= LEAST_INDEXED);
        self.glob_indexes = crowded.map(|it| (it, GlobIndex::of(tree, it))).collect();
    }

    /// The glob imports of a scope that may bring in `name`.
    pub(crate) fn globs_for(&self, scope: ScopeId, name: &str) -> Vec<&Glob> {
        let globs = &self.scope(scope).globs;
        match self.glob_indexes.get(&scope) {
            Some(index) => index.positions(name).into_iter().map(|it| &globs[it]).collect(),
            None => globs.iter().collect(),
        }
    }

    pub(crate) fn note_unread(&mut self, scope: ScopeId, unread: String) {
        self.scopes[scope.0].unread.get_or_insert(unread);
    }

    /// The scope and those around it, innermost first.
    pub(crate) fn ancestors(&self, scope: ScopeId) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(scope), |&scope| self.scope(scope).parent)
    }

    /// The nearest scope that can bind a name. Skipping empty blocks lets them share cache entries.
    pub(crate) fn nearest_with_names(&self, scope: ScopeId) -> ScopeId {
        let is_bare = |it: &NameScope| it.is_block && it.bindings.is_empty() && it.globs.is_empty();
        self.ancestors(scope).find(|&id| !is_bare(self.scope(id))).unwrap_or(scope)
    }

    pub(crate) fn encloses(&self, outer: ScopeId, inner: ScopeId) -> bool {
        self.ancestors(inner).any(|scope| scope == outer)
    }

    /// The module that `self` names in a scope.
    pub(crate) fn module_of(&self, scope: ScopeId) -> ScopeId {
        self.ancestors(scope).find(|&scope| !self.scope(scope).is_block).unwrap_or(ScopeId::ROOT)
    }

    /// The module that `super` names in a scope.
    pub(crate) fn parent_module(&self, scope: ScopeId) -> Option<ScopeId> {
        self.scope(self.module_of(scope)).parent.map(|parent| self.module_of(parent))
    }
}

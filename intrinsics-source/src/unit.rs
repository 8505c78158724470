//! The scopes and definitions of one crate.

use crate::condition::Choices;
use crate::dependencies::Dependencies;
use crate::macros::Macro;
use crate::syntax::{Argument, Expr, GenericParameter, Path, ReprHint, TypeExpr};
use crate::{Callee, Condition, Edition, Environment, Span};
use foldhash::{HashMap, HashSet};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

/// Tells crates apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct UnitId(usize);

impl UnitId {
    /// The built-in description of `core` and `std`.
    pub(crate) const LIBRARY: Self = Self(0);

    pub(crate) fn fresh() -> Self {
        static NEXT: AtomicUsize = AtomicUsize::new(1);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

/// A module or a block. A scope's id is greater than its parent's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct ScopeId(usize);

impl ScopeId {
    pub(crate) const ROOT: Self = Self(0);

    pub(crate) fn between(range: &std::ops::Range<Self>) -> impl Iterator<Item = Self> + use<> {
        (range.start.0..range.end.0).map(Self)
    }
}

pub(crate) struct Unit {
    pub(crate) id: UnitId,
    pub(crate) edition: Edition,
    pub(crate) dependencies: Dependencies,
    pub(crate) impls: Vec<Impl>,
    /// The `extern crate` items of the root, whose names every module sees.
    pub(crate) extern_prelude: Vec<(Arc<str>, Binding)>,
    /// The crates under `#[macro_use] extern crate`.
    pub(crate) macro_crates: Vec<Arc<str>>,
    /// Every name that some scope binds, to answer most lookups without a search.
    pub(crate) bound_names: HashSet<Arc<str>>,
    /// The scope of [`Environment::type_mappings`].
    pub(crate) mappings: Option<ScopeId>,
    scopes: Vec<Scope>,
}

#[derive(Default)]
pub(crate) struct Scope {
    pub(crate) parent: Option<ScopeId>,
    pub(crate) is_block: bool,
    /// The first token of a block, by which it is known again.
    pub(crate) opening: Option<Span>,
    pub(crate) bindings: HashMap<Arc<str>, Vec<Binding>>,
    pub(crate) globs: Vec<Glob>,
    /// A file or a macro call that wasn't read, and so may define more names.
    pub(crate) gap: Option<String>,
}

#[derive(Clone, Copy)]
pub(crate) enum Visibility {
    Public,
    Within(ScopeId),
}

pub(crate) struct Binding {
    /// Relative to the scope: the scope's own condition is checked on the way in.
    pub(crate) condition: Condition,
    pub(crate) visibility: Visibility,
    pub(crate) definition: Definition,
}

pub(crate) struct Glob {
    pub(crate) condition: Condition,
    pub(crate) visibility: Visibility,
    pub(crate) path: Path,
}

pub(crate) enum Definition {
    Module(ScopeId),
    ExternCrate(Arc<str>),
    Import(Path),
    Type(TypeDefinition),
    Const(Expr),
    /// `None` for a foreign function that is of no interest.
    Function(Option<Callee>),
    Macro(Arc<Macro>),
}

pub(crate) struct TypeDefinition {
    pub(crate) name: Arc<str>,
    pub(crate) generics: Vec<GenericParameter>,
    pub(crate) repr: Choices<ReprHint>,
    pub(crate) shape: Shape,
}

pub(crate) enum Shape {
    Alias(TypeExpr),
    Struct(Choices<TypeExpr>),
    Union(Choices<TypeExpr>),
    Enum(Choices<EnumVariant>),
    Trait,
    /// A type of an `extern` block.
    Opaque,
}

pub(crate) struct EnumVariant {
    pub(crate) has_fields: bool,
    pub(crate) discriminant: Option<Expr>,
}

/// An `impl` block, for the sake of its associated types and constants.
pub(crate) struct Impl {
    pub(crate) scope: ScopeId,
    pub(crate) generics: Vec<GenericParameter>,
    pub(crate) of_trait: Option<Path>,
    pub(crate) self_type: TypeExpr,
    /// With complete conditions, since an `impl` isn't reached through its module.
    pub(crate) members: Choices<(Arc<str>, Argument)>,
}

impl Unit {
    pub(crate) fn new(
        id: UnitId,
        edition: Edition,
        environment: Arc<dyn Environment>,
        depth: usize,
    ) -> Self {
        Self {
            id,
            edition,
            dependencies: Dependencies::new(environment, depth),
            impls: Vec::new(),
            extern_prelude: Vec::new(),
            macro_crates: Vec::new(),
            bound_names: HashSet::default(),
            mappings: None,
            scopes: vec![Scope::default()],
        }
    }

    pub(crate) fn scope(&self, id: ScopeId) -> &Scope {
        &self.scopes[id.0]
    }

    pub(crate) fn add_scope(&mut self, parent: ScopeId, is_block: bool) -> ScopeId {
        self.scopes.push(Scope { parent: Some(parent), is_block, ..Scope::default() });
        ScopeId(self.scopes.len() - 1)
    }

    pub(crate) fn bind(&mut self, scope: ScopeId, name: Arc<str>, binding: Binding) {
        self.bound_names.insert(name.clone());
        self.scopes[scope.0]
            .bindings
            .entry(name)
            .or_insert_with(|| Vec::with_capacity(1))
            .push(binding);
    }

    /// The id that the next scope will get.
    pub(crate) fn next_scope(&self) -> ScopeId {
        ScopeId(self.scopes.len())
    }

    pub(crate) fn set_opening(&mut self, scope: ScopeId, opening: Option<Span>) {
        self.scopes[scope.0].opening = opening;
    }

    /// Adds the names under which `use .. as` imports one of them.
    pub(crate) fn add_aliases(&self, names: &mut HashSet<String>) {
        for (alias, bindings) in self.scopes.iter().flat_map(|scope| &scope.bindings) {
            let renames = |it: &Binding| matches!(&it.definition, Definition::Import(path) if names.contains(path.last_name()));
            if bindings.iter().any(renames) {
                names.insert(alias.to_string());
            }
        }
    }

    pub(crate) fn add_glob(&mut self, scope: ScopeId, glob: Glob) {
        self.scopes[scope.0].globs.push(glob);
    }

    pub(crate) fn note_gap(&mut self, scope: ScopeId, gap: String) {
        self.scopes[scope.0].gap.get_or_insert(gap);
    }

    /// The scope and those around it, innermost first.
    pub(crate) fn ancestors(&self, scope: ScopeId) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(scope), |&scope| self.scope(scope).parent)
    }

    /// Most blocks define nothing, and so have the same names as what is around them.
    pub(crate) fn nearest_with_names(&self, scope: ScopeId) -> ScopeId {
        let is_bare = |it: &Scope| it.is_block && it.bindings.is_empty() && it.globs.is_empty();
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

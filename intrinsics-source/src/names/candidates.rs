//! What a search for a name is given, and what it finds.

use crate::condition::Choices;
use crate::macros::Macro;
use crate::model::{CrateUnit, DefinedAt, ScopeId, TypeDefinition, Visibility};
use crate::syntax::Expr;
use crate::{CfgCondition, Unresolved};
use std::sync::Arc;

/// A scope together with its crate.
#[derive(Clone, Copy)]
pub(crate) struct ScopeRef<'a> {
    pub(crate) unit: &'a CrateUnit,
    pub(crate) scope: ScopeId,
}

/// What a path resolves to.
#[derive(Clone)]
pub(crate) enum Resolution<'a> {
    Module(ScopeRef<'a>),
    Type(ScopeRef<'a>, &'a TypeDefinition),
    Const(ScopeRef<'a>, &'a Expr),
    /// A function, or a `static`. Only a function of the checked crate is a callee.
    Function(Option<crate::CalledItem>),
    DependencyFunction(&'a DefinedAt),
    Macro(&'a Arc<Macro>),
    /// `#[llvm_intrinsic]`
    Attribute,
    Unknown(Unresolved),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Namespace {
    Type,
    Value,
    Macro,
    /// The part of the macros' namespace in which only `#[llvm_intrinsic]` is found.
    Attribute,
}

/// Which dependencies a search may read.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum LoadDeps {
    /// Only this crate and the built-in library are searched.
    Never,
    /// Only the dependencies in the same package or at a path.
    Local,
    /// The dependencies that a path names, but not those behind a module's glob imports.
    Named,
    /// Every dependency that may have the name.
    All,
}

pub(crate) type Candidates<'a> = Choices<Resolution<'a>>;

/// The results of searching scopes for one name.
#[derive(Default)]
pub(super) struct Matches<'a> {
    pub(super) found: Candidates<'a>,
    /// What ranks last: imports that resolve to nothing, which may be for another namespace, and
    /// guesses at what a macro defines.
    pub(super) broken: Candidates<'a>,
    /// Whether a glob has led to the library, to an enum or nowhere, and so may bring in more values.
    pub(super) has_opaque_glob: bool,
}

pub(super) fn always(target: Resolution<'_>) -> Candidates<'_> {
    vec![(CfgCondition::TRUE, target)]
}

pub(super) fn has_unconditional(candidates: &Candidates<'_>) -> bool {
    candidates.iter().any(|(condition, _)| condition.is_true())
}

pub(super) fn under<'a>(
    outer: &CfgCondition,
    candidates: Candidates<'a>,
) -> impl Iterator<Item = (CfgCondition, Resolution<'a>)> {
    candidates.into_iter().map(|(condition, target)| (outer.and(&condition), target))
}

impl<'a> ScopeRef<'a> {
    pub(super) fn root(unit: &'a CrateUnit) -> Self {
        Self { unit, scope: ScopeId::ROOT }
    }

    /// Whether an item of this crate is visible from `viewer`. That is the innermost scope around
    /// all the imports followed so far, or `None` if one was in another crate.
    pub(super) fn is_visible(self, visibility: Visibility, viewer: Option<ScopeId>) -> bool {
        match visibility {
            Visibility::Public => true,
            Visibility::Within(module) => {
                viewer.is_some_and(|viewer| self.unit.encloses(module, viewer))
            }
        }
    }
}

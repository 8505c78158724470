//! What a search for a name is given, and what it finds.

use crate::condition::Choices;
use crate::macros::Macro;
use crate::syntax::Expr;
use crate::unit::{ScopeId, TypeDefinition, Unit, Visibility};
use crate::{Condition, Unresolved};
use std::sync::Arc;

#[derive(Clone, Copy)]
pub(super) struct Place<'a> {
    pub(super) unit: &'a Unit,
    pub(super) scope: ScopeId,
}

#[derive(Clone)]
pub(super) enum Target<'a> {
    Module(Place<'a>),
    Type(Place<'a>, &'a TypeDefinition),
    Const(Place<'a>, &'a Expr),
    Function(Option<crate::Callee>),
    Macro(&'a Arc<Macro>),
    Unknown(Unresolved),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Namespace {
    Type,
    Value,
    Macro,
}

/// Which dependencies a search may read.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Reach {
    Local,
    /// Those that a path names, but not those behind a module's globs.
    Named,
    Everywhere,
}

pub(super) type Candidates<'a> = Choices<Target<'a>>;

pub(super) fn always(target: Target<'_>) -> Candidates<'_> {
    vec![(Condition::TRUE, target)]
}

pub(super) fn is_settled(candidates: &Candidates<'_>) -> bool {
    candidates.iter().any(|(condition, _)| condition.is_true())
}

pub(super) fn under<'a>(
    outer: &Condition,
    candidates: Candidates<'a>,
) -> impl Iterator<Item = (Condition, Target<'a>)> {
    candidates.into_iter().map(|(condition, target)| (outer.and(&condition), target))
}

impl<'a> Place<'a> {
    pub(super) fn root(unit: &'a Unit) -> Self {
        Self { unit, scope: ScopeId::ROOT }
    }

    /// `viewer` is the innermost scope around every importer on the way, if all are in this crate.
    pub(super) fn shows(self, visibility: Visibility, viewer: Option<ScopeId>) -> bool {
        match visibility {
            Visibility::Public => true,
            Visibility::Within(module) => {
                viewer.is_some_and(|viewer| self.unit.encloses(module, viewer))
            }
        }
    }
}

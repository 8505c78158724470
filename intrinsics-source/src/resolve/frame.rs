//! Types that are partly resolved, with the generic arguments that their parts refer to.

use super::integer::Integer;
use crate::model::TypeDefinition;
use crate::names::ScopeRef;
use crate::syntax::{GenericArgument, PathRoot, Segment, TypeExpr};
use intrinsics_core::RustType;
use std::rc::Rc;

/// A type whose outermost constructor is known, and whose parts are still as written.
#[derive(Clone)]
pub(super) enum Head<'a> {
    /// A primitive or a mapped type, of which nothing is left to resolve.
    Known(RustType),
    Str,
    /// A pointer, a tuple, an array or the like.
    Structural(&'a TypeExpr, TypeFrame<'a>),
    /// A definition other than an alias, in a frame that holds its arguments.
    Nominal(&'a TypeDefinition, TypeFrame<'a>),
    /// The generic parameter at this index of an `impl` that is being matched.
    Variable(usize),
}

/// The scope that something is written in, and the generic parameters in force.
#[derive(Clone)]
pub(super) struct TypeFrame<'a> {
    pub(super) place: ScopeRef<'a>,
    pub(super) parameters: Rc<Vec<(&'a str, BoundArgument<'a>)>>,
}

/// What a generic parameter stands for.
#[derive(Clone)]
pub(super) enum BoundArgument<'a> {
    /// An argument is resolved only when needed, so that `PhantomData<T>` works with an unknown
    /// `T`.
    Written(&'a GenericArgument, TypeFrame<'a>),
    Type(Head<'a>),
    Const(i128),
    /// The value of a const parameter of a function.
    Typed(Integer),
}

impl<'a> TypeFrame<'a> {
    pub(super) fn at(place: ScopeRef<'a>) -> Self {
        Self { place, parameters: Rc::default() }
    }

    pub(super) fn bind(&mut self, name: &'a str, value: BoundArgument<'a>) {
        Rc::make_mut(&mut self.parameters).push((name, value));
    }

    /// The value of a path that is just the name of a parameter.
    pub(super) fn parameter(
        &self,
        root: PathRoot,
        segments: &[Segment],
    ) -> Option<&BoundArgument<'a>> {
        let (PathRoot::Relative, [only]) = (root, segments) else { return None };
        self.parameters.iter().find(|(name, _)| **name == *only.name).map(|(_, value)| value)
    }
}

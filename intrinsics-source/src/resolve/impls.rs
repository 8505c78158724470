//! Finds associated types and constants. Bounds are not checked, so exactly one `impl` must match.

use super::frame::{BoundArgument, Head, TypeFrame};
use super::resolver::{Resolved, TypeResolver};
use crate::model::{CrateUnit, Impl};
use crate::names::ScopeRef;
use crate::syntax::{Expr, GenericArgument, RustPath, TypeExpr};
use crate::{Unresolved, UnresolvedKind};
use std::ptr;

/// What each generic parameter of an `impl` has been matched with.
type Solution<'a> = Vec<Option<BoundArgument<'a>>>;

impl<'a> TypeResolver<'a> {
    /// The associated type or constant `<base as of_trait>::name`.
    pub(super) fn member(
        &mut self,
        base: &Head<'a>,
        of_trait: Option<&'a RustPath>,
        name: &str,
        frame: &TypeFrame<'a>,
    ) -> Resolved<BoundArgument<'a>> {
        let of_trait =
            of_trait.map(|path| self.path_head(path.root, &path.segments, frame)).transpose()?;
        if of_trait.is_none()
            && let Some(member) = self.member_beside_type(base, name)
        {
            return Ok(member);
        }
        let mut units: Vec<&'a CrateUnit> = vec![self.names.root, frame.place.unit];
        for head in of_trait.iter().chain([base]) {
            if let Head::Nominal(_, home) = head {
                units.push(home.place.unit);
            }
        }
        units.sort_by_key(|unit| ptr::from_ref(*unit));
        units.dedup_by_key(|unit| unit.id);
        let mut found = Vec::new();
        for unit in units {
            for block in &unit.impls {
                for (condition, (_, value)) in
                    block.members.iter().filter(|(_, member)| *member.0 == *name)
                {
                    match self.match_impl(unit, block, base, of_trait.as_ref()) {
                        Ok(Some(frame)) if self.holds(condition) => {
                            found.push(BoundArgument::Written(value, frame))
                        }
                        Err(reason) if reason.kind == UnresolvedKind::Limit => return Err(reason),
                        // An `impl` that can't be resolved is skipped, since it can't overlap with
                        // one that matches.
                        _ => {}
                    }
                }
            }
        }
        if found.len() > 1 {
            return Err(Unresolved::unsupported(
                name,
                "is in several `impl` blocks that may apply",
            ));
        }
        found.pop().ok_or_else(|| {
            Unresolved::unsupported(name, "is in no `impl` block that was found to apply")
        })
    }

    /// The member from an `impl` without a trait or generics in the type's own scope, which no other
    /// can hide. Most are there, and finding them saves a search of the whole crate.
    fn member_beside_type(&mut self, base: &Head<'a>, name: &str) -> Option<BoundArgument<'a>> {
        let Head::Nominal(_, home) = base else { return None };
        let ScopeRef { unit, scope } = home.place;
        let blocks = unit.scope(scope).impls.iter().map(|index| &unit.impls[*index]);
        for block in blocks.filter(|it| it.of_trait.is_none() && it.generics.is_empty()) {
            for (condition, (_, value)) in block.members.iter().filter(|(_, it)| *it.0 == *name) {
                if let Ok(Some(frame)) = self.match_impl(unit, block, base, None)
                    && self.holds(condition)
                {
                    return Some(BoundArgument::Written(value, frame));
                }
            }
        }
        None
    }

    /// If `block` is for this type and trait, returns the frame in which to resolve its members.
    fn match_impl(
        &mut self,
        unit: &'a CrateUnit,
        block: &'a Impl,
        base: &Head<'a>,
        of_trait: Option<&Head<'a>>,
    ) -> Resolved<Option<TypeFrame<'a>>> {
        let mut frame = TypeFrame::at(ScopeRef { unit, scope: block.scope });
        let mut open = frame.clone();
        for (index, parameter) in block.generics.iter().enumerate() {
            open.bind(&parameter.name, BoundArgument::Type(Head::Variable(index)));
        }
        let mut solution = vec![None; block.generics.len()];
        if !self.unify_written(&block.self_type, &open, base, &mut solution)? {
            return Ok(None);
        }
        if let Some(wanted) = of_trait {
            let Some(path) = &block.of_trait else { return Ok(None) };
            open.bind("Self", BoundArgument::Type(base.clone()));
            let implemented = self.path_head(path.root, &path.segments, &open)?;
            if !self.unify(&implemented, wanted, &mut solution)? {
                return Ok(None);
            }
        }
        frame.bind("Self", BoundArgument::Type(base.clone()));
        for (parameter, value) in block.generics.iter().zip(solution) {
            let Some(value) = value else { return Ok(None) };
            frame.bind(&parameter.name, value);
        }
        Ok(Some(frame))
    }

    fn unify_written(
        &mut self,
        pattern: &'a TypeExpr,
        frame: &TypeFrame<'a>,
        actual: &Head<'a>,
        solution: &mut Solution<'a>,
    ) -> Resolved<bool> {
        let pattern = self.head(pattern, frame)?;
        self.unify(&pattern, actual, solution)
    }

    /// Whether `actual` fits `pattern`, a type of an `impl`'s header. What the `impl`'s parameters must
    /// be for that goes into `solution`.
    fn unify(
        &mut self,
        pattern: &Head<'a>,
        actual: &Head<'a>,
        solution: &mut Solution<'a>,
    ) -> Resolved<bool> {
        self.nested(|resolver| match (pattern, actual) {
            (Head::Variable(index), _) => match solution
                .get_mut(*index)
                .and_then(|slot| slot.replace(BoundArgument::Type(actual.clone())))
            {
                Some(BoundArgument::Type(earlier)) => resolver.unify(&earlier, actual, solution),
                _ => Ok(true),
            },
            (Head::Known(left), Head::Known(right)) => Ok(left == right),
            (Head::Str, Head::Str) => Ok(true),
            (Head::Nominal(left, left_frame), Head::Nominal(right, right_frame))
                if ptr::eq(*left, *right) =>
            {
                let arguments = left_frame.parameters.iter().zip(right_frame.parameters.iter());
                for (parameter, ((_, pattern), (_, actual))) in left.generics.iter().zip(arguments)
                {
                    if !resolver.unify_arguments(pattern, actual, parameter.is_const, solution)? {
                        return Ok(false);
                    }
                }
                Ok(true)
            }
            (Head::Structural(left, left_frame), Head::Structural(right, right_frame)) => {
                resolver.unify_parts((left, left_frame), (right, right_frame), solution)
            }
            _ => Ok(false),
        })
    }

    fn unify_arguments(
        &mut self,
        pattern: &BoundArgument<'a>,
        actual: &BoundArgument<'a>,
        is_const: bool,
        solution: &mut Solution<'a>,
    ) -> Resolved<bool> {
        if !is_const {
            let (pattern, actual) = (self.value_head(pattern)?, self.value_head(actual)?);
            return self.unify(&pattern, &actual, solution);
        }
        let actual = self.value_constant(actual)?;
        match pattern {
            BoundArgument::Written(GenericArgument::Type(name), frame)
                if self.solve_constant(name, frame, actual, solution) =>
            {
                Ok(true)
            }
            _ => Ok(self.value_constant(pattern)? == actual),
        }
    }

    /// Whether `name` is a parameter of the `impl` that can have the value `actual`.
    fn solve_constant(
        &mut self,
        name: &'a TypeExpr,
        frame: &TypeFrame<'a>,
        actual: i128,
        solution: &mut Solution<'a>,
    ) -> bool {
        let Ok(Head::Variable(index)) = self.head(name, frame) else { return false };
        let value =
            solution.get_mut(index).map(|slot| slot.get_or_insert(BoundArgument::Const(actual)));
        matches!(value, Some(BoundArgument::Const(value)) if *value == actual)
    }

    fn unify_parts(
        &mut self,
        (pattern, open): (&'a TypeExpr, &TypeFrame<'a>),
        (actual, frame): (&'a TypeExpr, &TypeFrame<'a>),
        solution: &mut Solution<'a>,
    ) -> Resolved<bool> {
        let parts: Vec<(&TypeExpr, &TypeExpr)> = match (pattern, actual) {
            (TypeExpr::Never, TypeExpr::Never) => Vec::new(),
            (TypeExpr::Tuple(left), TypeExpr::Tuple(right)) if left.len() == right.len() => {
                left.iter().zip(right).collect()
            }
            (
                TypeExpr::Pointer { pointee: left, kind },
                TypeExpr::Pointer { pointee: right, kind: other },
            ) if kind == other => vec![(left, right)],
            (TypeExpr::Array(left, wanted), TypeExpr::Array(right, length)) => {
                let length = self.constant(length, frame)?;
                let solved = matches!(&**wanted, Expr::Named(name) if self.solve_constant(name, open, length, solution));
                if !solved && self.constant(wanted, open)? != length {
                    return Ok(false);
                }
                vec![(left, right)]
            }
            _ => return Ok(false),
        };
        for (pattern, actual) in parts {
            let actual = self.head(actual, frame)?;
            if !self.unify_written(pattern, open, &actual, solution)? {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

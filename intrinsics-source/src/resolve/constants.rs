//! Evaluates integer and `bool` constants.

use super::frame::{BoundArgument, Head, TypeFrame};
use super::integer::{Integer, apply, associated, compare, fits_any_shifted, truncate, with_sign};
use super::resolver::{Resolved, TypeResolver};
use crate::Unresolved;
use crate::names::{Namespace, Resolution};
use crate::syntax::{Expr, GenericArgument, Operator, RustPath, TypeExpr};
use intrinsics_core::{IntType, RustType};
use std::mem;
use std::ops::{Bound, RangeBounds};

impl<'a> TypeResolver<'a> {
    pub(super) fn constant(
        &mut self,
        expression: &'a Expr,
        frame: &TypeFrame<'a>,
    ) -> Resolved<i128> {
        Ok(self.integer(expression, None, frame)?.value)
    }

    pub(super) fn value_constant(&mut self, value: &BoundArgument<'a>) -> Resolved<i128> {
        Ok(self.argument_integer(value)?.value)
    }

    /// `expected` is the type that the surroundings give to a literal without a suffix.
    pub(super) fn integer(
        &mut self,
        expression: &'a Expr,
        expected: Option<IntType>,
        frame: &TypeFrame<'a>,
    ) -> Resolved<Integer> {
        self.nested(|resolver| match expression {
            Expr::Literal(value, ty) => match ty.or(expected) {
                Some(ty) => resolver.wrapped(*value, ty),
                None => Ok(Integer::new(*value, None)),
            },
            Expr::Bool(value) => Ok(Integer::of_bool(*value)),
            Expr::OtherLiteral => Err(resolver.inexact()),
            Expr::Named(name) => resolver.named_integer(name, expected, frame),
            Expr::Binary(operator @ (Operator::ShiftLeft | Operator::ShiftRight), left, right) => {
                let left = resolver.integer(left, expected, frame)?;
                let by = resolver.constant(right, frame)?;
                resolver.shift(*operator, left, by)
            }
            Expr::Binary(operator, left, right) => {
                let (left, right) = resolver.operands(left, right, expected, frame)?;
                let value = apply(*operator, left.value, right.value);
                let value = value.ok_or_else(|| resolver.inexact())?;
                let Some(ty) = left.ty.or(right.ty) else { return Ok(Integer { value, ..left }) };
                resolver.exact(value, ty)
            }
            Expr::Compare(comparison, left, right) => {
                let (left, right) = resolver.operands(left, right, None, frame)?;
                Ok(Integer::of_bool(compare(*comparison, left.value, right.value)))
            }
            Expr::Within(value, ranges) => {
                resolver.is_within(value, ranges, frame).map(Integer::of_bool)
            }
            Expr::If(parts) => resolver.branch(parts, expected, frame),
            Expr::Const(value) | Expr::Variable(value) => resolver.integer(value, expected, frame),
            Expr::Negate(operand) => {
                let Integer { value, ty, .. } = resolver.integer(operand, expected, frame)?;
                let value = value.checked_neg().ok_or_else(|| resolver.inexact())?;
                ty.map_or(Ok(Integer::new(value, None)), |ty| resolver.exact(value, ty))
            }
            Expr::CastSign(operand, is_signed) => {
                let Integer { value, ty, .. } = resolver.integer(operand, None, frame)?;
                let ty = ty.and_then(|ty| with_sign(ty, *is_signed));
                resolver.wrapped(value, ty.ok_or_else(|| resolver.inexact())?)
            }
            Expr::Not(operand) => match resolver.integer(operand, expected, frame)? {
                Integer { value, is_bool: true, .. } => Ok(Integer::of_bool(value == 0)),
                Integer { value, ty: Some(ty), .. } => resolver.wrapped(!value, ty),
                _ => Err(resolver.inexact()),
            },
            Expr::Cast(value, ty) => {
                let ty =
                    resolver.cast_type(ty, expected, frame).ok_or_else(|| resolver.inexact())?;
                let value = resolver.constant(value, frame)?;
                resolver.wrapped(value, ty)
            }
            Expr::Typed(value, ty) => match resolver.head(ty, frame) {
                Ok(Head::Known(RustType::Int(ty))) => resolver.integer(value, Some(ty), frame),
                _ => {
                    let outer = mem::replace(&mut resolver.is_any_width, true);
                    let value = resolver.integer(value, None, frame);
                    resolver.is_any_width = outer;
                    value
                }
            },
            Expr::Unresolved(reason) => Err(reason.clone()),
        })
    }

    /// The integer type that a cast gives. `as _` gives the expected one.
    pub(super) fn cast_type(
        &mut self,
        ty: &'a TypeExpr,
        expected: Option<IntType>,
        frame: &TypeFrame<'a>,
    ) -> Option<IntType> {
        if matches!(ty, TypeExpr::Path(path) if path.as_name() == Some("_")) {
            return expected;
        }
        match self.head(ty, frame) {
            Ok(Head::Known(RustType::Int(ty))) => Some(ty),
            _ => None,
        }
    }

    pub(super) fn truth(&mut self, test: &'a Expr, frame: &TypeFrame<'a>) -> Resolved<bool> {
        let result = self.integer(test, None, frame)?;
        if result.is_bool { Ok(result.value != 0) } else { Err(self.inexact()) }
    }

    fn branch(
        &mut self,
        [test, then, otherwise]: &'a [Expr; 3],
        expected: Option<IntType>,
        frame: &TypeFrame<'a>,
    ) -> Resolved<Integer> {
        let taken = if self.truth(test, frame)? { then } else { otherwise };
        self.integer(taken, expected, frame)
    }

    fn is_within(
        &mut self,
        value: &'a Expr,
        ranges: &'a [(Bound<Expr>, Bound<Expr>)],
        frame: &TypeFrame<'a>,
    ) -> Resolved<bool> {
        let Integer { value, ty, .. } = self.integer(value, None, frame)?;
        let mut bound = |end: &'a Bound<Expr>| -> Resolved<_> {
            Ok(match end {
                Bound::Included(end) => Bound::Included(self.integer(end, ty, frame)?.value),
                Bound::Excluded(end) => Bound::Excluded(self.integer(end, ty, frame)?.value),
                Bound::Unbounded => Bound::Unbounded,
            })
        };
        for (start, end) in ranges {
            if (bound(start)?, bound(end)?).contains(&value) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Evaluates two operands that have one type, which either may state.
    fn operands(
        &mut self,
        left: &'a Expr,
        right: &'a Expr,
        expected: Option<IntType>,
        frame: &TypeFrame<'a>,
    ) -> Resolved<(Integer, Integer)> {
        let first = self.integer(left, expected, frame);
        let known = first.as_ref().ok().and_then(|it| it.ty).or(expected);
        let second = self.integer(right, known, frame)?;
        if known.is_none() && second.ty.is_some() {
            return Ok((self.integer(left, second.ty, frame)?, second));
        }
        Ok((first?, second))
    }

    fn shift(&mut self, operator: Operator, left: Integer, by: i128) -> Resolved<Integer> {
        let value = apply(operator, left.value, by).ok_or_else(|| self.inexact())?;
        let may_wrap = self.is_any_width && operator == Operator::ShiftLeft;
        match left.ty {
            Some(ty) => self.sized(ty, |bits| {
                truncate(value, bits, ty.is_signed()).filter(|_| by < bits.into())
            }),
            None if may_wrap && !fits_any_shifted(value, by) => Err(self.inexact()),
            None => Ok(Integer::new(value, None)),
        }
    }

    /// Fails if the value overflows its type.
    pub(super) fn exact(&mut self, value: i128, ty: IntType) -> Resolved<Integer> {
        self.sized(ty, |bits| truncate(value, bits, ty.is_signed()).filter(|it| *it == value))
    }

    fn wrapped(&mut self, value: i128, ty: IntType) -> Resolved<Integer> {
        self.sized(ty, |bits| truncate(value, bits, ty.is_signed()))
    }

    /// Computes a value from the width of its type. The target is asked only if that matters.
    fn sized(&mut self, ty: IntType, at: impl Fn(u32) -> Option<i128>) -> Resolved<Integer> {
        let [tiny, narrow, wide] = [16, 32, 64].map(|pointer| at(ty.bits(pointer)));
        let value = if tiny == narrow && narrow == wide {
            wide
        } else if let Some(pointer) = self.pointer_width() {
            at(ty.bits(pointer))
        } else {
            wide.filter(|_| narrow == wide)
        };
        value.map(|value| Integer::new(value, Some(ty))).ok_or_else(|| self.inexact())
    }

    fn argument_integer(&mut self, value: &BoundArgument<'a>) -> Resolved<Integer> {
        match value {
            BoundArgument::Const(value) => Ok(Integer::new(*value, None)),
            BoundArgument::Typed(value) => Ok(*value),
            BoundArgument::Written(GenericArgument::Const(expression), frame) => {
                self.integer(expression, None, frame)
            }
            BoundArgument::Written(GenericArgument::Type(name), frame) => {
                self.named_integer(name, None, frame)
            }
            BoundArgument::Type(_) => Err(self.inexact()),
        }
    }

    fn named_integer(
        &mut self,
        name: &'a TypeExpr,
        expected: Option<IntType>,
        frame: &TypeFrame<'a>,
    ) -> Resolved<Integer> {
        self.nested(|resolver| match name {
            TypeExpr::Path(path) => resolver.path_integer(path, frame),
            TypeExpr::Projection { base, of_trait, name } => {
                let base = resolver.head(base, frame)?;
                resolver.member_integer(&base, of_trait.as_ref(), name, frame)
            }
            TypeExpr::Choice(choices) => {
                let chosen = resolver.choose(choices)?;
                resolver.named_integer(chosen, expected, frame)
            }
            TypeExpr::Const(expression) => resolver.integer(expression, expected, frame),
            TypeExpr::Unresolved(reason) => Err(reason.clone()),
            _ => Err(resolver.inexact()),
        })
    }

    fn path_integer(&mut self, path: &'a RustPath, frame: &TypeFrame<'a>) -> Resolved<Integer> {
        if let Some(value) = frame.parameter(path.root, &path.segments) {
            return self.argument_integer(value);
        }
        let owner = &path.segments[..path.segments.len() - 1];
        if !owner.is_empty()
            && let Ok(base) = self.path_head(path.root, owner, frame)
        {
            return self.member_integer(&base, None, path.last_name(), frame);
        }
        match self.lookup(frame.place, path.root, &path.segments, Namespace::Value)? {
            Resolution::Const(place, value) => self.integer(value, None, &TypeFrame::at(place)),
            _ => Err(self.inexact()),
        }
    }

    fn member_integer(
        &mut self,
        base: &Head<'a>,
        of_trait: Option<&'a RustPath>,
        name: &str,
        frame: &TypeFrame<'a>,
    ) -> Resolved<Integer> {
        if let (Head::Known(RustType::Int(ty)), None, "BITS" | "MIN" | "MAX") =
            (base, of_trait, name)
        {
            let found = self.sized(*ty, |bits| associated(name, bits, ty.is_signed()))?;
            return Ok(Integer {
                ty: Some(if name == "BITS" { IntType::U32 } else { *ty }),
                ..found
            });
        }
        let member = self.member(base, of_trait, name, frame)?;
        self.argument_integer(&member)
    }

    fn inexact(&self) -> Unresolved {
        Unresolved::unsupported(self.text, "has a constant that could not be evaluated")
    }
}

//! Evaluates integer constants.

use super::frame::{Frame, GenericArg, Head};
use super::integer::{Integer, apply, associated, fits_any_shifted, truncate};
use super::resolver::{Resolved, TypeResolver};
use crate::Unresolved;
use crate::names::{Namespace, Resolution};
use crate::syntax::{Argument, Expr, Operator, Path, TypeExpr};
use intrinsics_core::{IntType, RustType};
use std::mem;

impl<'a> TypeResolver<'a> {
    pub(super) fn constant(&mut self, expression: &'a Expr, frame: &Frame<'a>) -> Resolved<i128> {
        Ok(self.integer(expression, None, frame)?.value)
    }

    pub(super) fn value_constant(&mut self, value: &GenericArg<'a>) -> Resolved<i128> {
        Ok(self.argument_integer(value)?.value)
    }

    /// `expected` is the type that the surroundings give to a literal without a suffix.
    pub(super) fn integer(
        &mut self,
        expression: &'a Expr,
        expected: Option<IntType>,
        frame: &Frame<'a>,
    ) -> Resolved<Integer> {
        self.nested(|resolver| match expression {
            Expr::Literal(value, ty) => match ty.or(expected) {
                Some(ty) => resolver.wrapped(*value, ty),
                None => Ok(Integer { value: *value, ty: None }),
            },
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
                let Some(ty) = left.ty.or(right.ty) else { return Ok(Integer { value, ty: None }) };
                resolver.sized(ty, |bits| {
                    truncate(value, bits, ty.is_signed()).filter(|it| *it == value)
                })
            }
            Expr::Not(operand) => match resolver.integer(operand, expected, frame)? {
                Integer { value, ty: Some(ty) } => resolver.wrapped(!value, ty),
                _ => Err(resolver.inexact()),
            },
            Expr::Cast(value, ty) => match resolver.head(ty, frame)? {
                Head::Primitive(RustType::Int(ty)) => {
                    let value = resolver.constant(value, frame)?;
                    resolver.wrapped(value, ty)
                }
                _ => Err(resolver.inexact()),
            },
            Expr::Typed(value, ty) => match resolver.head(ty, frame) {
                Ok(Head::Primitive(RustType::Int(ty))) => resolver.integer(value, Some(ty), frame),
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

    /// Evaluates two operands that have one type, which either may state.
    fn operands(
        &mut self,
        left: &'a Expr,
        right: &'a Expr,
        expected: Option<IntType>,
        frame: &Frame<'a>,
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
            None => Ok(Integer { value, ty: None }),
        }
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
        value.map(|value| Integer { value, ty: Some(ty) }).ok_or_else(|| self.inexact())
    }

    fn argument_integer(&mut self, value: &GenericArg<'a>) -> Resolved<Integer> {
        match value {
            GenericArg::Const(value) => Ok(Integer { value: *value, ty: None }),
            GenericArg::Written(Argument::Const(expression), frame) => {
                self.integer(expression, None, frame)
            }
            GenericArg::Written(Argument::Type(name), frame) => {
                self.named_integer(name, None, frame)
            }
            GenericArg::Type(_) => Err(self.inexact()),
        }
    }

    fn named_integer(
        &mut self,
        name: &'a TypeExpr,
        expected: Option<IntType>,
        frame: &Frame<'a>,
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

    fn path_integer(&mut self, path: &'a Path, frame: &Frame<'a>) -> Resolved<Integer> {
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
            Resolution::Const(place, value) => self.integer(value, None, &Frame::at(place)),
            _ => Err(self.inexact()),
        }
    }

    fn member_integer(
        &mut self,
        base: &Head<'a>,
        of_trait: Option<&'a Path>,
        name: &str,
        frame: &Frame<'a>,
    ) -> Resolved<Integer> {
        if let (Head::Primitive(RustType::Int(ty)), None, "BITS" | "MIN" | "MAX") =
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

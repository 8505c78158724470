//! Evaluates integer constants.

use super::frame::{Frame, GenericArg, Head};
use super::resolver::{Resolved, TypeResolver};
use crate::Unresolved;
use crate::names::{Namespace, Resolution};
use crate::syntax::{Argument, Expr, Operator, Path, TypeExpr};
use intrinsics_core::{IntType, RustType};

impl<'a> TypeResolver<'a> {
    pub(super) fn constant(&mut self, expression: &'a Expr, frame: &Frame<'a>) -> Resolved<i128> {
        self.nested(|resolver| match expression {
            Expr::Literal(value) => Ok(*value),
            Expr::Named(name) => resolver.named_constant(name, frame),
            Expr::Binary(operator, left, right) => {
                let (left, right) =
                    (resolver.constant(left, frame)?, resolver.constant(right, frame)?);
                let may_wrap = resolver.is_any_width && *operator == Operator::ShiftLeft;
                let value = apply(*operator, left, right);
                value
                    .filter(|it| !may_wrap || fits_any_shifted(*it, right))
                    .ok_or_else(|| resolver.inexact())
            }
            Expr::Cast(value, ty) => match resolver.head(ty, frame)? {
                Head::Primitive(RustType::Int(integer)) => {
                    cast(resolver.constant(value, frame)?, integer)
                        .ok_or_else(|| resolver.inexact())
                }
                _ => Err(resolver.inexact()),
            },
            Expr::Unresolved(reason) => Err(reason.clone()),
        })
    }

    pub(super) fn value_constant(&mut self, value: &GenericArg<'a>) -> Resolved<i128> {
        match value {
            GenericArg::Const(value) => Ok(*value),
            GenericArg::Written(Argument::Const(expression), frame) => {
                self.constant(expression, frame)
            }
            GenericArg::Written(Argument::Type(name), frame) => self.named_constant(name, frame),
            GenericArg::Type(_) => Err(self.inexact()),
        }
    }

    fn named_constant(&mut self, name: &'a TypeExpr, frame: &Frame<'a>) -> Resolved<i128> {
        self.nested(|resolver| match name {
            TypeExpr::Path(path) => resolver.path_constant(path, frame),
            TypeExpr::Projection { base, of_trait, name } => {
                let base = resolver.head(base, frame)?;
                let member = resolver.member(&base, of_trait.as_ref(), name, frame)?;
                resolver.value_constant(&member)
            }
            TypeExpr::Choice(choices) => {
                let chosen = resolver.choose(choices)?;
                resolver.named_constant(chosen, frame)
            }
            TypeExpr::Const(expression) => resolver.constant(expression, frame),
            TypeExpr::Unresolved(reason) => Err(reason.clone()),
            _ => Err(resolver.inexact()),
        })
    }

    fn path_constant(&mut self, path: &'a Path, frame: &Frame<'a>) -> Resolved<i128> {
        if let Some(value) = frame.parameter(path.root, &path.segments) {
            return self.value_constant(value);
        }
        let owner = &path.segments[..path.segments.len() - 1];
        if !owner.is_empty()
            && let Ok(base) = self.path_head(path.root, owner, frame)
        {
            let member = self.member(&base, None, path.last_name(), frame)?;
            return self.value_constant(&member);
        }
        match self.lookup(frame.place, path.root, &path.segments, Namespace::Value)? {
            Resolution::Const(place, value) => self.constant(value, &Frame::at(place)),
            _ => Err(self.inexact()),
        }
    }

    fn inexact(&self) -> Unresolved {
        Unresolved::unsupported(self.text, "has a constant that could not be evaluated")
    }
}

fn apply(operator: Operator, left: i128, right: i128) -> Option<i128> {
    match operator {
        Operator::Add => left.checked_add(right),
        Operator::Subtract => left.checked_sub(right),
        Operator::Multiply => left.checked_mul(right),
        Operator::Divide => left.checked_div(right),
        Operator::Remainder => left.checked_rem(right),
        Operator::ShiftLeft => left.checked_mul(2_i128.checked_pow(right.try_into().ok()?)?),
        Operator::ShiftRight => left.checked_shr(right.try_into().ok()?),
        Operator::And => Some(left & right),
        Operator::Or => Some(left | right),
        Operator::Xor => Some(left ^ right),
    }
}

/// Whether `value` fits the narrowest signed type that allows a shift by `bits`. If so, the shift
/// overflows in no type.
fn fits_any_shifted(value: i128, bits: i128) -> bool {
    let width = (bits as u32 + 1).next_power_of_two().max(8);
    truncate(value, width, true) == Some(value)
}

/// Returns `None` if the result depends on the pointer width, or doesn't fit an `i128`.
fn cast(value: i128, to: IntType) -> Option<i128> {
    let is_pointer_sized = matches!(to, IntType::Isize | IntType::Usize);
    truncate(value, to.bits(32), to.is_signed()).filter(|&cast| !is_pointer_sized || cast == value)
}

/// Wraps `value` into an integer of this width. Returns `None` if an `i128` can't hold the result.
fn truncate(value: i128, bits: u32, is_signed: bool) -> Option<i128> {
    if bits >= 128 {
        return (is_signed || value >= 0).then_some(value);
    }
    let offset = if is_signed { 1 << (bits - 1) } else { 0 };
    Some(value.wrapping_add(offset).rem_euclid(1 << bits) - offset)
}

//! Finds the arithmetic on constants that a build with overflow checks leaves to run time.
//!
//! rustc turns a checked `*`, and a checked `+` or `-` of signed integers, into a call of an
//! `llvm.*.with.overflow` intrinsic, whose result is no constant until LLVM optimises. It checks the
//! other operators with plain instructions, which LLVM folds as they are built.

use super::frame::TypeFrame;
use super::integer::with_sign;
use super::resolver::TypeResolver;
use crate::syntax::{Expr, Operator};
use intrinsics_core::IntType;

/// Stands for an integer type that is unknown. It is unsigned, so only `*` counts, as it does in any type.
pub(super) const ANY_INTEGER: IntType = IntType::U32;

/// What an expression itself says of its type.
#[derive(Clone, Copy)]
enum StatedType {
    Integer(IntType),
    /// It is an integer whose type the surroundings give.
    Inferred,
    /// It may be no integer.
    Other,
}

impl StatedType {
    /// What two operands of one type say together: an integer type wins, and `Inferred` says nothing.
    fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::Integer(_), _) | (_, Self::Inferred) => self,
            _ => other,
        }
    }

    /// The stated integer type, or else the `expected` one.
    fn or(self, expected: Option<IntType>) -> Option<IntType> {
        if let Self::Integer(ty) = self { Some(ty) } else { expected }
    }
}

impl<'a> TypeResolver<'a> {
    /// `expected` is the type that the surroundings give. Without one, a literal is an `i32`.
    pub(super) fn is_overflow_checked(
        &mut self,
        expression: &'a Expr,
        expected: Option<IntType>,
        frame: &TypeFrame<'a>,
    ) -> bool {
        let any = |resolver: &mut Self, operands: &[&'a Expr], ty| {
            operands.iter().any(|it| resolver.is_overflow_checked(it, ty, frame))
        };
        match expression {
            // rustc evaluates a `const` block itself.
            Expr::Const(_) => false,
            Expr::Binary(Operator::ShiftLeft | Operator::ShiftRight, left, right) => {
                any(self, &[left], expected) || any(self, &[right], None)
            }
            Expr::Binary(operator, left, right) => {
                let stated = self.stated(expression, frame);
                let ty = stated.or(expected);
                let is_checked = match operator {
                    _ if matches!(stated, StatedType::Other) => false,
                    Operator::Add | Operator::Subtract => ty.is_none_or(IntType::is_signed),
                    _ => *operator == Operator::Multiply,
                };
                is_checked || any(self, &[left, right], ty)
            }
            Expr::Compare(_, left, right) => {
                let ty = self.stated(left, frame).and(self.stated(right, frame)).or(None);
                any(self, &[left, right], ty)
            }
            Expr::Negate(operand) | Expr::Not(operand) => any(self, &[operand], expected),
            // Any other use of a variable may decide its type.
            Expr::Variable(value) => any(self, &[value], expected.or(Some(ANY_INTEGER))),
            Expr::Typed(value, ty) => {
                let ty = self.cast_type(ty, expected, frame);
                any(self, &[value], ty.or(Some(ANY_INTEGER)))
            }
            Expr::Cast(value, _) | Expr::CastSign(value, _) => any(self, &[value], None),
            _ => any(self, &expression.operands(), expected.or(Some(ANY_INTEGER))),
        }
    }

    fn stated(&mut self, expression: &'a Expr, frame: &TypeFrame<'a>) -> StatedType {
        let integer = |ty: Option<IntType>| ty.map_or(StatedType::Other, StatedType::Integer);
        match expression {
            Expr::Literal(_, ty) => ty.map_or(StatedType::Inferred, StatedType::Integer),
            Expr::Named(_) => {
                integer(self.integer(expression, None, frame).ok().and_then(|it| it.ty))
            }
            Expr::Binary(Operator::ShiftLeft | Operator::ShiftRight, value, _)
            | Expr::Negate(value)
            | Expr::Not(value)
            | Expr::Const(value)
            | Expr::Variable(value) => self.stated(value, frame),
            Expr::Binary(_, left, right) => self.stated(left, frame).and(self.stated(right, frame)),
            Expr::Cast(_, ty) | Expr::Typed(_, ty) => integer(self.cast_type(ty, None, frame)),
            Expr::CastSign(value, is_signed) => {
                integer(self.stated(value, frame).or(None).and_then(|ty| with_sign(ty, *is_signed)))
            }
            _ => StatedType::Other,
        }
    }
}

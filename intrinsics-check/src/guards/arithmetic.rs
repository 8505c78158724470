//! LLVM's operations on integers of up to 128 bits, and on the atoms that stand for them.

use intrinsics_ir::{ComparePredicate, Opcode};

use super::value::Atom;

/// An operation on one or two integers of `bits` bits.
#[derive(Clone, Copy, Debug)]
pub(super) struct Operation {
    pub(super) kind: OperationKind,
    pub(super) bits: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum OperationKind {
    Binary(Opcode),
    Compare(ComparePredicate),
    /// The left operand if the comparison holds, or else the right, as in `llvm.umin`.
    Extreme(ComparePredicate),
    /// `trunc`, `zext` or `sext` of the left operand.
    Resize {
        to: u32,
        is_signed: bool,
    },
}

/// The lowest `bits` bits of a number.
pub(super) fn truncated(number: u128, bits: u32) -> u128 {
    if bits >= 128 { number } else { number & ((1 << bits) - 1) }
}

pub(super) fn signed(number: u128, bits: u32) -> i128 {
    (number << (128 - bits)).cast_signed() >> (128 - bits)
}

impl Operation {
    pub(super) fn apply(self, left: Atom, right: Atom) -> Atom {
        use Atom::{Address, Integer, Undefined, Unknown};
        use OperationKind::{Binary, Compare};
        let ones = truncated(u128::MAX, self.bits);
        match (self.kind, left, right) {
            (_, Atom::Tested, _) | (_, _, Atom::Tested) => Atom::Tested,
            (_, Integer(left), Integer(right)) => self.fold(left, right),
            (Binary(Opcode::And), Integer(0), _) | (Binary(Opcode::And), _, Integer(0)) => {
                Integer(0)
            }
            (Binary(Opcode::Or), Integer(all), _) | (Binary(Opcode::Or), _, Integer(all))
                if all == ones =>
            {
                Integer(ones)
            }
            // This is how a tag and a payload that it doesn't use are packed into one integer.
            (Binary(Opcode::Or), Undefined, other) | (Binary(Opcode::Or), other, Undefined)
                if self.bits > 1 =>
            {
                other
            }
            (_, Undefined, _) | (_, _, Undefined) => Undefined,
            (_, Unknown(left), Unknown(right)) => Unknown(left.max(right)),
            (_, Unknown(source), _) | (_, _, Unknown(source)) => Unknown(source),
            (Compare(ComparePredicate::Eq), Address(_), Integer(0)) => Integer(0),
            (Compare(ComparePredicate::Ne), Address(_), Integer(0)) => Integer(1),
            _ => Atom::INPUT,
        }
    }

    /// Whether an address among its operands can't be made again from the result.
    pub(super) fn forgets_addresses(self) -> bool {
        matches!(self.kind, OperationKind::Compare(_))
    }

    fn fold(self, left: u128, right: u128) -> Atom {
        let bits = self.bits;
        let result = match self.kind {
            OperationKind::Compare(predicate) => {
                return Atom::Integer(self.holds(predicate, left, right).into());
            }
            OperationKind::Extreme(predicate) if self.holds(predicate, left, right) => Some(left),
            OperationKind::Extreme(_) => Some(right),
            OperationKind::Resize { to, is_signed } => {
                let wide = if is_signed { signed(left, bits).cast_unsigned() } else { left };
                return Atom::Integer(truncated(wide, to));
            }
            OperationKind::Binary(opcode) => match opcode {
                Opcode::Add => Some(left.wrapping_add(right)),
                Opcode::Sub => Some(left.wrapping_sub(right)),
                Opcode::Mul => Some(left.wrapping_mul(right)),
                Opcode::And => Some(left & right),
                Opcode::Or => Some(left | right),
                Opcode::Xor => Some(left ^ right),
                Opcode::UDiv => left.checked_div(right),
                Opcode::URem => left.checked_rem(right),
                Opcode::Shl | Opcode::LShr | Opcode::AShr if right >= u128::from(bits) => None,
                Opcode::Shl => Some(left << right),
                Opcode::LShr => Some(left >> right),
                Opcode::AShr => Some((signed(left, bits) >> right).cast_unsigned()),
                _ => return Atom::INPUT,
            },
        };
        result.map_or(Atom::Undefined, |number| Atom::Integer(truncated(number, bits)))
    }

    fn holds(self, predicate: ComparePredicate, left: u128, right: u128) -> bool {
        use ComparePredicate::{Eq, Sge, Sgt, Sle, Slt, Uge, Ugt, Ule, Ult};
        let order = match predicate {
            Sgt | Sge | Slt | Sle => signed(left, self.bits).cmp(&signed(right, self.bits)),
            _ => left.cmp(&right),
        };
        match predicate {
            Eq => order.is_eq(),
            Ugt | Sgt => order.is_gt(),
            Uge | Sge => order.is_ge(),
            Ult | Slt => order.is_lt(),
            Ule | Sle => order.is_le(),
            _ => order.is_ne(),
        }
    }
}

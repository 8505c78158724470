//! What the verifier asks of a few intrinsics' types beyond their definitions.

use crate::{Constraint, Operand, Scalar, Slots};

/// A condition on the slots of an overloaded intrinsic.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Condition {
    /// The slot meets a further constraint.
    Meets(u8, Constraint),
    /// The slot's element is `i1`.
    Mask(u8),
    /// The slot's element is an even number of bytes.
    EvenBytes(u8),
    /// Two slots have the same lanes, or neither is a vector.
    SameLanes(u8, u8),
    /// Two slots have the same element.
    SameElement(u8, u8),
}

impl Condition {
    /// Whether it holds. An aggregate meets none.
    pub const fn holds(self, slots: &Slots) -> bool {
        let (first, second) = match self {
            Self::Meets(slot, _) | Self::Mask(slot) | Self::EvenBytes(slot) => (slot, slot),
            Self::SameLanes(first, second) | Self::SameElement(first, second) => (first, second),
        };
        let (Some(Operand::Value(first)), Some(Operand::Value(second))) =
            (slots.get(first), slots.get(second))
        else {
            return false;
        };
        match self {
            Self::Meets(_, constraint) => constraint.admits(first),
            Self::Mask(_) => matches!(first.element, Scalar::Int(1)),
            Self::EvenBytes(_) => matches!(first.element.bits(), Some(bits) if bits % 16 == 0),
            Self::SameLanes(..) => first.lanes.equals(second.lanes),
            Self::SameElement(..) => first.element.equals(second.element),
        }
    }
}

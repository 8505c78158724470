//! What an intrinsic asks of one result or parameter.

use crate::{Lanes, Scalar, ValueType};

/// One position in the signature of an intrinsic.
///
/// An overloaded intrinsic has *slots*: types that the caller chooses, and that its name spells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Term {
    /// Exactly this type.
    Exact(ValueType),
    /// Any type that meets the constraint. It fills the slot.
    Any(u8, Constraint),
    /// A vector of pointers with the lanes of the second slot. It fills the first slot.
    Pointers(u8, u8),
    /// The type in the slot.
    Same(u8),
    /// A type that follows from the one in the slot.
    Derived(u8, Derivation),
}

impl Term {
    /// The slot that this position fills, if it fills one.
    pub const fn fills(self) -> Option<u8> {
        match self {
            Self::Any(slot, _) | Self::Pointers(slot, _) => Some(slot),
            _ => None,
        }
    }
}

/// The types that a slot takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Constraint {
    /// Whether it must be a vector.
    pub form: Form,
    /// What the scalar, or each lane, must be.
    pub class: Class,
}

/// Scalar or vector.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Form {
    /// Both are accepted.
    Either,
    /// Not a vector.
    Scalar,
    /// A vector, fixed or scalable.
    Vector,
}

/// A family of scalars.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Class {
    /// Anything.
    Any,
    /// An integer of any width.
    Int,
    /// Any floating-point type.
    Float,
    /// A pointer into any address space.
    Ptr,
}

impl Constraint {
    /// Whether a scalar or vector meets the constraint.
    pub const fn admits(self, ty: ValueType) -> bool {
        let form = match self.form {
            Form::Either => true,
            Form::Scalar => !ty.is_vector(),
            Form::Vector => ty.is_vector(),
        };
        form && match self.class {
            Class::Any => true,
            Class::Int => matches!(ty.element, Scalar::Int(_)),
            Class::Float => ty.element.is_float(),
            Class::Ptr => matches!(ty.element, Scalar::Ptr(_)),
        }
    }

    pub(crate) const fn admits_aggregates(self) -> bool {
        !matches!(self.form, Form::Vector) && matches!(self.class, Class::Any)
    }
}

/// How one type follows from another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Derivation {
    /// Elements of twice the width.
    Extended,
    /// Elements of half the width.
    Truncated,
    /// The source's lanes, or none, with this element.
    WithElement(Scalar),
    /// The type of one lane.
    Element,
    /// The lane count divided by this number.
    Fraction(u32),
    /// Each lane split in two, this many times over.
    Subdivided(u32),
    /// Integer lanes of the same width.
    Bits,
}

impl Derivation {
    /// The type that follows from `source`, if there is one.
    pub const fn apply(self, source: ValueType) -> Option<ValueType> {
        let ValueType { lanes, element } = source;
        let (lanes, element) = match (self, lanes.count()) {
            (Self::WithElement(element), _) => (lanes, Some(element)),
            (Self::Extended | Self::Truncated, None) if element.is_float() => return None,
            (Self::Extended, _) => (lanes, integer_times(element, 2)),
            (Self::Truncated, _) => (lanes, halved(element)),
            (_, None) => return None,
            (Self::Element, _) => (Lanes::None, Some(element)),
            (Self::Bits, _) => (lanes, integer_times(element, 1)),
            (Self::Fraction(parts), Some(count)) => match count.checked_rem(parts) {
                Some(0) => (lanes.with_count(count / parts), Some(element)),
                _ => return None,
            },
            (Self::Subdivided(0), _) => (lanes, Some(element)),
            (Self::Subdivided(times), Some(count)) => {
                return match (count.checked_mul(2), halved(element)) {
                    (Some(count), Some(element)) => Self::Subdivided(times - 1)
                        .apply(ValueType { lanes: lanes.with_count(count), element }),
                    _ => None,
                };
            }
        };
        match element {
            Some(element) => Some(ValueType { lanes, element }),
            None => None,
        }
    }
}

const fn integer_times(element: Scalar, factor: u32) -> Option<Scalar> {
    match element.bits() {
        Some(bits) if bits <= u32::MAX / factor => Some(Scalar::Int(bits * factor)),
        _ => None,
    }
}

const fn halved(element: Scalar) -> Option<Scalar> {
    match element {
        Scalar::Int(bits) if bits % 2 == 0 => Some(Scalar::Int(bits / 2)),
        Scalar::Double => Some(Scalar::Float),
        Scalar::Float => Some(Scalar::Half),
        _ => None,
    }
}

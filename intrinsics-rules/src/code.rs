//! Types and terms as numbers.
//!
//! `#[llvm_intrinsic]` hands its data to constant evaluation in this form, because rustc
//! type-checks and compares integers many times faster than enums.

use crate::StableHash;
use crate::{
    Class, Condition, Constraint, Derivation, Form, Lanes, Operand, Scalar, Term, ValueType,
};

const AGGREGATE: u64 = 1 << 63;
const INT: u64 = 1;
const PTR: u64 = 2;
const FIRST_NAMED: u64 = 3;
const FORMS: [Form; 3] = [Form::Either, Form::Scalar, Form::Vector];
const CLASSES: [Class; 4] = [Class::Any, Class::Int, Class::Float, Class::Ptr];

/// The code of `void`, which is no operand's.
pub const VOID: u64 = 0;

/// Four small numbers in one.
const fn pack(kind: u8, first: u8, second: u8, third: u8) -> u64 {
    u32::from_le_bytes([kind, first, second, third]) as u64
}

const fn unpack(code: u64) -> [u8; 4] {
    (code as u32).to_le_bytes()
}

impl ValueType {
    /// A number that no other type has.
    pub const fn code(self) -> u64 {
        let element = match self.element {
            Scalar::Int(bits) => INT | (bits as u64) << 5,
            Scalar::Ptr(space) => PTR | (space as u64) << 5,
            named => {
                let mut index = 0;
                while !Scalar::named()[index].0.equals(named) {
                    index += 1;
                }
                FIRST_NAMED + index as u64
            }
        };
        element
            | match self.lanes {
                Lanes::None => 0,
                Lanes::Fixed(count) => 1 << 29 | (count as u64) << 31,
                Lanes::Scalable(count) => 2 << 29 | (count as u64) << 31,
            }
    }

    const fn from_code(code: u64) -> Self {
        let (number, count) = ((code >> 5) as u32 & 0xff_ffff, (code >> 31) as u32);
        let element = match code & 31 {
            INT => Scalar::Int(number),
            PTR => Scalar::Ptr(number),
            named => Scalar::named()[(named - FIRST_NAMED) as usize].0,
        };
        let lanes = match code >> 29 & 3 {
            0 => Lanes::None,
            1 => Lanes::Fixed(count),
            _ => Lanes::Scalable(count),
        };
        Self { lanes, element }
    }
}

impl Operand {
    /// The code of the struct or array that LLVM prints as `text`. Like LLVM's mangling, it takes a
    /// packed struct for the plain one.
    pub const fn aggregate_code(text: &[u8]) -> u64 {
        let (mut hash, mut index) = (StableHash::EMPTY, 0);
        while index < text.len() {
            if !matches!(text[index], b'<' | b'>') {
                hash = hash.followed_by(&[text[index]]);
            }
            index += 1;
        }
        hash.value() | AGGREGATE
    }

    /// The operand that has this code. To a pattern, `void` is one more aggregate.
    pub const fn from_code(code: u64) -> Self {
        if code >= AGGREGATE || code == VOID {
            Self::Aggregate(code)
        } else {
            Self::Value(ValueType::from_code(code))
        }
    }
}

impl Term {
    /// Two numbers that [`Term::from_code`] turns back into this term.
    pub const fn code(self) -> [u64; 2] {
        match self {
            Self::Exact(ty) => [0, ty.code()],
            Self::Any(slot, it) => [pack(1, slot, it.form as u8, it.class as u8), 0],
            Self::Pointers(slot, like) => [pack(2, slot, like, 0), 0],
            Self::Same(slot) => [pack(3, slot, 0, 0), 0],
            Self::Derived(slot, derivation) => {
                let (kind, argument) = match derivation {
                    Derivation::Extended => (0, 0),
                    Derivation::Truncated => (1, 0),
                    Derivation::WithElement(element) => (2, ValueType::scalar(element).code()),
                    Derivation::Element => (3, 0),
                    Derivation::Fraction(parts) => (4, parts as u64),
                    Derivation::Subdivided(times) => (5, times as u64),
                    Derivation::Bits => (6, 0),
                };
                [pack(4, slot, kind, 0), argument]
            }
        }
    }

    /// The term that has this code.
    pub const fn from_code([head, argument]: [u64; 2]) -> Self {
        match unpack(head) {
            [0, ..] => Self::Exact(ValueType::from_code(argument)),
            [1, slot, form, class] => Self::Any(slot, constraint(form, class)),
            [2, slot, like, _] => Self::Pointers(slot, like),
            [3, slot, ..] => Self::Same(slot),
            [_, slot, kind, _] => Self::Derived(
                slot,
                match kind {
                    0 => Derivation::Extended,
                    1 => Derivation::Truncated,
                    2 => Derivation::WithElement(ValueType::from_code(argument).element),
                    3 => Derivation::Element,
                    4 => Derivation::Fraction(argument as u32),
                    5 => Derivation::Subdivided(argument as u32),
                    _ => Derivation::Bits,
                },
            ),
        }
    }
}

impl Condition {
    /// A number that [`Condition::from_code`] turns back into this condition.
    pub const fn code(self) -> u64 {
        match self {
            Self::Meets(slot, it) => pack(0, slot, it.form as u8, it.class as u8),
            Self::Mask(slot) => pack(1, slot, 0, 0),
            Self::EvenBytes(slot) => pack(2, slot, 0, 0),
            Self::SameLanes(first, second) => pack(3, first, second, 0),
            Self::SameElement(first, second) => pack(4, first, second, 0),
        }
    }

    /// The condition that has this code.
    pub const fn from_code(code: u64) -> Self {
        match unpack(code) {
            [0, slot, form, class] => Self::Meets(slot, constraint(form, class)),
            [1, slot, ..] => Self::Mask(slot),
            [2, slot, ..] => Self::EvenBytes(slot),
            [3, first, second, _] => Self::SameLanes(first, second),
            [_, first, second, _] => Self::SameElement(first, second),
        }
    }
}

const fn constraint(form: u8, class: u8) -> Constraint {
    Constraint { form: FORMS[form as usize], class: CLASSES[class as usize] }
}

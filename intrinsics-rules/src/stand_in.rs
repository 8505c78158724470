//! The Rust types that stand in for LLVM types which Rust can't name.

use crate::{Lanes, Scalar, ValueType};

const TILE_BITS: u64 = 8192;

/// The conversion between a stand-in and the LLVM type that it stands for.
///
/// ```
/// use intrinsics_rules::{Cast, Scalar, ValueType};
///
/// let mask = ValueType::vector(4, Scalar::Int(1));
/// assert_eq!(Cast::between(ValueType::scalar(Scalar::Int(8)), mask), Some(Cast::Mask));
/// assert_eq!(Cast::between(ValueType::scalar(Scalar::Int(16)), mask), None);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Cast {
    /// `i16` for `bfloat`, alone or as the lanes of a vector.
    BFloat,
    /// An integer for `<N x i1>`, one bit a lane from the lowest up.
    Mask,
    /// Any 8192-bit vector for `x86_amx`.
    Tile,
    /// A plain pointer for one in another address space.
    AddressSpace,
}

impl Cast {
    /// The usual stand-in for `expected` and its cast. `None` if it needs none, or has none.
    pub const fn stand_in(expected: ValueType) -> Option<(ValueType, Self)> {
        let lanes = expected.lanes;
        Some(match (lanes, expected.element) {
            (_, Scalar::BFloat) => (ValueType { lanes, element: Scalar::Int(16) }, Self::BFloat),
            (Lanes::Fixed(count), Scalar::Int(1)) => match count.checked_next_power_of_two() {
                Some(bits) => {
                    (ValueType::scalar(Scalar::Int(if bits < 8 { 8 } else { bits })), Self::Mask)
                }
                None => return None,
            },
            (Lanes::None, Scalar::X86Amx) => {
                (ValueType::vector(TILE_BITS as u32 / 32, Scalar::Int(32)), Self::Tile)
            }
            (_, Scalar::Ptr(1..)) => {
                (ValueType { lanes, element: Scalar::Ptr(0) }, Self::AddressSpace)
            }
            _ => return None,
        })
    }

    /// Whether `register`, one of x86's untyped integer vectors, stands for `expected` in a shim.
    pub const fn is_filled_by(register: ValueType, expected: ValueType) -> bool {
        expected.is_vector()
            && matches!(expected.element, Scalar::Int(8..) | Scalar::BFloat | Scalar::Half)
            && matches!((register.bits(), expected.bits()), (Some(a), Some(b)) if a == b)
    }

    /// Whether `declared` has `i16` where `expected` has `half`. That holds only in a shim.
    pub const fn holds_halves(declared: ValueType, expected: ValueType) -> bool {
        matches!(expected.element, Scalar::Half)
            && declared.equals(ValueType { lanes: expected.lanes, element: Scalar::Int(16) })
    }

    /// The cast by which `declared` stands in for `expected`, if it does.
    pub const fn between(declared: ValueType, expected: ValueType) -> Option<Self> {
        match Self::stand_in(expected) {
            Some((_, Self::Tile))
                if declared.is_vector() && matches!(declared.bits(), Some(TILE_BITS)) =>
            {
                Some(Self::Tile)
            }
            Some((stand_in, cast)) if stand_in.equals(declared) => Some(cast),
            _ => None,
        }
    }
}

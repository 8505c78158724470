//! Rust's integer arithmetic, on values held in an `i128`.

use crate::syntax::{Comparator, Operator};
use intrinsics_core::IntType;

/// A value, and its type if anything states one.
#[derive(Clone, Copy)]
pub(super) struct Integer {
    pub(super) value: i128,
    pub(super) ty: Option<IntType>,
    /// Whether the value is a `bool`, as 0 or 1.
    pub(super) is_bool: bool,
}

impl Integer {
    pub(super) fn new(value: i128, ty: Option<IntType>) -> Self {
        Self { value, ty, is_bool: false }
    }

    pub(super) fn of_bool(value: bool) -> Self {
        Self { value: value.into(), ty: None, is_bool: true }
    }
}

pub(super) fn compare(comparison: Comparator, left: i128, right: i128) -> bool {
    match comparison {
        Comparator::Equal => left == right,
        Comparator::Unequal => left != right,
        Comparator::Less => left < right,
        Comparator::AtMost => left <= right,
        Comparator::Greater => left > right,
        Comparator::AtLeast => left >= right,
    }
}

/// The type of the same width as `ty` that is signed, or unsigned.
pub(super) fn with_sign(ty: IntType, is_signed: bool) -> Option<IntType> {
    use IntType::*;
    let pairs = [[U8, I8], [U16, I16], [U32, I32], [U64, I64], [U128, I128], [Usize, Isize]];
    pairs.iter().find(|pair| pair.contains(&ty)).map(|pair| pair[usize::from(is_signed)])
}

pub(super) fn apply(operator: Operator, left: i128, right: i128) -> Option<i128> {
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
pub(super) fn fits_any_shifted(value: i128, bits: i128) -> bool {
    let width = (bits as u32 + 1).next_power_of_two().max(8);
    truncate(value, width, true) == Some(value)
}

/// Wraps `value` into an integer of this width. Returns `None` if an `i128` can't hold the result.
pub(super) fn truncate(value: i128, bits: u32, is_signed: bool) -> Option<i128> {
    if bits >= 128 {
        return (is_signed || value >= 0).then_some(value);
    }
    let offset = if is_signed { 1 << (bits - 1) } else { 0 };
    Some(value.wrapping_add(offset).rem_euclid(1 << bits) - offset)
}

/// `MIN`, `MAX` or `BITS` of an integer type of this width.
pub(super) fn associated(name: &str, bits: u32, is_signed: bool) -> Option<i128> {
    match (name, is_signed) {
        ("BITS", _) => Some(bits.into()),
        ("MIN", true) => Some(i128::MIN >> (128 - bits)),
        ("MIN", false) => Some(0),
        ("MAX", true) => Some(i128::MAX >> (128 - bits)),
        ("MAX", false) => truncate(-1, bits, false),
        _ => None,
    }
}

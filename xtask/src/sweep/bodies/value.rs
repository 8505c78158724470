//! The values of a random function, and the kind of register that each type is passed in.

use std::fmt;
use std::ops::Index;

use intrinsics_core::{Scalar, ValueType};

pub(super) const POINTER: ValueType = ValueType::scalar(Scalar::Ptr(0));

/// It prints with its type, as an argument does.
#[derive(Clone)]
pub(super) struct BodyValue {
    pub(super) ty: ValueType,
    /// A name with its `%`, or a constant.
    pub(super) name: String,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum ValueBank {
    General,
    /// Floats count as vectors.
    Vector,
}

#[derive(Clone, Copy)]
pub(super) struct PerBank<T> {
    pub(super) general: T,
    pub(super) vector: T,
}

pub(super) fn integer(bits: u32) -> ValueType {
    ValueType::scalar(Scalar::Int(bits))
}

/// A pointer counts as 64 bits.
pub(super) fn lane_bits(ty: ValueType) -> u32 {
    ty.element.bits().unwrap_or(64)
}

pub(super) fn lane_count(ty: ValueType) -> u32 {
    ty.lanes.count().unwrap_or(1)
}

/// The type with integers for its lanes.
pub(super) fn as_integers(ty: ValueType) -> ValueType {
    ValueType { element: Scalar::Int(lane_bits(ty)), ..ty }
}

/// The constant that has `number` in each lane.
pub(super) fn splat(ty: ValueType, number: impl fmt::Display) -> String {
    if ty.is_vector() { format!("splat ({} {number})", ty.element) } else { number.to_string() }
}

impl fmt::Display for BodyValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.ty, self.name)
    }
}

impl ValueBank {
    pub(super) fn of(ty: ValueType) -> Self {
        if ty.is_vector() || ty.element.is_float() { Self::Vector } else { Self::General }
    }
}

impl<T> Index<ValueBank> for PerBank<T> {
    type Output = T;

    fn index(&self, bank: ValueBank) -> &T {
        match bank {
            ValueBank::General => &self.general,
            ValueBank::Vector => &self.vector,
        }
    }
}

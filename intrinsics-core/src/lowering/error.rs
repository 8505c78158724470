//! The reasons why a type or a signature has no certain lowering.

use std::fmt;

/// Why a type can't be lowered.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum LayoutError {
    /// It is larger than any object on the target.
    TooLarge,
    /// Its parts nest too deeply.
    TooDeep,
    /// A `packed(n)` or an `align(n)` that rustc refuses.
    InvalidAlignment,
    /// A `repr(transparent)` type with more than one field that has a size or an alignment.
    InvalidTransparent,
    /// A vector whose lanes are not primitives.
    InvalidLane,
    /// A vector with no lanes, or more than rustc allows.
    InvalidLaneCount,
    /// A discriminant that doesn't fit the enum's integer type.
    InvalidDiscriminant,
    /// A scalable vector inside an ordinary type.
    NestedScalable,
    /// A tuple of scalable vectors whose fields are not all one scalable vector.
    InvalidScalableTuple,
    /// An `Option` of something other than a pointer or a `NonZero`.
    UnsupportedOption,
}

/// Why a signature can't be lowered, and where.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct LowerError {
    /// The index of the Rust parameter at fault, or `None` for the result.
    pub param: Option<usize>,
    /// What is wrong with its type.
    pub reason: LayoutError,
}

impl fmt::Display for LayoutError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::TooLarge => "the type is too large for the target",
            Self::TooDeep => "the type is nested too deeply",
            Self::InvalidAlignment => {
                "a type takes one of `packed` and `align`, with a power of two up to 2^29"
            }
            Self::InvalidTransparent => {
                "a transparent type has at most one field with a size or an alignment"
            }
            Self::InvalidLane => "a vector's lanes must be integers, floats or thin pointers",
            Self::InvalidLaneCount => "a vector has between 1 and 32768 lanes",
            Self::InvalidDiscriminant => "a discriminant doesn't fit the enum's integer type",
            Self::NestedScalable => "a scalable vector can't be part of an ordinary type",
            Self::InvalidScalableTuple => {
                "a tuple of scalable vectors holds 2 to 8 vectors of one type"
            }
            Self::UnsupportedOption => {
                "the layout of an `Option` is known only for non-null pointers and `NonZero`"
            }
        })
    }
}

impl fmt::Display for LowerError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.param {
            Some(index) => write!(f, "can't lower parameter {}: {}", index + 1, self.reason),
            None => write!(f, "can't lower the result: {}", self.reason),
        }
    }
}

impl std::error::Error for LayoutError {}

impl std::error::Error for LowerError {}

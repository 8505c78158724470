//! The layout of a type: its size, its parts, its invalid values, and how it is passed.

use intrinsics_db::{Scalar, ValueType};

/// Sizes, alignments and offsets are in bytes.
#[derive(Clone)]
pub(super) struct RustLayout {
    pub(super) size: u64,
    pub(super) align: u64,
    pub(super) backend_repr: BackendRepr,
    pub(super) shape: MemoryShape,
    /// The part with the most invalid values, which draws a field to one end of a struct.
    pub(super) niche: Option<Niche>,
}

/// How code generation holds a value.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum BackendRepr {
    Scalar(Primitive),
    Pair(Primitive, Primitive),
    Vector(Primitive, u32),
    Memory,
}

/// What a value looks like in memory.
#[derive(Clone)]
pub(super) enum MemoryShape {
    /// Bytes with no structure.
    Opaque,
    Array(Box<RustLayout>, u64),
    /// Offsets and fields, in the order of memory.
    Fields(Vec<(u64, RustLayout)>),
}

/// An integer, a float or a pointer.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Primitive {
    pub(super) scalar: Scalar,
    pub(super) size: u64,
    pub(super) align: u64,
    /// LLVM doesn't see it, but a union of a signed and an unsigned integer is no scalar.
    pub(super) signed: bool,
    /// An unsigned byte that is 0 or 1, which is `i1` outside memory.
    pub(super) boolean: bool,
}

/// A primitive that never holds some of its bit patterns.
#[derive(Clone, Copy)]
pub(super) struct Niche {
    pub(super) offset: u64,
    pub(super) primitive: Primitive,
    pub(super) invalid_values: u128,
}

impl RustLayout {
    pub(super) fn scalar(primitive: Primitive, invalid_values: u128) -> Self {
        Self {
            size: primitive.size,
            align: primitive.align,
            backend_repr: BackendRepr::Scalar(primitive),
            shape: MemoryShape::Opaque,
            niche: (invalid_values > 0).then_some(Niche { offset: 0, primitive, invalid_values }),
        }
    }

    pub(super) fn never() -> Self {
        Self {
            size: 0,
            align: 1,
            backend_repr: BackendRepr::Memory,
            shape: MemoryShape::Opaque,
            niche: None,
        }
    }

    pub(super) fn invalid_values(&self) -> u128 {
        self.niche.map_or(0, |niche| niche.invalid_values)
    }
}

impl BackendRepr {
    /// This representation with each `bool` as a plain byte, since a union or a cell may hold any bits.
    pub(super) fn unconstrained(self) -> Self {
        let free = |primitive| Primitive { boolean: false, ..primitive };
        match self {
            Self::Scalar(only) => Self::Scalar(free(only)),
            Self::Pair(first, second) => Self::Pair(free(first), free(second)),
            Self::Vector(..) | Self::Memory => self,
        }
    }
}

impl Primitive {
    pub(super) fn immediate(self) -> ValueType {
        ValueType::scalar(if self.boolean { Scalar::Int(1) } else { self.scalar })
    }
}

impl Niche {
    /// The bytes that follow it in a value of this size.
    pub(super) fn bytes_after(self, size: u64) -> u64 {
        size - self.offset - self.primitive.size
    }
}

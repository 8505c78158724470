//! A Rust type as the compiler has laid it out.

use intrinsics_rules::{Lanes, Scalar, ValueType};

/// What an implementation of `LlvmType` says of its type.
#[derive(Clone, Copy)]
pub struct Layout {
    pub(crate) size: usize,
    pub(crate) align: usize,
    pub(crate) kind: LayoutKind,
}

#[derive(Clone, Copy)]
pub(crate) enum LayoutKind {
    /// A scalar or a vector. A `bool` is `i1` here, though it is `i8` in memory.
    Value(ValueType),
    /// `__m128i` and its wider kin, whose lanes mean nothing.
    #[allow(dead_code, reason = "only x86 has them")]
    Untyped(ValueType),
    Fields(&'static [Field], Order),
    Array(&'static Layout, usize),
    /// `MaybeUninit`
    Uninit(&'static Layout),
    /// A type that does not implement `LlvmType`.
    Unknown,
}

/// A field of a struct or a tuple.
#[derive(Clone, Copy)]
pub struct Field {
    /// Where it starts, in bytes.
    pub offset: usize,
    /// Its type.
    pub layout: Layout,
}

/// Who orders the fields of a type.
#[derive(Clone, Copy)]
pub enum Order {
    /// rustc, which also passes a lone field as itself.
    Rust,
    /// The source.
    C,
    /// rustc, but a shim goes by the source.
    Tuple,
    /// There is one field, and any bits are valid in it, as in a `Cell`.
    Cell,
}

impl Layout {
    pub(crate) const UNKNOWN: Self = Self { size: 1, align: 1, kind: LayoutKind::Unknown };

    pub(crate) const fn of<T>(kind: LayoutKind) -> Self {
        Self { size: size_of::<T>(), align: align_of::<T>(), kind }
    }

    pub(crate) const fn scalar<T>(scalar: Scalar) -> Self {
        Self::of::<T>(LayoutKind::Value(ValueType::scalar(scalar)))
    }

    /// The vector that fills a `T` with these lanes.
    #[allow(dead_code, reason = "some architectures have no vector types")]
    pub(crate) const fn filled<T>(lane: Scalar) -> Self {
        let Some(bits) = lane.bits() else { return Self::UNKNOWN };
        Self::of::<T>(LayoutKind::Value(ValueType::vector(size_of::<T>() as u32 * 8 / bits, lane)))
    }

    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    pub(crate) const fn untyped<T>() -> Self {
        Self::of::<T>(LayoutKind::Untyped(ValueType::vector(
            size_of::<T>() as u32 / 8,
            Scalar::Int(64),
        )))
    }

    /// A struct or a tuple.
    pub const fn fields<T>(fields: &'static [Field], order: Order) -> Self {
        Self::of::<T>(LayoutKind::Fields(fields, order))
    }

    /// An enum without fields, or an integer. `is_boolean` if its only values are an unsigned 0 and 1.
    pub const fn integer<T>(is_boolean: bool) -> Self {
        let size = size_of::<T>() as u32;
        Self::scalar::<T>(Scalar::Int(if is_boolean && size == 1 { 1 } else { size * 8 }))
    }

    /// A `repr(simd)` struct, whose fields are one array or one for each lane.
    pub const fn simd<T>(fields: &'static [Field], is_packed: bool) -> Self {
        let (lane, count) = match fields {
            [Field { layout: Self { kind: LayoutKind::Array(lane, count), .. }, .. }] => {
                (*lane, *count)
            }
            [first, ..] => (&first.layout, fields.len()),
            [] => return Self::UNKNOWN,
        };
        // LLVM would round such a vector's size up, so rustc keeps it as an array.
        if is_packed && !count.is_power_of_two() {
            return Self::fields::<T>(fields, Order::C);
        }
        Self::of::<T>(lane.in_lanes(Lanes::Fixed(count as u32)))
    }

    /// A `#[rustc_scalable_vector(count)]` struct. Its size is not known, and must not be zero.
    pub const fn scalable(lane: &Self, count: u32) -> Self {
        Self { size: 1, align: 1, kind: lane.in_lanes(Lanes::Scalable(count)) }
    }

    /// A tuple of scalable vectors, whose fields have their positions for offsets.
    pub const fn scalable_tuple(fields: &'static [Field]) -> Self {
        Self { size: fields.len(), align: 1, kind: LayoutKind::Fields(fields, Order::C) }
    }

    const fn in_lanes(&self, lanes: Lanes) -> LayoutKind {
        match self.kind {
            LayoutKind::Value(ValueType { lanes: Lanes::None, element }) => {
                LayoutKind::Value(ValueType { lanes, element })
            }
            _ => LayoutKind::Unknown,
        }
    }
}

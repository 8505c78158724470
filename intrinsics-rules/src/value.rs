//! LLVM's scalar and vector types.

use core::fmt;

/// An LLVM type that has no parts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Scalar {
    /// An integer of this many bits.
    Int(u32),
    /// A pointer into this address space.
    Ptr(u32),
    /// IEEE binary16.
    Half,
    /// The upper half of a `float`.
    BFloat,
    /// IEEE binary32.
    Float,
    /// IEEE binary64.
    Double,
    /// IEEE binary128.
    Fp128,
    /// The x87's extended precision.
    X86Fp80,
    /// PowerPC's pair of doubles.
    PpcFp128,
    /// An AMX tile.
    X86Amx,
    /// An MMX register, up to LLVM 19.
    X86Mmx,
    /// An SVE predicate-as-counter.
    SvCount,
    /// A WebAssembly host reference, in the releases where it is not a pointer.
    ExternRef,
    /// A WebAssembly function reference, in the releases where it is not a pointer.
    FuncRef,
    /// A WebAssembly exception reference.
    ExnRef,
    /// A value that only the optimiser may look at.
    Token,
    /// An operand that is not a value.
    Metadata,
}

/// The scalars without a parameter: each with its name in IR, and in the suffix of an intrinsic.
const NAMED: [(Scalar, &str, &str); 15] = [
    (Scalar::Half, "half", "f16"),
    (Scalar::BFloat, "bfloat", "bf16"),
    (Scalar::Float, "float", "f32"),
    (Scalar::Double, "double", "f64"),
    (Scalar::Fp128, "fp128", "f128"),
    (Scalar::X86Fp80, "x86_fp80", "f80"),
    (Scalar::PpcFp128, "ppc_fp128", "ppcf128"),
    (Scalar::X86Amx, "x86_amx", "x86amx"),
    (Scalar::X86Mmx, "x86_mmx", "x86mmx"),
    (Scalar::SvCount, "target(\"aarch64.svcount\")", "taarch64.svcountt"),
    (Scalar::ExternRef, "target(\"wasm.externref\")", "twasm.externreft"),
    (Scalar::FuncRef, "target(\"wasm.funcref\")", "twasm.funcreft"),
    (Scalar::ExnRef, "target(\"wasm.exnref\")", "twasm.exnreft"),
    (Scalar::Token, "token", "token"),
    (Scalar::Metadata, "metadata", "Metadata"),
];

impl Scalar {
    /// Every scalar without a parameter, with its name in IR and its name in a suffix.
    pub const fn named() -> &'static [(Scalar, &'static str, &'static str)] {
        &NAMED
    }

    /// The width of an integer or a float.
    pub const fn bits(self) -> Option<u32> {
        match self {
            Self::Int(bits) => Some(bits),
            Self::Half | Self::BFloat => Some(16),
            Self::Float => Some(32),
            Self::Double => Some(64),
            Self::X86Fp80 => Some(80),
            Self::Fp128 | Self::PpcFp128 => Some(128),
            _ => None,
        }
    }

    /// Whether this is a floating-point type.
    pub const fn is_float(self) -> bool {
        self.bits().is_some() && !matches!(self, Self::Int(_))
    }

    /// Whether a vector may have lanes of this type.
    pub const fn is_lane(self) -> bool {
        self.bits().is_some() || matches!(self, Self::Ptr(_))
    }

    /// `==`, for constant evaluation.
    pub const fn equals(self, other: Self) -> bool {
        match (self, other) {
            (Self::Int(a), Self::Int(b)) | (Self::Ptr(a), Self::Ptr(b)) => a == b,
            (Self::Half, Self::Half)
            | (Self::BFloat, Self::BFloat)
            | (Self::Float, Self::Float)
            | (Self::Double, Self::Double)
            | (Self::Fp128, Self::Fp128)
            | (Self::X86Fp80, Self::X86Fp80)
            | (Self::PpcFp128, Self::PpcFp128)
            | (Self::X86Amx, Self::X86Amx)
            | (Self::X86Mmx, Self::X86Mmx)
            | (Self::SvCount, Self::SvCount)
            | (Self::ExternRef, Self::ExternRef)
            | (Self::FuncRef, Self::FuncRef)
            | (Self::ExnRef, Self::ExnRef)
            | (Self::Token, Self::Token)
            | (Self::Metadata, Self::Metadata) => true,
            _ => false,
        }
    }

    /// The names in IR and in a suffix, unless this is an integer or a pointer.
    pub const fn names(self) -> Option<(&'static str, &'static str)> {
        let mut index = 0;
        while index < NAMED.len() {
            let (scalar, in_ir, in_suffix) = NAMED[index];
            if scalar.equals(self) {
                return Some((in_ir, in_suffix));
            }
            index += 1;
        }
        None
    }
}

/// How many lanes a [`ValueType`] has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Lanes {
    /// Not a vector, which differs from a vector of one lane.
    None,
    /// `<N x T>`
    Fixed(u32),
    /// `<vscale x N x T>`
    Scalable(u32),
}

impl Lanes {
    /// `==`, for constant evaluation.
    pub const fn equals(self, other: Self) -> bool {
        match (self, other) {
            (Self::None, Self::None) => true,
            (Self::Fixed(a), Self::Fixed(b)) | (Self::Scalable(a), Self::Scalable(b)) => a == b,
            _ => false,
        }
    }

    /// The lane count of a vector; the least one, if it is scalable.
    pub const fn count(self) -> Option<u32> {
        match self {
            Self::None => None,
            Self::Fixed(count) | Self::Scalable(count) => Some(count),
        }
    }

    pub(crate) const fn with_count(self, count: u32) -> Self {
        match self {
            Self::None => Self::None,
            Self::Fixed(_) => Self::Fixed(count),
            Self::Scalable(_) => Self::Scalable(count),
        }
    }
}

/// A scalar or a vector. It prints as LLVM prints it.
///
/// ```
/// use intrinsics_rules::{Scalar, ValueType};
///
/// assert_eq!(ValueType::vector(4, Scalar::Float).to_string(), "<4 x float>");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ValueType {
    /// The lanes, if this is a vector.
    pub lanes: Lanes,
    /// The scalar itself, or the type of each lane.
    pub element: Scalar,
}

impl ValueType {
    /// A type that is not a vector.
    pub const fn scalar(element: Scalar) -> Self {
        Self { lanes: Lanes::None, element }
    }

    /// `<lanes x element>`
    pub const fn vector(lanes: u32, element: Scalar) -> Self {
        Self { lanes: Lanes::Fixed(lanes), element }
    }

    /// `<vscale x lanes x element>`
    pub const fn scalable(lanes: u32, element: Scalar) -> Self {
        Self { lanes: Lanes::Scalable(lanes), element }
    }

    /// Whether this is a vector, fixed or scalable.
    pub const fn is_vector(self) -> bool {
        self.lanes.count().is_some()
    }

    /// The width, if it is fixed and does not depend on the target.
    pub const fn bits(self) -> Option<u64> {
        match (self.lanes, self.element.bits()) {
            (Lanes::None, Some(bits)) => Some(bits as u64),
            (Lanes::Fixed(count), Some(bits)) => Some(count as u64 * bits as u64),
            _ => None,
        }
    }

    /// `==`, for constant evaluation.
    pub const fn equals(self, other: Self) -> bool {
        self.lanes.equals(other.lanes) && self.element.equals(other.element)
    }
}

impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Int(bits) => write!(f, "i{bits}"),
            Self::Ptr(0) => f.write_str("ptr"),
            Self::Ptr(space) => write!(f, "ptr addrspace({space})"),
            _ => f.write_str(self.names().ok_or(fmt::Error)?.0),
        }
    }
}

impl fmt::Display for ValueType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.lanes {
            Lanes::None => self.element.fmt(f),
            Lanes::Fixed(count) => write!(f, "<{count} x {}>", self.element),
            Lanes::Scalable(count) => write!(f, "<vscale x {count} x {}>", self.element),
        }
    }
}

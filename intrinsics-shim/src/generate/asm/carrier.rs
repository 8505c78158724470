//! The types in which values enter and leave inline assembly.

use intrinsics_core::{Cast, Scalar, ValueType};

use crate::generate::ir::{BodyBuilder, Value};
use crate::generate::isa::{Bank, InlineIsa, RegisterClass};
use crate::generate::processor::Processor;
use crate::rules::Carried;

/// A type that fills a register, and that stable `asm!` accepts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Carrier {
    /// Of 32 or 64 bits. Anything narrower is extended.
    Int(u64),
    Pointer(u64),
    /// Of 32 or 64 bits. It also holds an integer that is wider than a general register.
    Float(u64),
    Vector(u64),
}

impl Carrier {
    /// `None` for a type that has to go through memory.
    pub(crate) fn of(part: &Carried, processor: &Processor, isa: &dyn InlineIsa) -> Option<Self> {
        let (ty, word) = (part.stand_in, isa.word_bits());
        if ty == ValueType::scalar(Scalar::Ptr(0)) {
            return Some(Self::Pointer(word));
        }
        let (bits, widest) =
            (ty.bits().filter(|bits| bits.is_power_of_two())?, processor.vector_bits);
        let is_integer = !ty.is_vector() && !ty.element.is_float();
        match bits {
            // LLVM would move it through a 64-bit register that the processor does not have.
            _ if bits > word && part.cast == Some(Cast::Mask) && !ty.is_vector() => None,
            32 | 64 if (!is_integer || bits > word) && widest > 0 => Some(Self::Float(bits)),
            _ if bits <= word => Some(Self::Int(bits.max(32))),
            _ => (bits <= widest).then_some(Self::Vector(bits)),
        }
    }

    pub(crate) fn bits(self) -> u64 {
        match self {
            Self::Int(bits) | Self::Float(bits) | Self::Vector(bits) | Self::Pointer(bits) => bits,
        }
    }

    pub(crate) fn bank(self) -> Bank {
        if matches!(self, Self::Int(_) | Self::Pointer(_)) { Bank::General } else { Bank::Vector }
    }

    pub(crate) fn llvm(self) -> ValueType {
        match self {
            Self::Int(bits) => ValueType::scalar(Scalar::Int(bits as u32)),
            Self::Pointer(_) => ValueType::scalar(Scalar::Ptr(0)),
            Self::Float(32) => ValueType::scalar(Scalar::Float),
            Self::Float(_) => ValueType::scalar(Scalar::Double),
            Self::Vector(bits) => ValueType::vector(bits as u32 / 64, Scalar::Int(64)),
        }
    }

    pub(crate) fn rust(self, isa: &dyn InlineIsa) -> String {
        match self {
            Self::Int(bits) => format!("u{bits}"),
            Self::Pointer(_) => "*mut u8".to_owned(),
            Self::Float(bits) => format!("f{bits}"),
            Self::Vector(bits) => {
                format!(
                    "::core::arch::{}::{}",
                    isa.arch(),
                    isa.vector_type(bits).unwrap_or_default()
                )
            }
        }
    }

    pub(crate) fn class(self, isa: &dyn InlineIsa) -> RegisterClass {
        isa.class(self.bank(), self.bits())
    }

    /// The carrier that fills the whole of this one's register.
    pub(crate) fn whole(self, processor: &Processor, isa: &dyn InlineIsa) -> Self {
        match self {
            Self::Int(_) => Self::Int(isa.word_bits()),
            Self::Pointer(_) => self,
            // Without vectors, no float is the low part of a wider value.
            Self::Float(_) if processor.vector_bits <= 64 => self,
            Self::Float(_) | Self::Vector(_) => Self::Vector(processor.vector_bits),
        }
    }

    /// This carrier's value, from one of `whole` in the same register.
    pub(crate) fn low_part(self, body: &mut BodyBuilder, value: &str, whole: Self) -> Value {
        let ty = self.llvm();
        match self {
            _ if self == whole => value.to_owned(),
            Self::Float(bits) => {
                let lanes = body.convert(
                    "bitcast",
                    value,
                    ValueType::vector((whole.bits() / bits) as u32, ty.element),
                );
                body.assign(ty, format_args!("extractelement {lanes}, i32 0"))
            }
            Self::Vector(bits) => {
                let lanes: Vec<_> = (0..bits / 64).map(|lane| format!("i32 {lane}")).collect();
                let mask = format!("<{} x i32> <{}>", lanes.len(), lanes.join(", "));
                body.assign(
                    ty,
                    format_args!("shufflevector {value}, {} poison, {mask}", whole.llvm()),
                )
            }
            _ => body.resize(value, whole.bits(), self.bits()),
        }
    }

    pub(crate) fn unload(self, body: &mut BodyBuilder, value: &str, ty: ValueType) -> Value {
        let narrowed = match (self, ty.bits()) {
            (Self::Int(wide), Some(bits)) => body.resize(value, wide, bits),
            _ => value.to_owned(),
        };
        body.convert("bitcast", &narrowed, ty)
    }

    pub(crate) fn load(self, body: &mut BodyBuilder, value: &str, ty: ValueType) -> Value {
        match (self, ty.bits()) {
            (Self::Int(wide), Some(bits)) => {
                let integer = body.convert("bitcast", value, format_args!("i{bits}"));
                body.resize(&integer, bits, wide)
            }
            _ => body.convert("bitcast", value, self.llvm()),
        }
    }
}

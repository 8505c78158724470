//! From the types that were read in source to those that core lowers.

use intrinsics_core::{EnumRepr, FloatType, IntType, Pointee, Repr, RustSignature, RustType};
use intrinsics_source::{
    self as source, Enum, Float, Integer, Metadata, Parameter, Scalable, Span, Struct, Type,
    Variant, Width,
};

/// More parts than any intrinsic's type has. Aliases can double their number at every step.
const MAX_PARTS: usize = 100_000;

/// Why a signature is not known.
pub(super) struct Obstacle {
    pub(super) reason: String,
    pub(super) span: Option<Span>,
}

pub(super) fn rust_signature(variant: &Variant) -> Result<RustSignature, Obstacle> {
    let unparsed =
        |reason: &source::Unresolved| Obstacle { reason: reason.to_string(), span: None };
    let signature = variant.signature.as_ref().map_err(unparsed)?;
    let convert = |part: &Parameter| {
        rust_type(part).map_err(|reason| Obstacle { reason, span: Some(part.span.clone()) })
    };
    Ok(RustSignature {
        params: signature.parameters.iter().map(convert).collect::<Result<_, _>>()?,
        result: convert(&signature.output)?,
        variadic: signature.variadic,
    })
}

pub(crate) fn rust_type(part: &Parameter) -> Result<RustType, String> {
    let ty = part.ty.as_ref().map_err(ToString::to_string)?;
    Converter { parts_left: MAX_PARTS }.ty(ty).map_err(|why| format!("`{}` {why}", part.text))
}

struct Converter {
    parts_left: usize,
}

type Converted<T> = Result<T, String>;

fn not_understood<T>() -> Converted<T> {
    Err("has a layout that is not understood".to_owned())
}

impl Converter {
    fn ty(&mut self, ty: &Type) -> Converted<RustType> {
        self.parts_left = (self.parts_left.checked_sub(1))
            .ok_or_else(|| format!("passes the limit of {MAX_PARTS} parts in a type"))?;
        Ok(match ty {
            Type::Bool => RustType::Bool,
            Type::Char => RustType::Char,
            Type::Never => RustType::Never,
            Type::Int(integer) => int(*integer).into(),
            Type::NonZero(integer) => RustType::NonZero(int(*integer)),
            Type::Float(kind) => float(*kind)?.into(),
            Type::Pointer(pointer) => RustType::Pointer {
                pointee: match pointer.metadata {
                    Metadata::Thin => Pointee::Thin,
                    Metadata::Length => Pointee::Slice,
                    Metadata::Vtable => Pointee::Dyn,
                },
                nullable: pointer.nullable,
            },
            Type::FnPointer { nullable: false } => RustType::FnPointer,
            Type::FnPointer { nullable: true } => RustType::Option(Box::new(RustType::FnPointer)),
            Type::Tuple(fields) => RustType::Tuple(self.each(fields)?),
            Type::Array(element, length) => RustType::array(self.ty(element)?, *length),
            Type::Struct(data) => self.structure(data)?,
            Type::Union(data) => {
                RustType::Union { fields: self.each(&data.fields)?, repr: repr(data.repr) }
            }
            Type::Enum(data) => fieldless_enum(data)?,
            _ => return not_understood(),
        })
    }

    fn each(&mut self, types: &[Type]) -> Converted<Vec<RustType>> {
        types.iter().map(|ty| self.ty(ty)).collect()
    }

    fn structure(&mut self, data: &Struct) -> Converted<RustType> {
        let fields = self.each(&data.fields)?;
        let vector = |element: &RustType, lanes| RustType::Simd {
            element: Box::new(element.clone()),
            lanes,
            packed: data.repr.packed.is_some(),
        };
        Ok(match (&fields[..], data.repr.scalable, data.repr.simd) {
            ([lane], Some(Scalable::Vector(lanes)), _) => RustType::scalable(lane.clone(), lanes),
            (_, Some(Scalable::Tuple), _) => RustType::ScalableTuple(fields),
            ([RustType::Array { element, length }], None, true) => vector(element, *length),
            ([first, rest @ ..], None, true) if rest.iter().all(|lane| lane == first) => {
                vector(first, fields.len() as u64)
            }
            ([inner], None, false) if data.hides_niche => {
                RustType::UnsafeCell(Box::new(inner.clone()))
            }
            (_, None, false) => RustType::Struct { fields, repr: repr(data.repr) },
            _ => return not_understood(),
        })
    }
}

fn fieldless_enum(data: &Enum) -> Converted<RustType> {
    let repr = match (data.repr.int, data.repr.c) {
        _ if data.repr.align.is_some() => return not_understood(),
        (Some(integer), _) => EnumRepr::Int(int(integer)),
        (None, true) => EnumRepr::C,
        (None, false) => EnumRepr::Rust,
    };
    match (&data.discriminants, repr) {
        (Some(values), _) => Ok(RustType::Enum { discriminants: values.clone(), repr }),
        // Only a `repr(u8)` enum can lower to something other than its integer, namely `i1`.
        (None, EnumRepr::Int(int)) if int != IntType::U8 || data.variants > 2 => Ok(int.into()),
        (None, _) => Err("has a discriminant that can't be evaluated".to_owned()),
    }
}

fn repr(repr: source::Repr) -> Repr {
    let mut converted = match (repr.transparent, repr.c) {
        (true, _) => Repr::TRANSPARENT,
        (false, true) => Repr::C,
        (false, false) => Repr::default(),
    };
    (converted.packed, converted.align) = (repr.packed, repr.align);
    converted
}

fn int(Integer { width, signed }: Integer) -> IntType {
    let (with_sign, without) = match width {
        Width::Pointer => (IntType::Isize, IntType::Usize),
        Width::Bits(8) => (IntType::I8, IntType::U8),
        Width::Bits(16) => (IntType::I16, IntType::U16),
        Width::Bits(32) => (IntType::I32, IntType::U32),
        Width::Bits(64) => (IntType::I64, IntType::U64),
        Width::Bits(_) => (IntType::I128, IntType::U128),
    };
    if signed { with_sign } else { without }
}

fn float(float: Float) -> Converted<FloatType> {
    Ok(match float {
        Float::F16 => FloatType::F16,
        Float::F16b => FloatType::F16b,
        Float::F32 => FloatType::F32,
        Float::F64 => FloatType::F64,
        Float::F128 => FloatType::F128,
        _ => return not_understood(),
    })
}

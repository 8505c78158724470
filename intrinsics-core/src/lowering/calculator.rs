//! Lays out any type, and the primitive ones itself.

use intrinsics_db::{MAX_TYPE_DEPTH, Scalar};

use super::layout::{BackendRepr, MemoryShape, Primitive, RustLayout};
use super::{FloatType, IntType, LayoutError, Pointee, Repr, ReprKind, RustType};
use crate::Target;

const MAX_ALIGN: u64 = 1 << 29;

pub(super) type Computed<T = RustLayout> = Result<T, LayoutError>;

#[derive(Clone, Copy)]
pub(super) struct Calculator<'a> {
    pub(super) target: &'a Target,
    depth: usize,
}

impl<'a> Calculator<'a> {
    pub(super) fn new(target: &'a Target) -> Self {
        Self { target, depth: 0 }
    }

    pub(super) fn layout(mut self, ty: &RustType) -> Computed {
        self.depth += 1;
        if self.depth > MAX_TYPE_DEPTH {
            return Err(LayoutError::TooDeep);
        }
        match ty {
            RustType::Int(int) => Ok(RustLayout::scalar(self.int_type(*int), 0)),
            RustType::NonZero(int) => Ok(RustLayout::scalar(self.int_type(*int), 1)),
            RustType::Float(float) => Ok(RustLayout::scalar(self.float(*float), 0)),
            RustType::Bool => {
                Ok(RustLayout::scalar(Primitive { boolean: true, ..self.integer(8, false) }, 254))
            }
            RustType::Char => {
                let invalid_values = u32::MAX - u32::from(char::MAX);
                Ok(RustLayout::scalar(self.integer(32, false), invalid_values.into()))
            }
            RustType::Never => Ok(RustLayout::never()),
            RustType::Pointer { pointee, nullable } => self.pointer(*pointee, *nullable),
            RustType::FnPointer => {
                Ok(RustLayout::scalar(self.address(self.target.layout().code_space), 1))
            }
            RustType::Array { element, length } => self.array(self.layout(element)?, *length),
            RustType::Tuple(fields) => {
                let repr = Repr { maybe_unsized: true, ..Repr::default() };
                self.structure(&self.fields(fields, repr)?, repr)
            }
            RustType::Struct { fields, repr } => {
                self.structure(&self.fields(fields, *repr)?, *repr)
            }
            RustType::PhantomData => self.structure(&[], Repr::default()),
            RustType::Union { fields, repr } => self.union(&self.fields(fields, *repr)?, *repr),
            RustType::MaybeUninit(inner) => self.union(&[self.layout(inner)?], Repr::TRANSPARENT),
            RustType::UnsafeCell(inner) => {
                let cell = self.structure(&[self.layout(inner)?], Repr::TRANSPARENT)?;
                Ok(RustLayout {
                    backend_repr: cell.backend_repr.unconstrained(),
                    niche: None,
                    ..cell
                })
            }
            RustType::Enum { discriminants, repr } => self.fieldless_enum(discriminants, *repr),
            RustType::Option(inner) => self.option(inner),
            RustType::Untyped(vector) => self.layout(vector),
            RustType::Simd { element, lanes, packed } => self.vector(element, *lanes, *packed),
            RustType::Scalable { .. } | RustType::ScalableTuple(_) => {
                Err(LayoutError::NestedScalable)
            }
        }
    }

    /// Lays out the fields of a type, if its `repr` is one that rustc accepts for them.
    fn fields(self, fields: &[RustType], repr: Repr) -> Computed<Vec<RustLayout>> {
        match (repr.packed, repr.align) {
            (None, None) => {}
            (Some(n), None) | (None, Some(n)) if n.is_power_of_two() && n <= MAX_ALIGN => {}
            _ => return Err(LayoutError::InvalidAlignment),
        }
        let fields = fields.iter().map(|ty| self.layout(ty)).collect::<Computed<Vec<_>>>()?;
        let significant = fields.iter().filter(|field| field.size > 0 || field.align > 1);
        if repr.kind == ReprKind::Transparent && significant.count() > 1 {
            return Err(LayoutError::InvalidTransparent);
        }
        Ok(fields)
    }

    /// Refuses a size that overflowed or that no object can have. Sums of the rest can't overflow.
    pub(super) fn bounded(self, size: Option<u64>) -> Computed<u64> {
        // On 64-bit targets the size in bits must fit too.
        let limit = 1 << (self.target.pointer_width() - 1).min(61);
        size.filter(|&size| size < limit).ok_or(LayoutError::TooLarge)
    }

    pub(super) fn integer(self, bits: u32, signed: bool) -> Primitive {
        let size = u64::from(bits / 8);
        let align = self.target.layout().integer_align(size);
        Primitive { scalar: Scalar::Int(bits), size, align, signed, boolean: false }
    }

    fn int_type(self, int: IntType) -> Primitive {
        self.integer(int.bits(self.target.pointer_width()), int.is_signed())
    }

    fn float(self, float: FloatType) -> Primitive {
        let (scalar, size) = match float {
            FloatType::F16 => (Scalar::Half, 2),
            FloatType::F16b => (Scalar::BFloat, 2),
            FloatType::F32 => (Scalar::Float, 4),
            FloatType::F64 => (Scalar::Double, 8),
            FloatType::F128 => (Scalar::Fp128, 16),
        };
        let align = self.target.layout().float_align(size);
        Primitive { scalar, size, align, signed: false, boolean: false }
    }

    fn address(self, space: u32) -> Primitive {
        let align = self.target.layout().pointer_align;
        Primitive { scalar: Scalar::Ptr(space), align, ..self.int_type(IntType::Usize) }
    }

    fn pointer(self, pointee: Pointee, nullable: bool) -> Computed {
        let address = RustLayout::scalar(self.address(0), (!nullable).into());
        let metadata = match pointee {
            Pointee::Thin => return Ok(address),
            Pointee::Slice => RustLayout::scalar(self.int_type(IntType::Usize), 0),
            Pointee::Dyn => RustLayout::scalar(self.address(0), 1),
        };
        self.structure(&[address, metadata], Repr::C)
    }

    pub(super) fn array(self, element: RustLayout, length: u64) -> Computed {
        Ok(RustLayout {
            size: self.bounded(element.size.checked_mul(length))?,
            align: element.align,
            backend_repr: BackendRepr::Memory,
            niche: element.niche.filter(|_| length > 0),
            shape: MemoryShape::Array(Box::new(element), length),
        })
    }
}

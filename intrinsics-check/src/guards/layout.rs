//! The sizes of types, and the offsets of their members.

use intrinsics_core::Scalar;
use intrinsics_db::Lanes;
use intrinsics_ir::{IrModule, IrType};

/// Named types nest no deeper than this, unless they form a circle.
const DEEPEST: usize = 64;

/// The rules of one module.
#[derive(Clone, Copy)]
pub(super) struct TypeLayout<'m, 'a> {
    pub(super) module: &'m IrModule<'a>,
    /// In bytes.
    pub(super) pointer_size: u32,
}

#[derive(Clone, Copy)]
struct Extent {
    size: u32,
    alignment: u32,
}

impl<'m, 'a> TypeLayout<'m, 'a> {
    /// The type that a name stands for, or else the type itself.
    pub(super) fn resolved<'t>(self, ty: &'t IrType<'a>) -> &'t IrType<'a>
    where
        'm: 't,
    {
        match ty {
            IrType::Named(name) => self.module.types.get(name).map_or(ty, |it| &it.value),
            _ => ty,
        }
    }

    /// The width of a pointer, or of an integer with at most 128 bits.
    pub(super) fn integer_bits(self, ty: &IrType<'a>) -> Option<u32> {
        match ty {
            IrType::Value(value) if !value.is_vector() => match value.element {
                Scalar::Int(bits) if bits <= 128 => Some(bits),
                Scalar::Ptr(_) => Some(self.pointer_size * 8),
                _ => None,
            },
            _ => None,
        }
    }

    /// How many bytes a load or a store of the type touches.
    pub(super) fn stored_size(self, ty: &IrType<'a>) -> Option<u32> {
        let IrType::Value(value) = ty else { return self.size(ty) };
        let bits = match value.element {
            Scalar::Ptr(_) => self.pointer_size * 8,
            other => other.bits()?,
        };
        match value.lanes {
            Lanes::None => Some(bits.div_ceil(8)),
            Lanes::Fixed(lanes) => Some(bits.checked_mul(lanes)?.div_ceil(8)),
            Lanes::Scalable(_) => None,
        }
    }

    /// The distance between two elements of an array.
    pub(super) fn size(self, ty: &IrType<'a>) -> Option<u32> {
        Some(self.extent(ty, 0)?.size)
    }

    /// The offset of each field of a struct.
    pub(super) fn offsets(self, fields: &[IrType<'a>], is_packed: bool) -> Option<Vec<u32>> {
        Some(self.arrange(fields, is_packed, 0)?.0)
    }

    fn extent(self, ty: &IrType<'a>, depth: usize) -> Option<Extent> {
        match self.resolved(ty) {
            _ if depth > DEEPEST => None,
            IrType::Value(_) => {
                let size = self.stored_size(self.resolved(ty))?.checked_next_power_of_two()?;
                Some(Extent { size, alignment: size })
            }
            IrType::Array { length, element } => {
                let Extent { size, alignment } = self.extent(element, depth + 1)?;
                Some(Extent { size: size.checked_mul((*length).try_into().ok()?)?, alignment })
            }
            IrType::Struct { fields, packed } => Some(self.arrange(fields, *packed, depth + 1)?.1),
            _ => None,
        }
    }

    fn arrange(
        self,
        fields: &[IrType<'a>],
        is_packed: bool,
        depth: usize,
    ) -> Option<(Vec<u32>, Extent)> {
        let (mut offsets, mut end, mut widest) = (Vec::new(), 0_u32, 1);
        for field in fields {
            let extent = self.extent(field, depth)?;
            let alignment = if is_packed { 1 } else { extent.alignment };
            // The 32-bit targets differ on whether they align eight bytes to four.
            if (alignment, self.pointer_size) == (8, 4) {
                return None;
            }
            let offset = end.checked_next_multiple_of(alignment)?;
            offsets.push(offset);
            (end, widest) = (offset.checked_add(extent.size)?, widest.max(alignment));
        }
        Some((offsets, Extent { size: end.checked_next_multiple_of(widest)?, alignment: widest }))
    }
}

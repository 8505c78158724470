//! The LLVM type that stands for a layout.

use intrinsics_db::{Scalar, Type, ValueType};

use super::layout::{BackendRepr, MemoryShape, RustLayout};
use crate::target::DataLayout;

impl RustLayout {
    /// The type of a parameter or a result. Here a `bool` is `i1` and a pair has no padding.
    pub(super) fn immediate_type(&self, target: &DataLayout) -> Type {
        match self.backend_repr {
            _ if self.size == 0 => Type::Void,
            BackendRepr::Scalar(only) => only.immediate().into(),
            BackendRepr::Pair(first, second) => {
                Type::from_results(vec![first.immediate().into(), second.immediate().into()])
            }
            BackendRepr::Vector(..) | BackendRepr::Memory => self.memory_type(target),
        }
    }

    fn memory_type(&self, target: &DataLayout) -> Type {
        match (self.backend_repr, &self.shape) {
            (BackendRepr::Scalar(only), _) => only.scalar.into(),
            (BackendRepr::Vector(lane, count), _) => ValueType::vector(count, lane.scalar).into(),
            (_, MemoryShape::Opaque) => {
                Type::Struct { fields: vec![filler(self.size, self.align, target)], packed: false }
            }
            (_, MemoryShape::Array(element, length)) => {
                Type::Array { length: *length, element: Box::new(element.memory_type(target)) }
            }
            (_, MemoryShape::Fields(fields)) => self.struct_type(fields, target),
        }
    }

    /// rustc writes out all padding, and packs the struct if any field is under-aligned.
    fn struct_type(&self, placed: &[(u64, RustLayout)], target: &DataLayout) -> Type {
        let (mut fields, mut packed) = (Vec::new(), false);
        let (mut end, mut previous_align) = (0, self.align);
        for (offset, field) in placed {
            let align = 1 << (self.align | field.align | offset).trailing_zeros();
            packed |= align < field.align;
            if *offset > end {
                fields.push(filler(offset - end, previous_align.min(align), target));
            }
            fields.push(field.memory_type(target));
            (end, previous_align) = (offset + field.size, align);
        }
        if self.size > end {
            fields.push(filler(self.size - end, previous_align, target));
        }
        Type::Struct { fields, packed }
    }
}

/// An array of the widest integer, up to `i64`, that the alignment allows.
fn filler(size: u64, align: u64, target: &DataLayout) -> Type {
    let allowed = |&bytes: &u32| align >= target.integer_align(bytes.into()).max(bytes.into());
    let unit = [8, 4, 2].into_iter().find(allowed).unwrap_or(1);
    Type::Array { length: size / u64::from(unit), element: Box::new(Scalar::Int(unit * 8).into()) }
}

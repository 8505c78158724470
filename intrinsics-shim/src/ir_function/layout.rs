//! Whether a function means the same under two data layouts.

use std::fmt;

use intrinsics_core::DataLayout;
use intrinsics_db::{Scalar, ValueType};
use intrinsics_ir::{IrModule, IrOperands, IrType, IrValue, ModuleFunction, Opcode};

use super::function::IrFunction;

/// What a function relies on that differs between two data layouts. It prints as a noun.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum LayoutDifference {
    /// One of the two could not be read.
    Unknown,
    /// The order of bytes.
    Endianness,
    /// The bytes that a type takes.
    Size(ValueType),
    /// Where a type stands in a struct.
    Alignment(ValueType),
}

impl IrFunction {
    /// The first thing that makes it access other bytes under one data layout than under the other.
    pub fn layout_difference(&self, one: &str, other: &str) -> Option<LayoutDifference> {
        if one == other {
            return None;
        }
        let types = types_in_memory(&IrModule::read(&self.text));
        if types.is_empty() {
            return None;
        }
        if is_big_endian(one) != is_big_endian(other) {
            return Some(LayoutDifference::Endianness);
        }
        let (Some(one), Some(other)) = (DataLayout::parse(one), DataLayout::parse(other)) else {
            return Some(LayoutDifference::Unknown);
        };
        for ty in &types {
            let parts = all_parts(ty);
            let is_struct = parts.iter().any(|part| matches!(part, IrType::Struct { .. }));
            for leaf in parts.into_iter().filter_map(as_value_type) {
                let (one, other) = (Extent::of(leaf, &one), Extent::of(leaf, &other));
                if one.bytes != other.bytes {
                    return Some(LayoutDifference::Size(leaf));
                } else if is_struct && one.alignment != other.alignment {
                    return Some(LayoutDifference::Alignment(leaf));
                }
            }
        }
        None
    }
}

fn is_big_endian(layout: &str) -> bool {
    layout.split('-').any(|entry| entry == "E")
}

/// The type of each access to memory. If one has a name in it, every named type is among them.
fn types_in_memory<'a>(module: &IrModule<'a>) -> Vec<IrType<'a>> {
    let mut types = Vec::new();
    for body in module.functions.iter().map(ModuleFunction::body) {
        for instruction in body.instructions() {
            add_accessed_types(&instruction.operands, &mut types);
        }
    }
    if types.iter().flat_map(all_parts).any(|part| matches!(part, IrType::Named(_))) {
        types.extend(module.types.values().map(|named| named.value.clone()));
    }
    types
}

/// Adds the types that an instruction and its constants allocate, index, load or store.
fn add_accessed_types<'a>(operands: &IrOperands<'a>, types: &mut Vec<IrType<'a>>) {
    match operands {
        IrOperands::Alloca { ty, .. }
        | IrOperands::Address { ty, .. }
        | IrOperands::Load { ty, .. } => types.push(ty.clone()),
        IrOperands::Store { value, .. } => types.push(value.ty.clone()),
        _ => {}
    }
    operands.for_each(&mut |_, operand| {
        operand.walk(&mut |value| {
            if let IrValue::Expression(expression) = value
                && expression.opcode == Opcode::GetElementPtr
            {
                types.extend(expression.ty.clone());
            }
        });
    });
}

/// A type and its members at any depth, in the order of the text.
fn all_parts<'t, 'a>(ty: &'t IrType<'a>) -> Vec<&'t IrType<'a>> {
    let mut parts = vec![ty];
    parts.extend(ty.members().iter().flat_map(all_parts));
    parts
}

/// The scalar or the vector that a type is. LLVM reads a typed pointer as an opaque one.
fn as_value_type(ty: &IrType<'_>) -> Option<ValueType> {
    match ty {
        IrType::Value(value) => Some(*value),
        _ => ty.address_space().map(|space| ValueType::scalar(Scalar::Ptr(space))),
    }
}

struct Extent {
    /// From one value to the next in an array.
    bytes: u64,
    alignment: u64,
}

impl Extent {
    fn of(ty: ValueType, layout: &DataLayout) -> Self {
        let bytes = ty.bits().unwrap_or(layout.pointer_bits.into()).div_ceil(8);
        let alignment = match ty.element {
            _ if ty.is_vector() => layout.vector_align(bytes),
            Scalar::Ptr(_) => layout.pointer_align,
            Scalar::Int(_) => layout.integer_align(bytes),
            _ => layout.float_align(bytes),
        };
        Self { bytes: bytes.next_multiple_of(alignment.max(1)), alignment }
    }
}

impl fmt::Display for LayoutDifference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unknown => f.write_str("what can't be read of it"),
            Self::Endianness => f.write_str("the order of bytes"),
            Self::Size(ty) => write!(f, "the size of `{ty}`"),
            Self::Alignment(ty) => write!(f, "the alignment of `{ty}` in a struct"),
        }
    }
}

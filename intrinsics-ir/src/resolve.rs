//! From the types that a module writes to those that the tables of intrinsics have.

use std::fmt;

use intrinsics_db::{MAX_TYPE_DEPTH, Signature, Type};

use crate::module::IrModule;
use crate::types::{FunctionType, IrType};

/// How many types one type may consist of. Named types can double that number at every level.
const MAX_PARTS: usize = 1 << 10;

/// Why a type has no [`Type`]: it has a typed pointer or a back end's own type in it, a name that
/// the module doesn't define, or too many parts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnresolvedIrType {
    /// It is the type of the result.
    Result,
    /// It is the type of the parameter at this index.
    Param(usize),
}

impl<'a> IrModule<'a> {
    /// The type with each named type replaced by its definition, if [`Type`] can express it.
    pub fn resolve(&self, ty: &IrType<'a>) -> Option<Type> {
        let mut parts_left = MAX_PARTS;
        self.resolve_part(ty, 0, &mut parts_left)
    }

    /// The signature of a function or a call, with its types [resolved](IrModule::resolve).
    pub fn signature(&self, ty: &FunctionType<'a>) -> Result<Signature, UnresolvedIrType> {
        let mut params = Vec::new();
        for (index, param) in ty.params.iter().enumerate() {
            let resolved = self.resolve(param).filter(|it| *it != Type::Void);
            params.push(resolved.ok_or(UnresolvedIrType::Param(index))?);
        }
        let result = self.resolve(&ty.result).ok_or(UnresolvedIrType::Result)?;
        Ok(Signature { result, params, variadic: ty.variadic })
    }

    fn resolve_part(&self, ty: &IrType<'a>, depth: usize, parts_left: &mut usize) -> Option<Type> {
        if depth > MAX_TYPE_DEPTH {
            return None;
        }
        *parts_left = parts_left.checked_sub(1)?;
        let mut member = |ty| self.resolve_part(ty, depth + 1, parts_left);
        match ty {
            IrType::Void if depth == 0 => Some(Type::Void),
            IrType::Value(value) => Some(Type::Value(*value)),
            IrType::Named(name) => member(&self.types.get(name)?.value),
            IrType::Array { length, element } => {
                Some(Type::Array { length: *length, element: Box::new(member(element)?) })
            }
            IrType::Struct { fields, packed } => {
                let fields = fields.iter().map(member).collect::<Option<_>>()?;
                Some(Type::Struct { fields, packed: *packed })
            }
            _ => None,
        }
    }
}

impl fmt::Display for UnresolvedIrType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Result => f.write_str("the type of the result is not understood"),
            Self::Param(index) => {
                write!(f, "the type of parameter {} is not understood", index + 1)
            }
        }
    }
}

impl std::error::Error for UnresolvedIrType {}

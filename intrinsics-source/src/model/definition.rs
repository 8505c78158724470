//! The items that a name can refer to.

use super::{CalledItem, DefinedAt, ScopeId};
use crate::Unresolved;
use crate::condition::Choices;
use crate::macros::Macro;
use crate::syntax::{Expr, GenericArgument, GenericParameter, ReprHint, RustPath, TypeExpr};
use std::sync::Arc;

pub(crate) enum ItemDefinition {
    Module(ScopeId),
    ExternCrate(Arc<str>),
    Import(RustPath),
    Type(TypeDefinition),
    Const(Expr),
    /// It has no known value, but hides a constant of the same name.
    Static,
    /// The callee is `None` for a foreign function whose link name doesn't have the prefix.
    Function(Option<CalledItem>),
    /// A function of a dependency, which may be a linked declaration.
    DependencyFunction(DefinedAt),
    Macro(Arc<Macro>),
    /// A type, a module or a constant that a macro call may define, had it been expanded.
    Unexpanded {
        is_constant: bool,
        /// A guess only explains a name that is found nowhere else. It hides no glob import.
        is_guess: bool,
        reason: Unresolved,
    },
}

pub(crate) struct TypeDefinition {
    pub(crate) name: Arc<str>,
    pub(crate) generics: Vec<GenericParameter>,
    pub(crate) repr: Choices<ReprHint>,
    pub(crate) kind: TypeKind,
}

pub(crate) enum TypeKind {
    Alias(TypeExpr),
    Struct(Choices<TypeExpr>),
    Union(Choices<TypeExpr>),
    Enum(Choices<EnumVariant>),
    Trait,
    /// A type of an `extern` block.
    Opaque,
}

pub(crate) struct EnumVariant {
    pub(crate) has_fields: bool,
    pub(crate) discriminant: Option<Expr>,
}

/// An `impl` block, of which only the associated types and constants are kept.
pub(crate) struct Impl {
    pub(crate) scope: ScopeId,
    pub(crate) generics: Vec<GenericParameter>,
    pub(crate) of_trait: Option<RustPath>,
    pub(crate) self_type: TypeExpr,
    /// Each condition includes those of the enclosing modules, because no lookup passes through
    /// them.
    pub(crate) members: Choices<(Arc<str>, GenericArgument)>,
}

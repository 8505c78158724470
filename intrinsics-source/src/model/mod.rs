//! What is stored of a crate once it has been read. No type is resolved here.

mod call;
mod declaration;
mod definition;
mod gate;
mod generics;
mod notice;
mod once_map;
mod scope;
mod scope_id;
mod unit;

pub(crate) use call::Operand;
pub use call::{Argument, Call, Callee, Doubt, Function, Inlining, Instance, Value};
pub(crate) use declaration::{DeclarationData, Role, ShimAttribute, ShimData, SignaturePart};
pub use declaration::{Form, LinkName};
pub(crate) use definition::{Definition, EnumVariant, Impl, TypeDefinition, TypeKind};
pub use gate::Gate;
pub(crate) use generics::{Claim, ConstParameter, Constraint, Generics, ParameterSet};
pub use notice::{Notice, NoticeKind};
pub(crate) use scope::{Binding, Glob, Scope, Visibility};
pub(crate) use scope_id::ScopeId;
pub(crate) use unit::{Loader, Unit};

//! What is stored of a crate once it has been read. No type is resolved here.

mod arch_use;
mod blind_spot;
mod call;
mod declaration;
mod definition;
mod gate;
mod generics;
mod glob_index;
mod links;
mod notice;

mod scope;
mod scope_id;
mod unit;

pub use arch_use::ArchUse;
pub use blind_spot::{BlindSpot, Blindness};
pub(crate) use call::ArgumentExpr;
pub use call::{
    ArgumentValue, CallInstance, CalledItem, Doubt, SourceFunction, WrittenArgument, WrittenCall,
};
pub(crate) use declaration::{
    BlockAbi, DeclarationData, Role, ShimAttribute, ShimData, SignaturePart,
};
pub use declaration::{DeclarationForm, LinkName};
pub(crate) use definition::{EnumVariant, Impl, ItemDefinition, TypeDefinition, TypeKind};
pub use gate::Gate;
pub(crate) use generics::{Claim, ConstConstraint, ConstParameter, Generics, ParameterSet};
pub(crate) use links::{DefinedAt, Exports, Links};
pub use notice::{Notice, NoticeKind};
pub(crate) use scope::{Binding, Glob, NameScope, Visibility};
pub(crate) use scope_id::ScopeId;
pub(crate) use unit::{CrateUnit, Loader};

//! Checks a Rust declaration of an LLVM intrinsic and gives a structured verdict.

mod ir;
#[cfg(feature = "live")]
pub mod live;
mod lowering;
mod mangling;
mod oracle;
mod overload;
mod target;

pub use intrinsics_db::{Lanes, ParseError, Rewrite, Scalar, Signature, Table, Type, ValueType};
pub use lowering::{
    EnumRepr, FloatType, IntType, LayoutError, LowerError, LoweredSignature, Pointee, Repr,
    ReprKind, RustSignature, RustType,
};
pub use target::{MergeFunctions, Target, TargetError};
pub use mangling::{demangle, mangle};
pub use oracle::{Oracle, OracleError};

/// What the other crates of this project need beyond the public API. It may change at any time.
#[doc(hidden)]
pub mod internal {
    pub use crate::ir::{Global, Quoted};
    pub use crate::oracle::{Found, Questions, Upgraded};
    pub use crate::overload::{instantiate, slots_of};
}

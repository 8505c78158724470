//! Checks a Rust declaration of an LLVM intrinsic and gives a structured verdict.

mod ir;
#[cfg(feature = "live")]
pub mod live;
mod mangling;
mod oracle;
mod overload;

pub use intrinsics_db::{Lanes, ParseError, Rewrite, Scalar, Signature, Table, Type, ValueType};
pub use mangling::{demangle, mangle};
pub use oracle::{Oracle, OracleError};

/// What the other crates of this project need beyond the public API. It may change at any time.
#[doc(hidden)]
pub mod internal {
    pub use crate::ir::{Global, Quoted};
    pub use crate::oracle::{Found, Questions, Upgraded};
    pub use crate::overload::{instantiate, slots_of};
}

//! LLVM's type model, and the intrinsics of every supported LLVM release.

mod parse;
mod types;

pub use intrinsics_rules::{Lanes, Scalar, ValueType};
pub use parse::{MAX_TYPE_DEPTH, ParseError};
pub use types::{Signature, Type};

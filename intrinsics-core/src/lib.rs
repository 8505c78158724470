//! Checks a Rust declaration of an LLVM intrinsic and gives a structured verdict.

pub use intrinsics_db::{Lanes, Scalar, Signature, Type, ValueType};

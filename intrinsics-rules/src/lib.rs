//! The rules that decide whether a type fits an LLVM intrinsic. This crate serves only the other crates of
//! llvm-intrinsics, and may change in any release.
//!
//! Everything here is a `const fn` without allocation, so that one copy serves both callers:
//! `intrinsics-core` at run time, and `#[llvm_intrinsic]` while rustc evaluates constants, which is
//! the first moment at which the user's types are known.

#![no_std]

pub mod case;
mod code;
mod condition;
mod hash;
mod overload;
mod stand_in;
mod term;
mod value;

pub use code::VOID;
pub use condition::Condition;
pub use hash::StableHash;
pub use overload::{Operand, Slots};
pub use stand_in::Cast;
pub use term::{Class, Constraint, Derivation, Form, Term};
pub use value::{Lanes, Scalar, ValueType};

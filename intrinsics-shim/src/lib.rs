//! Makes an LLVM intrinsic callable from stable Rust.
//!
//! A [`Plan`] is one instance of an intrinsic. It becomes a small IR function, which casts the
//! stand-ins and makes the call. The toolchain's LLVM compiles that, and the [`Generator`] turns
//! the result into the body of a Rust function.

mod asm;
mod error;
mod generator;
mod ir;
mod isa;
mod plan;
mod rust;

pub use error::Error;
pub use generator::{Generator, Shim};
pub use intrinsics_db::Values;
pub use ir::module;
pub use isa::Build;
pub use plan::{Immediate, Part, Plan};

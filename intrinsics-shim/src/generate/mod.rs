//! Makes an LLVM intrinsic callable from stable Rust.
//!
//! A [`Plan`] is one instance of an intrinsic. It becomes a small IR function, which casts the
//! stand-ins and makes the call. The toolchain's LLVM compiles that, and the [`Generator`] turns
//! the result into the body of a Rust function. On a GPU the IR itself is linked, as a [`Module`].

mod amd;
mod asm;
mod build;
mod code;
mod error;
mod generator;
mod guard;
mod immediates;
mod ir;
mod ir_body;
mod isa;
mod linked;
mod module;
mod optimiser;
mod plan;
mod portable;
mod processor;
mod remedy;
mod rust;
mod shim;

pub use amd::ensure_generation;
pub use build::Build;
pub use error::Error;
pub use generator::Generator;

pub use intrinsics_db::Values;
pub use module::{Module, module};
pub use plan::{Immediate, Part, Plan};
pub use shim::Shim;

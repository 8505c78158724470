//! Makes an LLVM intrinsic callable from stable Rust.
//!
//! A [`Plan`] is one instance of an intrinsic. It becomes a small IR function, which casts the
//! stand-ins and makes the call. The toolchain's LLVM compiles that, and the [`Generator`] turns
//! the result into the body of a Rust function. On a GPU the IR itself is linked, as a [`ShimModule`].

mod advice;
mod amd;
mod asm;
mod assembly_shim;
mod build;
mod code;
mod fewest;
mod generator;
mod guard;
mod immediates;
mod inspection;
mod ir;
mod ir_body;
mod ir_plan;
mod isa;
mod lanes;
mod linked;
mod module;
mod optimiser;
mod plan;
mod portable;
mod processor;
mod rust;

pub(crate) use amd::ensure_generation;
pub use assembly_shim::AssemblyShim;
pub use build::ShimBuild;
pub use generator::Generator;
pub use inspection::{InspectedArm, InspectedRoute, Inspection};
pub use module::ShimModule;
pub use plan::{ConstOperand, Plan};

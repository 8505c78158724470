//! Makes an LLVM intrinsic callable from stable Rust.
//!
//! A [`Plan`] is one instance of an intrinsic. It becomes a small IR function, which casts the
//! stand-ins and makes the call. The toolchain's LLVM compiles that, and the [`Generator`] turns
//! the result into the body of a Rust function. On a GPU the IR itself is linked, as a [`ShimModule`].
//!
//! # Why the assembly is sound
//!
//! **Registers.** The text of an instruction does not show all that it writes. So the code comes from a
//! compilation in which every register that the shim does not declare holds a live value. If LLVM needs
//! no stack for that, it has kept the promises that `asm!` makes. A vector register that LLVM saves and
//! restores counts as overwritten, because the caller's may be wider than the part that comes back.
//!
//! rustc may choose the operands' registers only if two things show that any would do. The first is
//! LLVM's machine IR, which lists each register that an instruction insists on, and the class of
//! registers that each value may be in. The second is that the code is the same with the first
//! registers and with the last. If the machine IR has a register or a class that the generator does not
//! know, the shim is a naked function. The result may share a register with an input if only the last
//! instruction writes it.
//!
//! **Memory.** `nomem` and `readonly` follow from the intrinsic's attributes. So does `pure`, unless an
//! instruction can trap.
//!
//! **The processor's state.** On x86, a shim shows LLVM when it uses the upper halves of vector
//! registers, so that its caller runs `vzeroupper` where it would after `core::arch`. Code that uses
//! x87 or MMX registers declares them all, and leaves their stack empty. A shim changes a rounding mode
//! only by calling an intrinsic that does.
//!
//! **The target.** A shim is compiled with the data layout and the features of the target that is being
//! built, and without what the build's flags turn off. A function of the runtime is called only if the
//! target has it, and passes the same values to it.
//!
//! `cargo xtask run-shims` tests these promises on a processor.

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

//! The function of `#[llvm_intrinsic(ir = "define ...")]`, with the parts of its module that it uses.
//!
//! It is read without LLVM, because a build from `Intrinsics.lock` has none. That finds its
//! signature and calls, refuses what a shim can't have, and takes out what the text claims of its own
//! effects. The rest is left to LLVM's parser, with every line where it was.

mod attributes;
mod call;
mod error;
mod function;
mod layout;
mod library;
mod origin;
mod parts;
mod reader;
mod stated;
#[cfg(test)]
mod tests;
mod text;

pub use self::call::IrCall;
pub use self::error::IrError;
pub use self::function::{IrFunction, Naming};
pub use self::layout::LayoutDifference;
pub use self::library::{LibraryCall, LibraryFunction};
pub use self::origin::Origin;
pub use self::stated::Stated;
pub use self::text::line_in_source;
pub(crate) use self::text::{normalised, with_pointer_width};

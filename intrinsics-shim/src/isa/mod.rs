//! The architectures that shims can be written for in assembly. Each has one file.

mod aarch64;
mod interface;
mod register;
mod x86_64;

use intrinsics_core::Target;
use intrinsics_core::internal::Route;

pub(crate) use self::interface::{Effect, Isa, ObjectFormat};
pub(crate) use self::register::{Bank, Class, Register};

const ALL: [&dyn Isa; 2] = [&x86_64::X86_64, &aarch64::AArch64];

/// The architecture of a target, if shims can be written for it.
pub(crate) fn of(target: &Target) -> Option<&'static dyn Isa> {
    let has_assembly = Route::of(target) == Some(Route::Assembly);
    ALL.into_iter().find(|isa| has_assembly && isa.arch() == target.arch())
}

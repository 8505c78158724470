//! The architectures that shims can be written for in assembly. Each has one file.

mod aarch64;
mod arm;
mod condition;

mod interface;
mod loongarch64;
mod powerpc64;
mod register;
mod riscv64;
mod s390x;
mod x86;

use crate::rules::{ASSEMBLY_ARCHITECTURES, Route};
use intrinsics_core::Target;

pub(crate) use self::condition::{CfgTerm, features};

pub(crate) use self::interface::{
    Assembler, HiddenEffect, InlineIsa, Isa, OWN_SYMBOL, ObjectFormat,
};
pub(crate) use self::register::{Bank, ClassMembers, Physical, Register, RegisterClass};

const ALL: [&dyn Isa; ASSEMBLY_ARCHITECTURES.len()] = [
    &x86::X86::Long,
    &aarch64::AArch64,
    &x86::X86::Protected,
    &arm::Arm,
    &riscv64::RiscV64,
    &loongarch64::LoongArch64,
    &s390x::S390x,
    &powerpc64::PowerPc64,
];

/// The architecture of a target, if shims can be written for it.
pub(crate) fn of(target: &Target) -> Option<&'static dyn Isa> {
    let has_assembly = Route::of(target) == Some(Route::Assembly);
    ALL.into_iter().find(|isa| has_assembly && isa.arch() == target.arch())
}

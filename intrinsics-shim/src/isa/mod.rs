//! The processors that shims can be written for in assembly.

mod carrier;
mod register;

use intrinsics_core::Target;
use intrinsics_core::live::Machine;

pub(crate) use self::carrier::Carrier;
pub(crate) use self::register::{Bank, Register};
use crate::{Build, Error};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Isa {
    X86,
    AArch64,
}

impl Isa {
    pub(crate) fn of(target: &Target) -> Option<Self> {
        let is_big_endian = target.data_layout().starts_with('E');
        match (target.arch(), target.pointer_width(), is_big_endian) {
            ("x86_64", 64, _) => Some(Self::X86),
            ("aarch64", 64, false) => Some(Self::AArch64),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum ObjectFormat {
    Elf,
    MachO,
    Coff,
}

/// A build for one of those processors.
#[derive(Clone, Debug)]
pub(crate) struct Processor {
    pub(crate) isa: Isa,
    pub(crate) format: ObjectFormat,
    /// The widest vector register, or 0 on a target without floating-point registers.
    pub(crate) vector_bits: u64,
    /// Always for Linux, so that there is one dialect of assembly to read.
    pub(crate) machine: Machine,
}

impl Processor {
    pub(crate) fn new(build: &Build) -> Result<Self, Error> {
        let target = &build.target;
        let has = |key, value| target.cfg().any(|option| option == (key, Some(value)));
        let unsupported =
            || format!("shims in assembly exist for x86_64 and aarch64, not for {target}");
        let isa = Isa::of(target).ok_or_else(|| Error::Refused(unsupported()))?;
        // Without some features, LLVM passes values in other registers than the shim fills.
        if let Some(name) = build.disabled.first() {
            return Err(Error::Refused(format!("a shim in Rust can't have `{name}` turned off")));
        }
        let (triple, fixed) = match isa {
            // Rust has no operands for the extra registers, and its own code may be using them.
            Isa::X86 => ("x86_64-unknown-linux-gnu", "-egpr,-vzeroupper"),
            Isa::AArch64 => ("aarch64-unknown-linux-gnu", "+reserve-x18,-outline-atomics"),
        };
        let is_soft = ["+soft-float", "-neon"].iter().any(|it| target.llvm_features().contains(it));
        let features = build.llvm_features();
        let vector_bits = match isa {
            _ if is_soft => 0,
            Isa::X86 if features.contains("avx512f") => 512,
            Isa::X86 if features.contains("avx") => 256,
            _ => 128,
        };
        let format = match (
            has("target_vendor", "apple"),
            has("target_family", "windows") || has("target_os", "uefi"),
        ) {
            (true, _) => ObjectFormat::MachO,
            (_, true) => ObjectFormat::Coff,
            _ => ObjectFormat::Elf,
        };
        let mut machine = Machine { triple: triple.to_owned(), ..build.machine() };
        // No register may be in use that the proof of a shim's clobbers does not watch.
        let ceiling = if isa == Isa::X86 && vector_bits < 512 { ",-avx512f" } else { "" };
        machine.features =
            format!("{},{fixed}{ceiling}", machine.features).trim_start_matches(',').to_owned();
        Ok(Self { isa, format, vector_bits, machine })
    }

    /// The features without which `asm!` refuses the shim's registers.
    pub(crate) fn register_feature(&self) -> Option<&'static str> {
        match self.vector_bits {
            512 => Some("avx512f"),
            256 => Some("avx"),
            _ => None,
        }
    }
}

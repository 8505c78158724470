//! The processors that shims can be written for in assembly.

mod carrier;
mod register;

use std::collections::BTreeSet;

use intrinsics_core::internal::{
    Capabilities, Feature, is_known_feature, lacking, needed_features,
};
use intrinsics_core::live::Machine;
use intrinsics_core::{RustcVersion, Target};

pub(crate) use self::carrier::Carrier;
pub(crate) use self::register::{Bank, Register};
use crate::Error;

/// What a shim is compiled for.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Build {
    /// The target.
    pub target: Target,
    /// The rustc that will compile the shim.
    pub rustc: RustcVersion,
    /// The processor, if it is not the target's default.
    pub cpu: Option<String>,
    /// What is on for the whole build, in rustc's spelling or else in LLVM's.
    pub enabled: Vec<String>,
    /// What the shim needs besides, and its callers must have.
    pub features: Vec<String>,
}

impl Build {
    /// What LLVM is to generate code for.
    pub fn machine(&self) -> Machine {
        let target = &self.target;
        let own = target.llvm_features().split_terminator(',').map(str::to_owned);
        let added = self.llvm_features().into_iter().map(|name| format!("+{name}"));
        Machine {
            triple: target.llvm_triple().to_owned(),
            cpu: self.cpu.clone().unwrap_or_else(|| target.cpu().to_owned()),
            features: own.chain(added).collect::<Vec<_>>().join(","),
        }
    }

    /// This build for one intrinsic: with the features that the tables give, if none are named.
    pub fn for_intrinsic(&self, link_name: &str, llvm: u32) -> Result<Self, Error> {
        let mut build = self.clone();
        if let Some(name) =
            self.features.iter().find(|name| !is_known_feature(self.target.arch(), llvm, name))
        {
            return Err(Error::Refused(format!(
                "{} has no target feature `{name}`",
                self.target.arch()
            )));
        }
        let shortfall = |build: &Self| {
            let settings: Vec<_> =
                build.enabled.iter().chain(&build.features).map(|it| (it.as_str(), true)).collect();
            Capabilities::new(&self.target, llvm, self.cpu.as_deref(), &settings)
                .shortfall(link_name)
        };
        if self.features.is_empty()
            && shortfall(self).is_some_and(|it| it.cpus.is_empty() && it.ptx.is_none())
        {
            build.features = needed_features(link_name, &self.target, llvm).unwrap_or_default();
        }
        shortfall(&build)
            .map_or(Ok(build), |it| Err(Error::Refused(format!("it needs {}", lacking(&it)))))
    }

    pub(crate) fn in_llvm<'a>(&self, name: &'a str) -> Vec<&'a str> {
        Feature::named(self.target.arch(), name)
            .map_or_else(|| vec![name], |it| it.in_llvm().collect())
    }

    fn llvm_features(&self) -> BTreeSet<&str> {
        self.enabled.iter().chain(&self.features).flat_map(|name| self.in_llvm(name)).collect()
    }
}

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

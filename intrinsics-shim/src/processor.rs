//! A build, as the assembly of a shim depends on it.

use intrinsics_core::Target;
use intrinsics_core::internal::{ASSEMBLY_ARCHITECTURES, assembly_since, listed};
use intrinsics_core::live::Machine;

use crate::isa::{self, Isa, ObjectFormat, Register};
use crate::{Build, Error};

#[derive(Clone, Debug)]
pub(crate) struct Processor {
    pub(crate) isa: &'static dyn Isa,
    pub(crate) target: Target,
    pub(crate) format: ObjectFormat,
    /// The widest value that `asm!` takes in a vector register, or 0 on a target without any.
    pub(crate) vector_bits: u64,
    /// Every register that LLVM can allocate, outside `Bank::Other`.
    pub(crate) registers: Vec<Register>,
    /// Always for Linux, so that there is one dialect of assembly to read.
    pub(crate) machine: Machine,
    /// The same with only the features that rustc is told of, which its assembler goes by.
    pub(crate) rustc_machine: Machine,
    /// What the shim's function has in `#[target_feature]`.
    pub(crate) features: Vec<String>,
}

impl Processor {
    pub(crate) fn new(build: &Build) -> Result<Self, Error> {
        let target = build.target.clone();
        let isa = isa::of(&target).ok_or_else(|| {
            let known = listed(ASSEMBLY_ARCHITECTURES, "and");
            Error::Refused(match ASSEMBLY_ARCHITECTURES.contains(&target.arch()) {
                true => format!(
                    "shims in assembly exist for other {} targets, not for {target}",
                    target.arch()
                ),
                false => format!("shims in assembly exist for {known}, not for {target}"),
            })
        })?;
        if let Some(since) = assembly_since(isa.arch()).filter(|since| build.rustc < *since) {
            let arch = isa.arch();
            return Err(Error::Refused(format!("shims for {arch} need Rust {since} or later")));
        }
        // Without some features, LLVM passes values in other registers than the shim fills.
        if let Some(name) = build.disabled.first() {
            return Err(Error::Refused(format!("a shim in Rust can't have `{name}` turned off")));
        }
        if let Some(name) = isa.impossible_feature(&target, &build.llvm_features()) {
            return Err(Error::Refused(format!(
                "no processor of {target} has the feature `{name}`"
            )));
        }
        let vector_bits = isa.vector_bits(&target, &build.llvm_features());
        let machine = |build: &Build| {
            let machine = isa.machine(build, vector_bits);
            Machine { features: machine.features.trim_start_matches(',').to_owned(), ..machine }
        };
        let mut features = build.stable_features();
        let is_missing = |name: &&str| !features.iter().chain(&build.enabled).any(|it| it == name);
        features.extend(isa.register_feature(vector_bits).filter(is_missing).map(str::to_owned));
        Ok(Self {
            isa,
            format: object_format(&target),
            target,
            vector_bits,
            registers: isa.inline().map(|it| it.registers(vector_bits)).unwrap_or_default(),
            machine: machine(build),
            rustc_machine: machine(&Build {
                cpu: None,
                features: features.clone(),
                ..build.clone()
            }),
            features,
        })
    }

    /// The first value that the target gives a `cfg` option.
    pub(crate) fn cfg(&self, key: &str) -> &str {
        self.target.cfg().find(|option| option.0 == key).and_then(|it| it.1).unwrap_or_default()
    }
}

fn object_format(target: &Target) -> ObjectFormat {
    let format = |option| match option {
        ("target_vendor", Some("apple")) => Some(ObjectFormat::MachO),
        ("target_os", Some("windows" | "uefi" | "cygwin")) => Some(ObjectFormat::Coff),
        _ => None,
    };
    target.cfg().find_map(format).unwrap_or(ObjectFormat::Elf)
}

//! A build, as the assembly of a shim depends on it.

use intrinsics_core::Target;
use intrinsics_core::internal::listed;
use intrinsics_core::live::Machine;

use crate::isa::{self, Isa, ObjectFormat, Register};
use crate::{Build, Error};

#[derive(Clone, Debug)]
pub(crate) struct Processor {
    pub(crate) isa: &'static dyn Isa,
    pub(crate) target: Target,
    pub(crate) format: ObjectFormat,
    /// The widest vector register, or 0 on a target without floating-point registers.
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
            let known = listed(intrinsics_core::internal::ASSEMBLY_ARCHITECTURES, "and");
            Error::Refused(format!("shims in assembly exist for {known}, not for {target}"))
        })?;
        // Without some features, LLVM passes values in other registers than the shim fills.
        if let Some(name) = build.disabled.first() {
            return Err(Error::Refused(format!("a shim in Rust can't have `{name}` turned off")));
        }
        let is_soft = ["+soft-float", "-neon"].iter().any(|it| target.llvm_features().contains(it));
        let vector_bits = if is_soft { 0 } else { isa.vector_bits(&build.llvm_features()) };
        let machine = |build: &Build| {
            let Machine { cpu, features, .. } = build.machine();
            let features = isa.machine_features(&features, vector_bits);
            let features = features.trim_start_matches(',').to_owned();
            Machine { triple: format!("{}-unknown-linux-gnu", isa.arch()), cpu, features }
        };
        let mut features = build.stable_features();
        let is_missing = |name: &&str| !features.iter().chain(&build.enabled).any(|it| it == name);
        features.extend(isa.register_feature(vector_bits).filter(is_missing).map(str::to_owned));
        Ok(Self {
            isa,
            format: object_format(&target),
            target,
            vector_bits,
            registers: isa.registers(vector_bits),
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

//! A build, as the assembly of a shim depends on it.

use crate::rules::{ASSEMBLY_ARCHITECTURES, Route, restrictions_of_every_shim, stated_features};
use intrinsics_core::Target;
use intrinsics_core::live::Machine;
use intrinsics_core::prose::listed;

use crate::generate::ShimBuild;
use crate::generate::isa::{self, Isa, ObjectFormat, Register};
use crate::refusal::Reason;

#[derive(Clone, Debug)]
pub(crate) struct Processor {
    pub(crate) isa: &'static dyn Isa,
    pub(crate) target: Target,
    pub(crate) format: ObjectFormat,
    /// The widest value that `asm!` takes in a vector register, or 0 on a target without any.
    pub(crate) vector_bits: u64,
    /// Every register that LLVM can allocate, outside `Bank::Other`.
    pub(crate) registers: Vec<Register>,
    /// Whether x86's instructions have their AVX forms.
    pub(crate) has_avx: bool,
    /// What the code is compiled for. It has ELF, so that there is one dialect of assembly to read.
    pub(crate) machine: Machine,
    /// `machine` with the target's own system and object format.
    pub(crate) native_machine: Machine,
    /// `machine` with only the features that rustc is told of, which its assembler goes by.
    pub(crate) rustc_machine: Machine,
    /// The features that the code needs beyond those of the whole build.
    pub(crate) needs: Vec<String>,
    /// Those of them that the shim's function has in `#[target_feature]`.
    pub(crate) features: Vec<String>,
}

impl Processor {
    pub(crate) fn new(build: &ShimBuild, llvm: u32) -> Result<Self, Reason> {
        let target = build.target.clone();
        Route::with(build.rustc, &target)?;
        let Some(isa) = isa::of(&target) else {
            let known = listed(ASSEMBLY_ARCHITECTURES, "and");
            return Err(Reason::NoRoute(format!(
                "shims in assembly exist for {known}, not for {target}"
            )));
        };
        if let Some(name) = changed_float_abi(isa, build, llvm) {
            return Err(Reason::Unsupported(format!(
                "the build changes `{name}`, and with it the registers in which floats are passed"
            )));
        }
        if let Some(name) = isa.impossible_feature(&target, &build.llvm_features()) {
            return Err(Reason::Unsupported(format!(
                "no processor of {target} has the feature `{name}`"
            )));
        }
        let enabled = build.enabled_features(llvm);
        let (vector_bits, format) = (isa.vector_bits(&target, &enabled), ObjectFormat::of(&target));
        let machine_for = |build: &ShimBuild| {
            let Machine { cpu, mut features, .. } = isa.machine(build, vector_bits);
            features
                .extend(restrictions_of_every_shim(isa.arch()).iter().flat_map(|it| [",+", it]));
            let features = features.trim_start_matches(',').to_owned();
            Machine { triple: isa.triple(&target), cpu, features }
        };
        let mut needs = build.features.clone();
        let is_missing = |name: &&str| !needs.iter().chain(&build.enabled).any(|it| it == name);
        needs.extend(isa.register_feature(vector_bits).filter(is_missing).map(str::to_owned));
        let features = stated_features(&needs, &target, build.rustc, false);
        let machine = machine_for(build);
        let native_machine = match format {
            ObjectFormat::Elf => machine.clone(),
            _ => Machine { triple: target.llvm_triple().to_owned(), ..machine.clone() },
        };
        Ok(Self {
            isa,
            format,
            vector_bits,
            registers: isa.inline().map(|it| it.registers(vector_bits)).unwrap_or_default(),
            has_avx: enabled.has("avx"),
            machine,
            native_machine,
            rustc_machine: machine_for(&ShimBuild {
                cpu: None,
                features: features.clone(),
                ..build.clone()
            }),
            needs,
            features,
            target,
        })
    }

    /// The first value that the target gives a `cfg` option.
    pub(crate) fn cfg(&self, key: &str) -> &str {
        self.target.cfg().find(|option| option.0 == key).and_then(|it| it.1).unwrap_or_default()
    }
}

/// A feature that the whole build has otherwise than its target, so that LLVM would pass floats in
/// other registers than the shim fills.
fn changed_float_abi(isa: &dyn Isa, build: &ShimBuild, llvm: u32) -> Option<&'static str> {
    let is_soft = build.enabled.iter().chain(&build.features).any(|name| name == "soft-float");
    if build.disabled.is_empty() && !is_soft {
        return None;
    }
    let own = ShimBuild::new(build.target.clone(), build.rustc).enabled_features(llvm);
    let changed = ShimBuild { features: Vec::new(), ..build.clone() }.enabled_features(llvm);
    let is_changed = |name: &&str| match *name {
        "soft-float" => own.has(name) != (is_soft || changed.has(name)),
        _ => own.has(name) && !changed.has(name),
    };
    isa.float_abi_features().iter().copied().find(is_changed)
}

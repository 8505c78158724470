//! What a trial is compiled for.

use std::collections::HashSet;

use intrinsics_llvm::{CompileJob, Machine, Output, Pipeline, Relocation};

use crate::needs::WITHOUT_EVEX512;
use crate::{EnabledFeatures, Target};

/// A target with a processor and features. Trials that share one can share a module.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Subtarget {
    pub(super) target: Target,
    pub(super) cpu: String,
    /// The features of the whole build, with a comma after each.
    of_build: String,
    of_function: String,
    pub(super) llvm: u32,
}

impl Subtarget {
    pub(super) fn of(caller: &EnabledFeatures, llvm: u32) -> Self {
        Self {
            target: caller.target.clone(),
            cpu: caller.cpu.clone(),
            of_build: format!("{},{}", caller.target.llvm_features(), caller.of_build),
            of_function: caller.of_function.clone(),
            llvm,
        }
    }

    /// With more settings, such as `+avx2,`, for the whole build.
    pub(super) fn with(&self, settings: &str) -> Self {
        Self { of_build: self.of_build.clone() + settings, ..self.clone() }
    }

    pub(super) fn on(&self, cpu: &str) -> Self {
        Self { cpu: cpu.to_owned(), ..self.clone() }
    }

    /// The value of a function's attribute `target-features`.
    pub(super) fn function_features(&self) -> String {
        self.listed(&[&self.of_build, &self.of_function])
    }

    pub(super) fn machine(&self) -> Machine {
        // WebAssembly's back end moves a function's features to the machine, where the next module
        // would find them.
        let is_shared = self.target.arch().starts_with("wasm");
        Machine {
            triple: self.target.llvm_triple().to_owned(),
            cpu: self.cpu.clone(),
            features: if is_shared {
                self.function_features()
            } else {
                self.listed(&[&self.of_build])
            },
        }
    }

    pub(super) fn relocation(&self) -> Relocation {
        if self.target.has_option("relocation_model", "static") {
            Relocation::Static
        } else {
            Relocation::Pic
        }
    }

    pub(super) fn job(&self, ir: &str, pipeline: Pipeline) -> CompileJob {
        // Some faults show only when an instruction is encoded. NVPTX has no object files.
        let output =
            if self.target.arch() == "nvptx64" { Output::Assembly } else { Output::Object };
        let (machine, relocation) = (self.machine(), self.relocation());
        CompileJob { ir: ir.to_owned(), machine, output, pipeline, relocation }
    }

    fn listed(&self, parts: &[&str]) -> String {
        let mut settings =
            Vec::from_iter(parts.iter().flat_map(|it| it.split(',')).filter(|it| !it.is_empty()));
        if self.llvm < WITHOUT_EVEX512 && settings.iter().any(|it| it.starts_with("+avx512")) {
            settings.push("+evex512");
        }
        // The last setting of a name decides, and features repeat what they imply.
        let mut seen = HashSet::new();
        settings.reverse();
        settings.retain(|it| seen.insert(*it));
        settings.reverse();
        settings.join(",")
    }
}

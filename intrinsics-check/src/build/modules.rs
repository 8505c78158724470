//! The modules of a build, each with its summary.

use std::sync::{Arc, OnceLock};

use intrinsics_core::EnabledFeatures;
use intrinsics_core::toolchain::Flags;

use super::artifact::{Artifact, ModuleFile, ModuleRole};
use super::summary::{CompiledFunction, ModuleSummary};
use crate::guards::{Floor, ProgramUses};
use crate::ir::FeatureAttributes;

/// The crates of some builds, and their modules.
#[derive(Default)]
pub(crate) struct BuiltCode {
    pub(super) artifacts: Vec<Arc<Artifact>>,
    pub(super) modules: Vec<BuiltModule>,
    pub(super) programs: Vec<BuiltProgram>,
}

/// The selected crates of one build that must run on the same processors, with all that they link.
pub(super) struct BuiltProgram {
    pub(super) floor: Floor,
    /// There is at least one.
    pub(super) selected: Vec<Arc<Artifact>>,
    /// The crate of each module that `uses` names.
    pub(super) owners: Vec<Arc<Artifact>>,
    /// `None` on an architecture whose tests of the processor are not understood.
    pub(super) uses: Option<ProgramUses>,
}

/// One module of a build.
pub(super) struct BuiltModule {
    pub(super) artifact: Arc<Artifact>,
    pub(super) file: ModuleFile,
    pub(super) summary: ModuleSummary,
    /// For each of the summary's functions, whether it counts as code of the build.
    pub(super) are_counted: Vec<bool>,
    /// What each of the summary's sets of features enables, once that has been asked.
    enabled: Vec<OnceLock<EnabledFeatures>>,
    llvm: u32,
}

impl BuiltModule {
    pub(super) fn new(
        artifact: &Arc<Artifact>,
        file: &ModuleFile,
        summary: ModuleSummary,
        llvm: u32,
    ) -> Self {
        let ships = matches!(file.role, ModuleRole::Compiled | ModuleRole::Uncompiled);
        Self {
            artifact: Arc::clone(artifact),
            file: file.clone(),
            are_counted: vec![ships; summary.functions.len()],
            enabled: vec![OnceLock::new(); summary.feature_sets.len()],
            summary,
            llvm,
        }
    }

    /// The functions that count as code of the build.
    pub(super) fn counted(&self) -> impl Iterator<Item = &CompiledFunction> {
        let all = self.summary.functions.iter().zip(&self.are_counted);
        all.filter(|(_, is_counted)| **is_counted).map(|(function, _)| function)
    }

    /// What the set of features at this index of the summary enables.
    pub(super) fn features(&self, index: usize) -> &EnabledFeatures {
        self.enabled[index].get_or_init(|| {
            let (cpu, features) = &self.summary.feature_sets[index];
            let attributes =
                FeatureAttributes { cpu: cpu.as_deref(), features: features.as_deref() };
            attributes.enabled(&self.artifact.target, self.llvm, &Flags::default())
        })
    }
}

impl BuiltCode {
    pub(super) fn fails(&self) -> bool {
        self.modules.iter().flat_map(|it| &it.summary.findings).any(|it| it.fails_the_build)
    }

    pub(super) fn has_unchecked_calls(&self) -> bool {
        self.modules.iter().flat_map(BuiltModule::counted).any(|it| it.unchecked_calls > 0)
    }
}

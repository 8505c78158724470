//! The features that a function is compiled with.

use std::collections::BTreeSet;

use intrinsics_db::Table;

use super::names::{FeatureNames, numbered};
use crate::Target;
use crate::target::feature::Feature;

/// rustc has no default for AMD's GPUs, so trials take this one until the user chooses.
const USUAL_AMD_GPU: &str = "gfx900";

/// What a function is compiled with.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct EnabledFeatures {
    pub(crate) target: Target,
    pub(crate) cpu: String,
    /// What the build's flags turn on and off, as LLVM is told: `+avx2,-fma,`.
    pub(crate) of_build: String,
    /// What the function's own features turn on, in the notation of `of_build`.
    pub(crate) of_function: String,
    pub(super) names: FeatureNames,
    pub(super) table: Table,
    /// In LLVM's spelling, with all that they imply.
    pub(super) enabled: BTreeSet<&'static str>,
    pub(super) has_chosen_cpu: bool,
    /// False once a name was met that may stand for any features.
    pub(super) is_complete: bool,
    /// Whether what compiles for the architecture's usual target compiles here too.
    pub(super) is_usual: bool,
}

impl EnabledFeatures {
    /// The target's and the processor's defaults, and then `settings` in order. Each is a name in
    /// rustc's or LLVM's spelling, and whether it is on. `cpu` is `None` if none was chosen.
    pub fn new(target: &Target, llvm: u32, cpu: Option<&str>, settings: &[(&str, bool)]) -> Self {
        let this = Self::unjudged(target, llvm, cpu, settings);
        Self { is_usual: this.extends_the_usual_target(llvm), ..this }
    }

    /// Like `new`, but `is_usual` is left false. Working that out needs the usual target's own features.
    pub(super) fn unjudged(
        target: &Target,
        llvm: u32,
        cpu: Option<&str>,
        settings: &[(&str, bool)],
    ) -> Self {
        let mut this = Self {
            target: target.clone(),
            cpu: match cpu {
                None if target.arch() == "amdgpu" => USUAL_AMD_GPU,
                // The host that builds need not be the one that checks.
                None | Some("native") => target.cpu(),
                Some(chosen) => chosen,
            }
            .to_owned(),
            of_build: String::new(),
            of_function: String::new(),
            names: FeatureNames::of(target.arch()),
            table: Table::nearest(llvm),
            enabled: BTreeSet::new(),
            has_chosen_cpu: cpu.is_some(),
            is_complete: true,
            is_usual: false,
        };
        this.add_defaults(target, llvm, cpu.unwrap_or(target.cpu()));
        if let Some(least) = target.least_ptx().map(|version| format!("ptx{version}"))
            && !this.has(&least)
        {
            this.of_build += &this.names.setting(&least, true);
            this.enable(&least);
        }
        for setting in target.llvm_features().split(',') {
            match setting.split_at_checked(1) {
                Some(("+", name)) => this.enabled.extend(this.names.closure(name)),
                Some(("-", name)) => this.remove(name),
                _ => {}
            }
        }
        if cpu.is_none() {
            let options = target.cfg().filter(|(name, _)| *name == "target_feature");
            for name in options.filter_map(|(_, value)| value) {
                this.enabled.extend(this.names.turned_on(name).into_iter().flatten());
            }
        }
        for &(name, is_on) in settings {
            this.of_build += &this.names.setting(name, is_on);
            if is_on {
                this.enable(name);
            } else {
                this.names.own_in_llvm(name).into_iter().for_each(|name| this.remove(name));
            }
        }
        this
    }

    /// As with `#[target_feature(enable = ..)]`.
    #[must_use]
    pub fn with<'a>(&self, features: impl IntoIterator<Item = &'a str>) -> Self {
        let mut this = self.clone();
        for name in features {
            this.of_function += &this.names.setting(name, true);
            this.enable(name);
        }
        let mut added = this.enabled.difference(&self.enabled);
        this.is_usual &= !added.any(|name| self.names.is_mode(name));
        this
    }

    /// Why a call may be compiled with more than this, if it may.
    pub(crate) fn open_question(&self) -> Option<&'static str> {
        if self.names.is_gpu() && !self.has_chosen_cpu {
            return Some("no processor is chosen with `--target-cpu`");
        }
        (!self.is_complete).then_some("the processor or one of the features is not known")
    }

    /// Whether rustc takes this GPU. A release with a floor refuses those before its default.
    pub(super) fn takes_gpu(&self, cpu: &str) -> bool {
        let level = |name| numbered(name).map(|(_, level)| level);
        self.target.least_ptx().is_none() || level(cpu) >= level(self.target.cpu())
    }

    /// Whether rustc would refuse to build until a processor is chosen.
    pub(crate) fn lacks_a_processor(&self) -> bool {
        self.target.arch() == "amdgpu" && !self.has_chosen_cpu
    }

    /// Whether a feature, in rustc's or LLVM's spelling, is on.
    pub fn has(&self, feature: &str) -> bool {
        let names = self.names.own_in_llvm(feature);
        !names.is_empty() && names.iter().all(|name| self.enabled.contains(name))
    }

    /// The features that it has and `lesser` lacks, in rustc's spelling where there is one.
    pub fn beyond(&self, lesser: &Self) -> Vec<&'static str> {
        let is_whole =
            |feature: &Feature| feature.implied().chain([feature.name]).all(|it| self.has(it));
        let of_rustc = Feature::all(&self.names.arch).filter(is_whole).map(|feature| feature.name);
        let is_only_llvms =
            |name: &&str| self.names.in_rustc(name).is_none() && !self.names.is_mode(name);
        let of_llvm = self.enabled.iter().copied().filter(is_only_llvms);
        of_rustc.chain(of_llvm).filter(|name| !lesser.has(name)).collect()
    }

    /// Whether rustc certainly takes a feature to be off. That differs from LLVM's view: to rustc,
    /// the `fp16` of a Cortex-M85 implies `neon`, which the processor does not have.
    pub(crate) fn is_off_for_rustc(&self, feature: &str) -> bool {
        let knows_cpu = !self.has_chosen_cpu || self.names.back_end.is_some();
        let implies =
            |other: Feature| other.implied().any(|it| it == feature) && self.has(other.name);
        self.is_complete
            && knows_cpu
            && !self.has(feature)
            && !Feature::all(&self.names.arch).any(implies)
    }

    fn add_defaults(&mut self, target: &Target, llvm: u32, cpu: &str) {
        let Some(back_end) = self.names.back_end else { return };
        let (of_triple, of_cpu) = (back_end.triple(target.llvm_triple()), back_end.cpu(cpu));
        // An Arm triple names a version of the architecture.
        self.is_complete = (of_triple.is_some() || target.arch() != "arm")
            && (of_cpu.is_some() || cpu == "generic");
        self.enabled.extend(of_triple.into_iter().flatten().chain(of_cpu.into_iter().flatten()));
        if self.names.is_nvptx() {
            // Earlier releases took PTX 6.0 for a processor that names no version.
            let mut implying = Vec::from_iter(self.enabled.clone());
            implying.extend((llvm < back_end.major()).then_some("ptx60"));
            // To rustc, a level or a version implies the lower ones.
            let implied = implying.into_iter().filter_map(|it| self.names.turned_on(it));
            self.enabled.extend(implied.flatten());
        }
    }

    fn enable(&mut self, name: &str) {
        match self.names.turned_on(name) {
            Some(features) => self.enabled.extend(features),
            // `crt-static` is a target feature to rustc, which does not pass it to LLVM.
            None => self.is_complete &= name == "crt-static",
        }
    }

    /// Turns a feature off, and with it every feature that implies it.
    fn remove(&mut self, llvm_name: &str) {
        let Self { enabled, names, .. } = self;
        enabled.retain(|name| !names.closure(name).chain([*name]).any(|it| it == llvm_name));
    }
}

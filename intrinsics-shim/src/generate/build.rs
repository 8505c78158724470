//! The target, processor and features that a shim is compiled for.

use std::collections::BTreeSet;

use intrinsics_core::arch::is_gpu;
use intrinsics_core::live::Machine;
use intrinsics_core::needs::{
    Feature, WITHOUT_EVEX512, is_known_feature, llvm_names, needed_features,
};
use intrinsics_core::toolchain::Flags;
use intrinsics_core::{EnabledFeatures, RustcVersion, Target};

use crate::generate::Plan;
use crate::refusal::{Reason, Refusal};
use crate::rules::WholeBuild;

/// What a shim is compiled for.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ShimBuild {
    /// The target.
    pub target: Target,
    /// The rustc that will compile the shim.
    pub rustc: RustcVersion,
    /// The processor, if it is not the target's default.
    pub cpu: Option<String>,
    /// What is on for the whole build, in rustc's spelling or else in LLVM's.
    pub enabled: Vec<String>,
    /// What is off for the whole build.
    pub disabled: Vec<String>,
    /// What the shim needs besides, and its callers must have.
    pub features: Vec<String>,
    /// What may be added to `features` if the shim doesn't compile without it.
    pub spare: Vec<String>,
    /// Whether the user has named no features, so that more may be added as they turn out to be needed.
    pub infers_features: bool,
}

impl ShimBuild {
    /// The target's defaults.
    pub fn new(target: Target, rustc: RustcVersion) -> Self {
        let [enabled, disabled, features, spare] = Default::default();
        Self {
            target,
            rustc,
            cpu: None,
            enabled,
            disabled,
            features,
            spare,
            infers_features: false,
        }
    }

    /// The build of a target with some flags.
    pub fn with_flags(target: Target, rustc: RustcVersion, flags: &Flags) -> Self {
        // It stands among the target features, but only tells rustc how to link.
        let turned = |is_on| flags.turned(is_on).into_iter().filter(|it| it != "crt-static");
        Self {
            cpu: flags.cpu.clone(),
            enabled: turned(true).collect(),
            disabled: turned(false).collect(),
            ..Self::new(target, rustc)
        }
    }

    /// The build that cargo describes to the attribute.
    pub fn of_whole(whole: &WholeBuild, rustc: RustcVersion) -> Self {
        let mut build = Self {
            cpu: whole.lesser_cpu.clone(),
            enabled: whole.enabled.clone(),
            disabled: whole.disabled.clone(),
            ..Self::new(whole.target.clone(), rustc)
        };
        // Cargo lists what a processor implies, but no unstable feature, and all of a GPU's are unstable.
        if is_gpu(whole.target.arch()) {
            build.cpu.clone_from(&whole.flags.cpu);
            build.enabled.extend(whole.flags.turned(true));
        }
        build
    }

    /// What LLVM is to generate code for.
    pub fn machine(&self) -> Machine {
        let target = &self.target;
        // A specification may have rustc's names.
        let own = target.llvm_features().split(',').filter_map(|it| it.split_at_checked(1));
        let own = own.flat_map(|(sign, name)| self.signed(sign, name));
        Machine {
            triple: target.llvm_triple().to_owned(),
            cpu: self.cpu.clone().unwrap_or_else(|| target.cpu().to_owned()),
            features: Vec::from_iter(own.chain(self.settings())).join(","),
        }
    }

    /// What LLVM is told beyond the target's own features, such as `-fma` and `+avx2`.
    pub(crate) fn settings(&self) -> Vec<String> {
        let removed = self.disabled.iter().flat_map(|name| self.signed("-", name));
        removed.chain(self.llvm_features().into_iter().map(|name| format!("+{name}"))).collect()
    }

    fn signed(&self, sign: &str, name: &str) -> Vec<String> {
        llvm_names(self.target.arch(), name).iter().map(|name| format!("{sign}{name}")).collect()
    }

    /// This build for one shim: with the features that the tables give, if none are named.
    pub fn for_plan(&self, plan: &Plan, llvm: u32) -> Result<Self, Refusal> {
        let (mut build, arch) = (self.clone(), self.target.arch());
        if let Some(name) = self.features.iter().find(|name| !is_known_feature(arch, llvm, name)) {
            return Err(
                Reason::Unsupported(format!("{arch} has no target feature `{name}`")).into()
            );
        }
        build.infers_features = self.features.is_empty();
        let restrictions = plan.ir.iter().flat_map(|ir| &ir.restrictions);
        build.enabled.extend(restrictions.filter(|it| is_known_feature(arch, llvm, it)).cloned());
        // LLVM changes the mode without asking whether there is one.
        if plan.changes_mode() && !build.enabled_features(llvm).has("sme") {
            build.features.push("sme".to_owned());
        }
        for link_name in &plan.intrinsics {
            let mut missing = build.enabled_features(llvm).missing_for(link_name);
            if build.infers_features
                && missing.as_ref().is_some_and(|it| it.cpus.is_empty() && it.ptx.is_none())
            {
                build
                    .features
                    .extend(needed_features(link_name, &self.target, llvm).into_iter().flatten());
                missing = build.enabled_features(llvm).missing_for(link_name);
            }
            if let Some(lacking) = &missing
                && lacking.features.iter().all(|name| self.spare.contains(name))
            {
                build.features.extend(lacking.features.clone());
                missing = build.enabled_features(llvm).missing_for(link_name);
            }
            if let Some(missing) = missing {
                let reason = Reason::Unsupported(format!("it needs {missing}"));
                return Err(Refusal { line: plan.line_of_call(link_name), ..reason.into() });
            }
        }
        // LLVM adds it by itself only for the baseline processor.
        if llvm < WITHOUT_EVEX512 && build.llvm_features().contains("avx512f") {
            build.enabled.push("evex512".to_owned());
        }
        Ok(build)
    }

    pub(crate) fn enabled_features(&self, llvm: u32) -> EnabledFeatures {
        let on = self.enabled.iter().chain(&self.features).map(|it| (it.as_str(), true));
        let off = self.disabled.iter().map(|it| (it.as_str(), false));
        EnabledFeatures::new(
            &self.target,
            llvm,
            self.cpu.as_deref(),
            &Vec::from_iter(off.chain(on)),
        )
    }

    fn in_llvm<'a>(&self, name: &'a str) -> Vec<&'a str> {
        Feature::named(self.target.arch(), name)
            .map_or_else(|| vec![name], |it| it.in_llvm().collect())
    }

    pub(crate) fn llvm_features(&self) -> BTreeSet<&str> {
        self.enabled.iter().chain(&self.features).flat_map(|name| self.in_llvm(name)).collect()
    }
}

//! The target, processor and features that a shim is compiled for.

use std::collections::BTreeSet;

use intrinsics_core::internal::{
    Capabilities, Feature, is_known_feature, lacking, llvm_names, needed_features,
};
use intrinsics_core::live::Machine;
use intrinsics_core::{RustcVersion, Target};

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
    /// What is off for the whole build.
    pub disabled: Vec<String>,
    /// What the shim needs besides, and its callers must have.
    pub features: Vec<String>,
}

impl Build {
    /// The target's defaults.
    pub fn new(target: Target, rustc: RustcVersion) -> Self {
        let [enabled, disabled, features] = Default::default();
        Self { target, rustc, cpu: None, enabled, disabled, features }
    }

    /// What LLVM is to generate code for.
    pub fn machine(&self) -> Machine {
        let target = &self.target;
        let own = target.llvm_features().split_terminator(',').map(str::to_owned);
        let removed = self.disabled.iter().flat_map(|name| llvm_names(target.arch(), name));
        let removed = removed.map(|name| format!("-{name}"));
        let added = self.llvm_features().into_iter().map(|name| format!("+{name}"));
        Machine {
            triple: target.llvm_triple().to_owned(),
            cpu: self.cpu.clone().unwrap_or_else(|| target.cpu().to_owned()),
            features: own.chain(removed).chain(added).collect::<Vec<_>>().join(","),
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
            let on = build.enabled.iter().chain(&build.features).map(|it| (it.as_str(), true));
            let settings: Vec<_> =
                build.disabled.iter().map(|it| (it.as_str(), false)).chain(on).collect();
            Capabilities::new(&self.target, llvm, self.cpu.as_deref(), &settings)
                .shortfall(link_name)
        };
        let mut missing = shortfall(self);
        if self.features.is_empty()
            && missing.as_ref().is_some_and(|it| it.cpus.is_empty() && it.ptx.is_none())
        {
            build.features = needed_features(link_name, &self.target, llvm).unwrap_or_default();
            missing = shortfall(&build);
        }
        missing.map_or(Ok(build), |it| Err(Error::Refused(format!("it needs {}", lacking(&it)))))
    }

    pub(crate) fn in_llvm<'a>(&self, name: &'a str) -> Vec<&'a str> {
        Feature::named(self.target.arch(), name)
            .map_or_else(|| vec![name], |it| it.in_llvm().collect())
    }

    pub(crate) fn llvm_features(&self) -> BTreeSet<&str> {
        self.enabled.iter().chain(&self.features).flat_map(|name| self.in_llvm(name)).collect()
    }
}

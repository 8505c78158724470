//! The features and the tuning that a request's code gets from its options or from its IR.

use intrinsics_core::arch::is_gpu;
use intrinsics_core::needs::{Feature, has_cpu, has_feature};
use intrinsics_core::{EnabledFeatures, Target};

use super::assembly::oldest_rustc;
use super::detection::is_testable;
use crate::ir_function::Origin;
use crate::request::ShimRequest;

/// Stable Rust can test for nearly every feature that compilers use on these.
const WELL_DETECTED: [&str; 3] = ["aarch64", "x86", "x86_64"];

/// Compilers use these only where an intrinsic asks for them, and a system or a chip's maker may turn them off.
const ONLY_ON_REQUEST: &str = "aes bti dit dpb dpb2 kl mte paca pacg rand rdrand rdseed sb sha sha2 sm4 ssbs widekl xsave xsavec xsaveopt xsaves";

/// What a shim is compiled with, beyond its build.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct RequestedProcessor {
    /// The features that its callers must have.
    pub features: Vec<String>,
    /// The processor's other features. Few kernels use them, or Rust can't test for them, so the shim gets
    /// one only if it doesn't compile without.
    pub spare: Vec<String>,
    /// The processor that its code is tuned for.
    pub tuning: Option<String>,
}

impl ShimRequest {
    /// `features` and `cpu` each win over the features in the IR, and `cpu` also over its tuning.
    pub fn processor(&self, target: &Target, llvm: u32) -> RequestedProcessor {
        let named =
            RequestedProcessor { features: self.features.clone(), ..RequestedProcessor::default() };
        // A GPU's code is compiled by the linker, for the build's processor.
        if is_gpu(target.arch()) {
            return named;
        }
        let origin = match (&self.cpu, self.function(target)) {
            (Some(cpu), _) => Origin { cpu: Some(cpu.clone()), ..Origin::default() },
            (None, Some(Ok(function))) => function.origin,
            (None, _) => return named,
        };
        let is_known = |cpu: &&String| has_cpu(target.arch(), cpu);
        let tuning = origin.tuning.iter().chain(&origin.cpu).find(is_known).cloned();
        if self.cpu.is_none() && self.names_processor() {
            return RequestedProcessor { tuning, ..named };
        }
        let (mut features, spare) = features_of(&origin, target, llvm);
        features.retain(|name| !named.features.contains(name));
        RequestedProcessor { features: [named.features, features].concat(), spare, tuning }
    }
}

/// What a processor has beyond a target's own: the features for the callers, and the spare ones.
fn features_of(origin: &Origin, target: &Target, llvm: u32) -> (Vec<String>, Vec<String>) {
    if origin.cpu.is_none() && origin.features.is_empty() {
        return Default::default();
    }
    let arch = target.arch();
    let settings = origin.features.iter().map(|(name, is_on)| (name.as_str(), *is_on));
    let settings = Vec::from_iter(settings.filter(|(name, _)| has_feature(arch, name)));
    let cpu = origin.cpu.as_deref().filter(|cpu| has_cpu(arch, cpu));
    let own = EnabledFeatures::new(target, llvm, None, &[]);
    let all = EnabledFeatures::new(target, llvm, cpu, &settings).beyond(&own);

    // The oldest Rust decides, so that each one asks the same of the callers.
    let is_for_callers = |name: &&str| match WELL_DETECTED.contains(&arch) {
        true => {
            is_testable(arch, name, oldest_rustc(target))
                && !ONLY_ON_REQUEST.split(' ').any(|it| it == *name)
        }
        false => Feature::named(arch, name).is_some(),
    };
    let (mut features, spare): (Vec<_>, Vec<_>) = all.into_iter().partition(is_for_callers);
    for index in (0..features.len()).rev() {
        let name = features.remove(index);
        let mut others = features.iter().filter_map(|other| Feature::named(arch, other));
        if !others.any(|other| other.implied().any(|implied| implied == name)) {
            features.insert(index, name);
        }
    }
    let owned = |names: Vec<&str>| names.into_iter().map(str::to_owned).collect();
    (owned(features), owned(spare))
}

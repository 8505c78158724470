//! What a call to an intrinsic needs: features and a processor.
//!
//! Every answer errs towards silence, because a false alarm stops a build that would have worked.

#[cfg(feature = "live")]
mod additions;
mod enabled;
mod inlining;
mod missing;
mod names;
mod vouching;

pub use self::enabled::EnabledFeatures;
pub use self::missing::MissingFeatures;
use self::names::FeatureNames;
use crate::Target;
pub use crate::target::feature::Feature;

/// The first LLVM in which AVX-512 has its 512-bit registers without the feature `evex512`.
pub const WITHOUT_EVEX512: u32 = 22;

/// A minimal set of features that makes the intrinsic compile on this target's default processor,
/// if one is known. On a GPU it is known only if it is empty, as the processor decides there.
pub fn needed_features(link_name: &str, target: &Target, llvm: u32) -> Option<Vec<String>> {
    let defaults = EnabledFeatures::new(target, llvm, None, &[]);
    let needs = defaults.needs(link_name).filter(|needs| !needs.is_partial())?;
    let features = defaults.features_for(needs);
    (features.is_empty() || !defaults.names.is_gpu()).then_some(features)
}

/// LLVM's names for just this feature, without those that it implies.
pub fn llvm_names<'a>(arch: &str, name: &'a str) -> Vec<&'a str> {
    FeatureNames::of(arch).own_in_llvm(name)
}

/// Whether rustc or LLVM knows a feature. It is true if LLVM's list for the architecture and the
/// release is not on record.
pub fn is_known_feature(arch: &str, llvm: u32, name: &str) -> bool {
    let back_end = FeatureNames::of(arch).back_end.filter(|it| it.major() == llvm);
    back_end.is_none_or(|it| it.feature(name).is_some()) || Feature::named(arch, name).is_some()
}

/// Whether a feature is on record for an architecture, in either spelling.
pub fn has_feature(arch: &str, name: &str) -> bool {
    FeatureNames::of(arch).turned_on(name).is_some()
}

/// Whether LLVM has a processor of this name for an architecture.
pub fn has_cpu(arch: &str, name: &str) -> bool {
    name == "generic" || FeatureNames::of(arch).back_end.is_some_and(|it| it.cpu(name).is_some())
}

/// Whether any processor of an architecture has one of LLVM's features, or one that it implies. A
/// feature with the name of a processor counts too.
pub fn is_of_some_processor(arch: &str, llvm_name: &str) -> bool {
    let names = FeatureNames::of(arch);
    let Some(back_end) = names.back_end else { return false };
    let implied = Vec::from_iter(names.closure(llvm_name));
    let mut of_processors = back_end.cpus().filter_map(|cpu| back_end.cpu(cpu)).flatten();
    back_end.cpu(llvm_name).is_some()
        || of_processors.any(|name| name == llvm_name || implied.contains(&name))
}

/// rustc's name for one of LLVM's features, or else LLVM's own.
pub fn rustc_name<'a>(arch: &str, llvm_name: &'a str) -> &'a str {
    FeatureNames::of(arch).spelled(llvm_name)
}

/// The features, in rustc's spelling, that none of the others turns on.
pub fn fewest_features(arch: &str, names: Vec<&str>) -> Vec<String> {
    FeatureNames::of(arch).fewest(names)
}

impl EnabledFeatures {
    /// Whether a build has all that its architecture's usual target has, and is in the same mode. A
    /// soft-float one is not.
    pub fn has_usual_registers(&self) -> bool {
        self.is_usual
    }
}

//! Attributes that never count, because an earlier one on their function always does.

use intrinsics_core::lints::{Overlap, ShimFact};
use intrinsics_core::{EnabledFeatures, Finding, Target};

use super::assembly::ASSEMBLY_ARCHITECTURES;
use crate::request::ShimRequest;

/// The findings on `later`, if each architecture that it is meant for takes `earlier`, which has got a
/// shim on `arch`.
///
/// Only a build that both are meant for reports it, since no other shows that `earlier` can have a shim
/// there. A GPU's build never does, since its processor decides which shims it can have.
pub fn shadowed_on_architectures(
    earlier: &ShimRequest,
    later: &ShimRequest,
    arch: &str,
) -> Vec<Finding> {
    let serves_alone = |arch: &&str| !earlier.is_for(arch) && later.is_for(arch);
    if !ASSEMBLY_ARCHITECTURES.contains(&arch)
        || !later.is_for(arch)
        || ASSEMBLY_ARCHITECTURES.iter().any(serves_alone)
    {
        return Vec::new();
    }
    let overlap = if ASSEMBLY_ARCHITECTURES.iter().any(|it| earlier.is_for(it) && !later.is_for(it))
    {
        Overlap::MoreArchitectures
    } else if (&earlier.features, &earlier.cpu) == (&later.features, &later.cpu) {
        Overlap::Alike
    } else {
        Overlap::OtherFeatures
    };
    ShimFact::Covered { name: &later.link_name, earlier: &earlier.link_name, overlap }.findings()
}

/// The findings on `later`, if every processor that can run it passes the test for an attribute with
/// `detect` before it. That one is for `earlier`, and has these `features`.
pub fn shadowed_on_processors(
    (earlier, features): (&str, &[String]),
    later: &ShimRequest,
    target: &Target,
    llvm: u32,
) -> Vec<Finding> {
    let own = later.processor(target, llvm).features;
    let enabled =
        EnabledFeatures::new(target, llvm, None, &[]).with(own.iter().map(String::as_str));
    // A shim that names no features may still need some.
    if features.is_empty() || !features.iter().all(|name| enabled.has(name)) {
        return Vec::new();
    }
    ShimFact::Covered { name: &later.link_name, earlier, overlap: Overlap::DetectedFirst }
        .findings()
}

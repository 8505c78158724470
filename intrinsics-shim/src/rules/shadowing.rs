//! Attributes that never count, because an earlier one on their function always does.

use intrinsics_core::Finding;
use intrinsics_core::lints::{Overlap, ShimFact};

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
    } else if earlier.features == later.features {
        Overlap::Alike
    } else {
        Overlap::OtherFeatures
    };
    ShimFact::Covered { name: &later.link_name, earlier: &earlier.link_name, overlap }.findings()
}

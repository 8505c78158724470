//! Attributes that never count, because an earlier one on their function always does.

use intrinsics_core::Finding;
use intrinsics_core::lints::shadowed_by_earlier;

use super::assembly::ASSEMBLY_ARCHITECTURES;
use crate::request::ShimRequest;

/// The finding on `later`, if each architecture that it is meant for takes `earlier`, which has got a
/// shim on `arch`.
///
/// Only a build that both are meant for reports it, since no other shows that `earlier` can have a shim
/// there. A GPU's build never does, since its processor decides which shims it can have.
pub fn shadowed_on_architectures(
    earlier: &ShimRequest,
    later: &ShimRequest,
    arch: &str,
) -> Option<Finding> {
    let serves_alone = |arch: &&str| !earlier.is_for(arch) && later.is_for(arch);
    if !ASSEMBLY_ARCHITECTURES.contains(&arch)
        || !later.is_for(arch)
        || ASSEMBLY_ARCHITECTURES.iter().any(serves_alone)
    {
        return None;
    }
    let help = if ASSEMBLY_ARCHITECTURES.iter().any(|it| earlier.is_for(it) && !later.is_for(it)) {
        "put this attribute first"
    } else if earlier.features == later.features {
        "remove one of them"
    } else {
        "the processor is not tested at run time; write a function for each set of features, and test \
         them where you call it"
    };
    Some(shadowed_by_earlier(&earlier.link_name, &later.link_name, help))
}

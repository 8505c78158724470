//! `intrinsics::shadowed_attribute`

use super::{Definition, Finding, Level, Lint};
use crate::Place;
use crate::lock::ShimRequest;
use crate::shims::ASSEMBLY_ARCHITECTURES;

pub(super) const DEFINITION: Definition = Definition::new(
    Level::Warn,
    "An `#[llvm_intrinsic]` never counts, because an earlier one on its function always does.",
    "Of several attributes, the first that gets a shim counts. That is decided at compile time, by the \
     architecture, and not by the features of the build or of the processor. Put an attribute for one \
     architecture before a generic one. To choose by feature, write a function for each, and test the \
     feature where you call them.",
);

/// The finding on any attribute after the first, on a function without a body.
pub fn shadowed_by_bodiless(link_name: &str) -> Finding {
    let help = "give the function a body, so that each architecture takes its own attribute";
    finding(link_name, "a function without a body always takes its first attribute".to_owned())
        .help([help.to_owned()])
}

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
    let label = format!(
        "the earlier one for `{}` counts on every architecture that this one is for",
        earlier.link_name.escape_debug()
    );
    let help = if ASSEMBLY_ARCHITECTURES.iter().any(|it| earlier.is_for(it) && !later.is_for(it)) {
        "put this attribute first"
    } else if earlier.features == later.features {
        "remove one of them"
    } else {
        "the processor is not tested at run time; write a function for each set of features, and test \
         them where you call it"
    };
    Some(finding(&later.link_name, label).help([help.to_owned()]))
}

fn finding(link_name: &str, label: String) -> Finding {
    let message = format!("the attribute for `{}` never counts", link_name.escape_debug());
    Finding::new(Lint::ShadowedAttribute, message, Place::Name, label)
}

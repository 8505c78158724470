//! `intrinsics::shadowed_attribute`

use super::definition::LintDefinition;
use super::{Finding, Level, Lint, Overlap, ShimFact};
use crate::Place;

pub(super) const DEFINITION: LintDefinition = LintDefinition::new(
    Level::Warn,
    "An `#[llvm_intrinsic]` never counts, because an earlier one on its function always does.",
    "Of several attributes, the first that gets a shim counts. That is decided at compile time, by the \
     architecture. Put an attribute for one architecture before a generic one. To choose by the \
     processor, add `detect`, and put the attribute with the most features first.",
)
.on_shim(check);

fn check(fact: &ShimFact<'_>) -> Option<Finding> {
    let (name, label, help) = match fact {
        ShimFact::FollowsBodiless { name } => (
            name,
            "a function without a body always takes its first attribute".to_owned(),
            "give the function a body, so that each architecture takes its own attribute",
        ),
        ShimFact::Covered { name, earlier, overlap } => {
            let place = if matches!(overlap, Overlap::DetectedFirst) {
                "processor"
            } else {
                "architecture"
            };
            let label = format!(
                "the earlier one for `{}` counts on every {place} that this one is for",
                earlier.escape_debug()
            );
            (name, label, remedy(*overlap))
        }
        _ => return None,
    };
    let message = format!("the attribute for `{}` never counts", name.escape_debug());
    Some(Finding::new(Lint::ShadowedAttribute, message, Place::Name, label).help([help.to_owned()]))
}

fn remedy(overlap: Overlap) -> &'static str {
    match overlap {
        Overlap::MoreArchitectures | Overlap::DetectedFirst => "put this attribute first",
        Overlap::Alike => "remove one of them",
        Overlap::OtherFeatures => {
            "to choose by the processor at run time, add `detect` to the earlier one"
        }
    }
}

//! `intrinsics::miscompiled_call`

use super::definition::LintDefinition;
use super::unsupported_call::advice;
use super::{Finding, Level, Lint};
use crate::diagnosis::Diagnosis;
use crate::{Call, Place, Report};

pub(super) const DEFINITION: LintDefinition = LintDefinition::new(
    Level::Deny,
    "LLVM reports an error on the call, which rustc passes over, so the build succeeds with wrong code.",
    "The back end can't compile the call, and no target feature would mend it. It leaves the call out \
     or emits an invalid instruction, and reports that in a way that rustc 1.95 does not show. `llc` \
     fails on the same IR. Use an instance that compiles, or put the call under a `cfg`.",
)
.on_diagnosis(check);

fn check(report: &Report, _: &Call<'_>, diagnosis: &Diagnosis) -> Option<Finding> {
    let Diagnosis::Miscompiled { reason, works } = diagnosis else { return None };
    let message = format!("LLVM makes wrong code of this call of `{}`", report.shown_name());
    Finding::new(
        Lint::MiscompiledCall,
        message,
        Place::Name,
        "the build may succeed without a word",
    )
    .note([format!("LLVM says: {reason}")])
    .help(works.as_ref().map(advice))
    .into()
}

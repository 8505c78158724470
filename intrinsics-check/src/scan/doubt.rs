//! Findings on targets that the user did not name, and that the code may not be meant for.

use intrinsics_core::internal::unchecked_call;
use intrinsics_core::{Finding, Lint};
use intrinsics_source::{Call, Function, Inlining};

use super::platforms::Platforms;
use super::sites::Site;

/// Code without a `cfg` is seldom meant for every architecture. So a finding stands only if it is on
/// the host, or if no target is without one. Any other leaves the call unchecked there.
pub(super) fn soften(
    call: &Call,
    caller: &Function,
    sites: &[Site<'_>],
    findings: &mut [Vec<Finding>],
    platforms: &Platforms<'_>,
) {
    if platforms.are_explicit() || findings.iter().all(Vec::is_empty) {
        return;
    }
    let is_fault = |it: &Finding| it.lint != Lint::UncheckedCall;
    let fails_everywhere = findings.iter().all(|it| it.iter().any(is_fault));
    let named = call.condition.values_of("target_arch");
    for (site, findings) in sites.iter().zip(findings) {
        let arch = site.target.arch();
        let stands = |finding: &Finding| match finding.lint {
            Lint::UncheckedCall => true,
            // Flags don't mend these, so it is enough that a `cfg` names the architecture.
            Lint::BadImmediate | Lint::UnsupportedCall => {
                fails_everywhere || named.iter().any(|it| it == arch)
            }
            // An `#[inline(always)]` function is compiled with its user's flags, which are unknown.
            _ => fails_everywhere && caller.inlining != Inlining::Always,
        };
        if findings.iter().all(stands)
            || platforms.session.host().is_some_and(|it| it.arch() == arch)
        {
            continue;
        }
        let dropped = Vec::from_iter(findings.extract_if(.., |it| !stands(it)));
        let fatal = dropped
            .iter()
            .find(|it| it.lint != Lint::InlineBlocked)
            .filter(|_| findings.is_empty());
        findings.extend(fatal.map(|Finding { message, .. }| {
            let reason = "it fails on a target that it may not be meant for";
            let mut unchecked = unchecked_call(site.name(), reason);
            unchecked.notes.push(message.clone());
            unchecked
                .helps
                .push("name your targets with `--target`, or put it under a `cfg`".to_owned());
            unchecked
        }));
    }
}

//! Findings on builds that the code may not be meant for.

use intrinsics_core::lints::unchecked_call;
use intrinsics_core::{Finding, Lint};
use intrinsics_source::{Doubt, Inlining, SourceFunction, WrittenCall};

use super::platforms::Platforms;
use super::sites::{Assumed, Site, Use};

/// Turns each doubtful finding into an unchecked call. `findings` are those at each site.
pub(super) fn soften(
    call: &WrittenCall,
    caller: &SourceFunction,
    sites: &[Site<'_>],
    findings: &mut [Vec<Finding>],
    platforms: &Platforms<'_>,
) {
    for (site, findings) in sites.iter().zip(&mut *findings) {
        // A `cfg` on a feature is how code keeps off a target that can't have it.
        if let Use::Direct { awaited: Some(feature), .. } = &site.what {
            let reason = format!("it fails with `{feature}`, but this build leaves it out");
            leave_unchecked(site, findings, &reason, |it| it.lint == Lint::UnsupportedCall);
        }
        if let Use::Direct { instances, .. } = &site.what
            && call.depends_on_const_parameter
        {
            // The values that were tried for the parameters are those that reach the call.
            let has_values = instances.iter().any(|it| !it.parameters.is_empty());
            let stands =
                |it: &Finding| !is_fault(it) || has_values && it.lint == Lint::BadImmediate;
            leave_unchecked(site, findings, &Doubt::MayBeDead.to_string(), |it| !stands(it));
        }
    }
    if !platforms.are_explicit() && findings.iter().flatten().any(is_fault) {
        on_unnamed_targets(call, caller, sites, findings, platforms);
    }
}

/// What is left of the `findings` that a call has only without its assumed features.
pub(super) fn without_assumed(
    site: &Site<'_>,
    assumed: &Assumed,
    mut findings: Vec<Finding>,
) -> Vec<Finding> {
    let names = assumed.names.join("`, `");
    let reason =
        format!("it fails without `{names}`, which the source mentions but does not ensure");
    leave_unchecked(site, &mut findings, &reason, is_fault);
    findings
}

/// Code without a `cfg` is seldom meant for every architecture. So a finding stands only if it is on
/// the host, or if no target is without one.
fn on_unnamed_targets(
    call: &WrittenCall,
    caller: &SourceFunction,
    sites: &[Site<'_>],
    findings: &mut [Vec<Finding>],
    platforms: &Platforms<'_>,
) {
    let fails_everywhere = findings.iter().all(|it| it.iter().any(is_fault));
    let named = call.condition.values_of("target_arch");
    let reason = match fails_everywhere {
        true => "it fails with the default flags, but is always inlined, and gets its user's",
        false => "it fails on a target that it may not be meant for; name yours with `--target`",
    };
    for (site, findings) in sites.iter().zip(findings) {
        let arch = site.target.arch();
        let is_doubtful = |finding: &Finding| {
            let stands = match finding.lint {
                Lint::UncheckedCall => true,
                // Flags don't mend these, so it is enough that a `cfg` names the architecture.
                Lint::BadImmediate | Lint::UnsupportedCall | Lint::MiscompiledCall => {
                    fails_everywhere || named.iter().any(|it| it == arch)
                }
                _ => fails_everywhere && caller.inlining != Inlining::Always,
            };
            !stands && platforms.session.host().is_none_or(|it| it.arch() != arch)
        };
        leave_unchecked(site, findings, reason, is_doubtful);
    }
}

fn leave_unchecked(
    site: &Site<'_>,
    findings: &mut Vec<Finding>,
    reason: &str,
    is_doubtful: impl Fn(&Finding) -> bool,
) {
    let dropped = Vec::from_iter(findings.extract_if(.., |it| is_doubtful(it)));
    let fatal = dropped.into_iter().find(|it| it.lint != Lint::InlineBlocked);
    if let Some(Finding { message, notes, .. }) = fatal.filter(|_| findings.is_empty()) {
        let mut unchecked = unchecked_call(site.name(), reason);
        unchecked.notes.extend([message].into_iter().chain(notes));
        findings.push(unchecked);
    }
}

fn is_fault(finding: &Finding) -> bool {
    finding.lint != Lint::UncheckedCall
}

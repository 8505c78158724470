//! Findings on builds that the code may not be meant for. Each such finding becomes an unchecked call.

use intrinsics_core::lints::SourceFact;
use intrinsics_core::{Finding, Lint};
use intrinsics_source::{Doubt, Inlining, SourceFunction, TestedOption, WrittenCall};

use super::call_sites::{AssumedFeatures, CallKind, DirectCall, TargetedCall};
use super::platforms::Platforms;
use crate::project::{Crate, CrateKind};

/// The options that cargo, rustc or a tool sets, apart from those that start with `target_`.
const NOT_SCRIPTED: [&str; 10] = [
    "clippy",
    "debug_assertions",
    "docsrs",
    "doctest",
    "feature",
    "miri",
    "overflow_checks",
    "panic",
    "proc_macro",
    "test",
];

/// Turns each doubtful finding on a call into an unchecked call. `findings` has a list for each site.
pub(super) fn soften(
    call: &WrittenCall,
    caller: &SourceFunction,
    sites: &[TargetedCall<'_>],
    findings: &mut [Vec<Finding>],
    platforms: &Platforms<'_>,
    krate: &Crate,
) {
    for (site, findings) in sites.iter().zip(&mut *findings) {
        let CallKind::Direct(direct) = &site.kind else { continue };
        // A `cfg` on a feature is how code keeps off a target that can't have it.
        if let Some(feature) = &direct.gating_feature {
            let reason = format!("it fails with `{feature}`, but this build leaves it out");
            leave_unchecked(site, findings, &reason, |it| it.lint == Lint::UnsupportedCall);
        }
        if findings.iter().any(is_for_want_of_features)
            && let Some(reason) = unseen_features(call, site, platforms, krate)
        {
            leave_unchecked(site, findings, &reason, is_for_want_of_features);
        }
        if krate.is_host_copy && !call.condition.values_of("feature").is_empty() {
            let reason = "it fails in the build for the host, which may lack its cargo features";
            leave_unchecked(site, findings, reason, is_fault);
        }
        if call.depends_on_const_parameter {
            soften_where_it_may_be_dead(site, direct, findings);
        }
    }
    if !platforms.are_explicit() && findings.iter().flatten().any(is_fault) {
        soften_on_unnamed_targets(call, caller, sites, findings, platforms);
    }
}

fn is_for_want_of_features(finding: &Finding) -> bool {
    matches!(finding.lint, Lint::MissingFeature | Lint::WrongAbi)
}

/// Why the builds that compile a call may have more target features than are known, if they may.
fn unseen_features(
    call: &WrittenCall,
    site: &TargetedCall<'_>,
    platforms: &Platforms<'_>,
    krate: &Crate,
) -> Option<String> {
    let cfg = platforms.get(site.target)?.cfg;
    let is_scripted = |TestedOption { key, value, .. }: &TestedOption| {
        !key.starts_with("target_")
            && !NOT_SCRIPTED.contains(&key.as_str())
            && !cfg.decides(key, value.as_deref())
    };
    if krate.kind != CrateKind::BuildScript
        && krate.package.as_ref().is_some_and(|it| it.has_build_script())
        && let Some(TestedOption { key, .. }) =
            call.condition.options().into_iter().find(is_scripted)
    {
        return Some(format!(
            "it fails in this build, but the build script may rule it out with `{key}`"
        ));
    }
    if krate.has_features_from_profile() {
        return Some(
            "it fails without the `rustflags` of a profile, which are not followed".to_owned(),
        );
    }
    None
}

/// Turns the `findings` that a call has only without its assumed features into an unchecked call.
pub(super) fn without_assumed(
    site: &TargetedCall<'_>,
    assumed: &AssumedFeatures,
    mut findings: Vec<Finding>,
) -> Vec<Finding> {
    let names = assumed.names.join("`, `");
    let reason =
        format!("it fails without `{names}`, which the source mentions but does not ensure");
    leave_unchecked(site, &mut findings, &reason, is_fault);
    findings
}

/// Whether a finding says that something is wrong, and not only that a call is unchecked.
pub(super) fn is_fault(finding: &Finding) -> bool {
    finding.lint != Lint::UncheckedCall
}

/// A call that a const parameter guards may never be compiled. A bad immediate still stands if values
/// were tried for the parameters, since only values that reach the call are tried.
fn soften_where_it_may_be_dead(
    site: &TargetedCall<'_>,
    direct: &DirectCall<'_>,
    findings: &mut Vec<Finding>,
) {
    let has_values = direct.argument_lists.iter().any(|list| !list.parameters.is_empty());
    let is_doubtful = |finding: &Finding| match finding.lint {
        Lint::BadImmediate => !has_values,
        _ => is_fault(finding),
    };
    leave_unchecked(site, findings, &Doubt::MayBeDead.to_string(), is_doubtful);
}

/// Code without a `cfg` is seldom meant for every architecture. So a finding stands only if it is on
/// the host's architecture, or if no target is without one.
fn soften_on_unnamed_targets(
    call: &WrittenCall,
    caller: &SourceFunction,
    sites: &[TargetedCall<'_>],
    findings: &mut [Vec<Finding>],
    platforms: &Platforms<'_>,
) {
    let fails_everywhere = findings.iter().all(|at_site| at_site.iter().any(is_fault));
    let named_by_cfg = call.condition.values_of("target_arch");
    let reason = if fails_everywhere {
        "it fails with the default flags, but is always inlined, and gets its user's"
    } else {
        "it fails on a target that it may not be meant for; name yours with `--target`"
    };
    for (site, findings) in sites.iter().zip(findings) {
        let arch = site.target.arch();
        let is_doubtful = |finding: &Finding| {
            let stands = match finding.lint {
                Lint::UncheckedCall => true,
                // Flags don't mend these, so it is enough that a `cfg` names the architecture.
                Lint::BadImmediate | Lint::UnsupportedCall | Lint::MiscompiledCall => {
                    fails_everywhere || named_by_cfg.iter().any(|named| named == arch)
                }
                _ => fails_everywhere && caller.inlining != Inlining::Always,
            };
            !stands && platforms.session.host().is_none_or(|host| host.arch() != arch)
        };
        leave_unchecked(site, findings, reason, is_doubtful);
    }
}

/// Removes the doubtful findings. If no finding is left, and a removed one would have stopped the
/// build, the call becomes unchecked for this `reason`, and that finding becomes its notes.
fn leave_unchecked(
    site: &TargetedCall<'_>,
    findings: &mut Vec<Finding>,
    reason: &str,
    is_doubtful: impl Fn(&Finding) -> bool,
) {
    let removed = Vec::from_iter(findings.extract_if(.., |it| is_doubtful(it)));
    if findings.is_empty()
        && let Some(fatal) = removed.iter().find(|it| it.lint != Lint::InlineBlocked)
    {
        *findings = SourceFact::DoubtfulCall { name: site.name(), reason }.findings();
        for unchecked in findings {
            unchecked.notes.push(fatal.message.clone());
            unchecked.notes.extend_from_slice(&fatal.notes);
        }
    }
}

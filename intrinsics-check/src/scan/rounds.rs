//! The order in which a call's targets are judged, so that no trial runs whose outcome can't matter.
//!
//! Without `--target`, a call that works on one architecture and fails on another is unchecked,
//! whatever the rest do. So the rest are not tried.

use intrinsics_core::Finding;
use intrinsics_source::WrittenCall;

use super::call_sites::{CallKind, TargetedCall};
use super::doubt::is_fault;
use super::platforms::Platforms;

/// The architectures without a C library, on which a call is likeliest to fail. Each gets a round.
const BAREST: [&str; 3] = ["nvptx64", "bpf", "amdgpu"];

/// A call, the sites that were judged, and the findings at each.
pub(super) type JudgedCall<'c, 'a> = (&'c WrittenCall, Vec<TargetedCall<'a>>, Vec<Vec<Finding>>);

/// `judge_sites` gives the findings at each of many sites.
pub(super) fn judge<'c, 'a>(
    calls: Vec<(&'c WrittenCall, Vec<TargetedCall<'a>>)>,
    platforms: &Platforms<'_>,
    judge_sites: impl Fn(&[&TargetedCall<'a>]) -> Vec<Vec<Finding>>,
) -> Vec<JudgedCall<'c, 'a>> {
    let rounds =
        Vec::from_iter(calls.iter().map(|(call, sites)| rounds_of(call, sites, platforms)));
    let mut found = Vec::from_iter(calls.iter().map(|(_, sites)| vec![None; sites.len()]));
    for round in 0..=BAREST.len() + 1 {
        let mut due = Vec::new();
        for (call, own) in
            rounds.iter().enumerate().filter(|(it, _)| !is_settled(&found[*it], &rounds[*it]))
        {
            due.extend((0..own.len()).filter(|site| own[*site] == round).map(|site| (call, site)));
        }
        let sites = Vec::from_iter(due.iter().map(|&(call, site)| &calls[call].1[site]));
        for ((call, site), findings) in due.into_iter().zip(judge_sites(&sites)) {
            found[call][site] = Some(findings);
        }
    }
    let judged = |((call, sites), found): ((_, Vec<_>), Vec<Option<_>>)| {
        let (sites, findings) =
            sites.into_iter().zip(found).filter_map(|(site, it)| Some((site, it?))).unzip();
        (call, sites, findings)
    };
    calls.into_iter().zip(found).map(judged).collect()
}

/// The round of each site. The first has those where a finding would stand.
fn rounds_of(
    call: &WrittenCall,
    sites: &[TargetedCall<'_>],
    platforms: &Platforms<'_>,
) -> Vec<usize> {
    if platforms.are_explicit() || sites.len() == 1 {
        return vec![0; sites.len()];
    }
    let named = call.condition.values_of("target_arch");
    let host = platforms.session.host().map(|host| host.arch());
    let round = |site: &TargetedCall<'_>| {
        let arch = site.target.arch();
        if !matches!(site.kind, CallKind::Direct(_))
            || host == Some(arch)
            || named.iter().any(|it| it == arch)
        {
            return 0;
        }
        1 + BAREST.iter().position(|it| *it == arch).unwrap_or(BAREST.len())
    };
    sites.iter().map(round).collect()
}

/// Whether a call is unchecked whatever its other sites say: it doesn't fail everywhere, and it has a
/// finding that is, or will become, an unchecked call.
fn is_settled(found: &[Option<Vec<Finding>>], rounds: &[usize]) -> bool {
    let judged = || {
        found.iter().zip(rounds).filter_map(|(findings, round)| Some((findings.as_ref()?, *round)))
    };
    let is_unchecked = |(findings, round): (&Vec<Finding>, usize)| {
        findings.iter().any(|it| !is_fault(it) || round > 0)
    };
    judged().any(|(findings, _)| !findings.iter().any(is_fault)) && judged().any(is_unchecked)
}

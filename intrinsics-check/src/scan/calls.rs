//! The findings about calls.

use std::sync::atomic::{AtomicUsize, Ordering};

use intrinsics_core::lints::unchecked_call;
use intrinsics_core::{Checker, Finding, Lint, Target};
use intrinsics_source::{self as source, WrittenCall};
use rayon::prelude::*;

use super::doubt;
use super::outcome::Outcome;
use super::platforms::Platforms;
use super::sites::{Site, Sites, Use};
use crate::events::Event;

/// Calls that are checked together share their trials' modules.
const BATCH: usize = 500;

/// A call that some checked target compiles.
pub(crate) struct CheckedCall {
    pub(crate) call: WrittenCall,
    /// Whether it calls an intrinsic itself, and not a wrapper or a shim.
    pub(crate) is_direct: bool,
    pub(crate) findings: Vec<CallFinding>,
}

/// A finding about a call, on one target.
pub(crate) struct CallFinding {
    pub(crate) finding: Finding,
    pub(crate) target: Target,
    pub(crate) llvm: u32,
}

impl CheckedCall {
    pub(crate) fn is_unchecked(&self) -> bool {
        self.findings.iter().any(|it| it.finding.lint == Lint::UncheckedCall)
    }
}

pub(super) fn check<'a>(
    source: &'a source::CrateSource,
    outcomes: &'a [Vec<Outcome>],
    platforms: &'a Platforms<'a>,
    checkers: &[&Checker],
) -> Vec<CheckedCall> {
    let sites = Sites::new(source, outcomes, platforms);
    let certain = source.calls().iter().map(|call| (call, None));
    let doubtful =
        source.doubtful_calls().iter().map(|(call, doubt)| (call, Some(doubt.to_string())));
    let calls = Vec::from_iter(certain.chain(doubtful));
    let done = AtomicUsize::new(0);
    let check_batch = |batch: &[(&'a WrittenCall, Option<String>)]| {
        let of_each =
            Vec::from_iter(batch.iter().map(|(call, doubt)| sites.of(call, doubt.as_deref())));
        let mut findings = judge(&Vec::from_iter(of_each.iter().flatten()), checkers).into_iter();
        let mut checked = Vec::new();
        for ((call, _), sites) in batch.iter().zip(&of_each).filter(|(_, sites)| !sites.is_empty())
        {
            let mut on_each = Vec::from_iter(findings.by_ref().take(sites.len()));
            doubt::soften(call, &source.functions()[call.caller], sites, &mut on_each, platforms);
            let placed = sites.iter().zip(on_each).flat_map(|(site, findings)| {
                findings.into_iter().map(|finding| CallFinding {
                    finding,
                    target: site.target.clone(),
                    llvm: site.llvm,
                })
            });
            let is_direct = sites.iter().any(|it| !matches!(it.what, Use::Through { .. }));
            checked.push(CheckedCall {
                call: (*call).clone(),
                is_direct,
                findings: placed.collect(),
            });
        }
        let done = done.fetch_add(batch.len(), Ordering::Relaxed) + batch.len();
        platforms.session.events.send(Event::Calls(done, calls.len()));
        checked
    };
    calls.par_chunks(BATCH).flat_map_iter(check_batch).collect()
}

/// The findings at each site.
fn judge(sites: &[&Site<'_>], checkers: &[&Checker]) -> Vec<Vec<Finding>> {
    let mut findings = vec![Vec::new(); sites.len()];
    for checker in checkers {
        let own = || sites.iter().enumerate().filter(|(_, site)| site.llvm == checker.llvm());
        let calls = Vec::from_iter(own().flat_map(|(_, site)| site.calls()));
        let mut answers = checker.check_calls(&calls).into_iter();
        for (index, site) in own() {
            findings[index] = match &site.what {
                Use::Unknown { name, reason } => vec![unchecked_call(name, reason)],
                Use::Through { .. } => answers.next().unwrap_or_default(),
                Use::Direct { instances, assumed, .. } => {
                    let mut next = || match &instances[..] {
                        [only] if only.parameters.is_empty() => answers.next().unwrap_or_default(),
                        _ => {
                            let parameters = instances.iter().map(|it| &it.parameters[..]);
                            merged(&Vec::from_iter(parameters.zip(answers.by_ref())))
                        }
                    };
                    let found = next();
                    match assumed.as_ref().map(|it| (it, next())) {
                        Some((assumed, without)) if found.is_empty() => {
                            doubt::without_assumed(site, assumed, without)
                        }
                        _ => found,
                    }
                }
            };
        }
    }
    findings
}

/// The values of a function's const parameters, and what was found with them.
type Tried<'a> = (&'a [(String, i128)], Vec<Finding>);

/// A finding that only some values of the const parameters have names those values.
fn merged(instances: &[Tried<'_>]) -> Vec<Finding> {
    let mut merged: Vec<Finding> = Vec::new();
    for (parameters, findings) in instances {
        for finding in findings {
            let is_alike =
                |other: &Finding| (other.lint, &other.message) == (finding.lint, &finding.message);
            if merged.iter().any(is_alike) {
                continue;
            }
            let mut finding = finding.clone();
            let is_everywhere = instances.iter().all(|(_, others)| others.contains(&finding));
            if !parameters.is_empty() && !is_everywhere {
                let values = parameters.iter().map(|(name, value)| format!("{name} = {value}"));
                let values = Vec::from_iter(values).join(", ");
                finding.notes.push(format!("the function's assertions allow `{values}`"));
            }
            merged.push(finding);
        }
    }
    if merged.iter().any(|it| it.lint != Lint::UncheckedCall) {
        merged.retain(|it| it.lint != Lint::UncheckedCall);
    }
    merged
}

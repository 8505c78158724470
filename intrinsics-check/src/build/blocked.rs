//! The calls that a build left in, gathered for each function of the source.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use intrinsics_core::lints::{BuildFact, LeftCalls};
use intrinsics_core::needs::fewest_features;

use super::artifact::Artifact;
use super::packages::Packages;
use super::sources::Sources;
use super::summary::{BuildFinding, BuiltModule, LeftCall};
use crate::diagnostic::{Content, Label};
use crate::ir::{FramedFunction, SourceFrame};

/// How many of the functions that lack features get a label.
const MAX_OWNER_LABELS: usize = 4;

/// A call that was left in, and where it is reported.
struct PlacedCall<'a> {
    call: &'a LeftCall,
    artifact: &'a Arc<Artifact>,
    /// The call's frames, from the one at which it is reported outwards. There is at least one.
    frames: &'a [SourceFrame],
}

/// The findings, each with the crate whose module has the code.
pub(super) fn all<'a>(
    modules: &'a [BuiltModule<'a>],
    packages: &Packages<'a>,
    sources: &mut Sources,
) -> Vec<(&'a Arc<Artifact>, BuildFinding)> {
    let mut by_function = BTreeMap::<_, Vec<_>>::new();
    for BuiltModule { artifact, summary } in modules {
        for call in &summary.left_calls {
            let frames = packages.frames_from_reported(&call.frames, artifact);
            if let Some(SourceFrame { function, .. }) = frames.first() {
                let key = (artifact.target.triple(), &function.file, &function.path);
                by_function.entry(key).or_default().push(PlacedCall { call, artifact, frames });
            }
        }
    }
    let avoidable = by_function.into_values().filter(|calls| !is_unavoidable(calls));
    avoidable.flat_map(|calls| gather(calls, sources)).collect()
}

/// Whether there is only one call, outside any loop, in a function that tests the processor. That
/// function has to run without the features, and another for the one instruction would be a call too.
fn is_unavoidable(calls: &[PlacedCall<'_>]) -> bool {
    let sites = BTreeSet::from_iter(calls.iter().map(|it| (&it.call.callee, &it.frames[0])));
    let is_guarded = |it: &PlacedCall<'_>| {
        !it.call.in_loop && it.call.detectors.contains(&it.frames[0].function.path)
    };
    sites.len() == 1 && calls.iter().all(is_guarded)
}

/// Asks the lints about all the calls in one function.
fn gather<'a>(
    mut calls: Vec<PlacedCall<'a>>,
    sources: &mut Sources,
) -> Vec<(&'a Arc<Artifact>, BuildFinding)> {
    // The finding stands at the first call, where one in a loop and with a column is preferred.
    calls.sort_by_key(|it| (!it.call.in_loop, it.frames[0].column.is_none(), &it.frames[0]));
    let PlacedCall { call: first, artifact, frames } = calls[0];
    let owners = owners(&calls, sources);
    let callees = BTreeSet::from_iter(calls.iter().map(|it| it.call.callee.as_str()));
    let features = calls.iter().flat_map(|it| &it.call.features).map(String::as_str);
    let left = LeftCalls {
        function: frames[0].function.name(),
        callees: callees.into_iter().collect(),
        count: most_in_one_module(&calls),
        in_loop: first.in_loop,
        features: fewest_features(artifact.target.arch(), features.collect()),
        owners: owners.iter().map(|owner| owner.name()).collect(),
    };
    let mut findings = Vec::new();
    for finding in BuildFact::LeftCalls(left).findings() {
        let mut content = Content::at(finding, frames.to_vec());
        for &owner in owners.iter().filter(|it| !it.is_closure).take(MAX_OWNER_LABELS) {
            let at_its_name = vec![owner.clone().start()];
            content.labels.push(Label::context(at_its_name, Some("this lacks the features")));
        }
        findings.push((artifact, BuildFinding { content, fails_the_build: false }));
    }
    findings
}

/// A library's own tests hold its code a second time, so the calls of several modules don't add up.
fn most_in_one_module(calls: &[PlacedCall<'_>]) -> usize {
    let mut counts = BTreeMap::<_, usize>::new();
    for call in calls {
        *counts.entry(&call.artifact.module).or_default() += 1;
    }
    counts.into_values().max().unwrap_or_default()
}

/// The functions that should enable the features, sorted by name, with each name once.
fn owners<'a>(calls: &[PlacedCall<'a>], sources: &mut Sources) -> Vec<&'a FramedFunction> {
    let distinct = BTreeSet::from_iter(calls.iter().map(|it| (it.frames, &it.call.detectors)));
    let mut owners = Vec::new();
    for (frames, detectors) in distinct {
        owners.extend(owner(frames, detectors, sources));
    }
    owners.sort_by_key(|owner| (owner.name(), owner.is_closure));
    owners.dedup_by_key(|owner| owner.name());
    owners
}

/// The innermost function that can be given features, which those inlined into it then get too.
fn owner<'a>(
    frames: &'a [SourceFrame],
    detectors: &BTreeSet<Vec<String>>,
    sources: &mut Sources,
) -> Option<&'a FramedFunction> {
    let functions = || frames.iter().map(|frame| &frame.function);
    for function in functions() {
        // A function that tests the processor must run without the features, and so must its callers.
        if detectors.contains(&function.path) {
            return None;
        }
        // A closure has the path of the function around it, which is the one that takes features.
        let named = functions().find(|it| it.path == function.path && !it.is_closure);
        let candidate = named.unwrap_or(function);
        if sources.takes_features(candidate) {
            return Some(candidate);
        }
    }
    None
}

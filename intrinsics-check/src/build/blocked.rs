//! The calls that a build left in, gathered for each function of the source.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use intrinsics_core::lints::LeftCalls;
use intrinsics_core::needs::fewest_features;

use super::artifact::Artifact;
use super::packages::Packages;
use super::sources::Sources;
use super::summary::{LeftCall, Summary, Words};
use crate::ir::{Frame, Origin};

/// One `inline_blocked`.
pub(super) struct Blocked<'a> {
    pub(super) words: Words,
    pub(super) module: &'a Arc<Artifact>,
    pub(super) frame: &'a Frame,
    /// The functions that should enable the features.
    pub(super) owners: Vec<&'a Origin>,
}

/// A call, with its module and its frames from the chosen one on.
type Left<'a> = (&'a LeftCall, &'a Arc<Artifact>, &'a [Frame]);

pub(super) fn all<'a>(
    modules: &[(&'a Arc<Artifact>, &'a Summary)],
    packages: &Packages<'a>,
    sources: &mut Sources,
) -> Vec<Blocked<'a>> {
    let mut by_function = BTreeMap::<_, Vec<Left<'a>>>::new();
    for (module, summary) in modules {
        for call in &summary.left_calls {
            let frames =
                &call.frames[packages.chosen(&call.frames, module).min(call.frames.len())..];
            if let Some(Frame { function, .. }) = frames.first() {
                let key = (module.target.triple(), &function.file, &function.path);
                by_function.entry(key).or_default().push((call, module, frames));
            }
        }
    }
    let avoidable = by_function.into_values().filter(|calls| !is_unavoidable(calls));
    avoidable.map(|calls| gather(calls, sources)).collect()
}

/// Whether it is one call, outside any loop, in a function that tests the processor. That function
/// has to run without the features, and another for the one instruction would be a call too.
fn is_unavoidable(calls: &[Left<'_>]) -> bool {
    let sites =
        BTreeSet::from_iter(calls.iter().map(|(call, _, frames)| (&call.callee, &frames[0])));
    let is_guarded = |(call, _, frames): &Left<'_>| {
        !call.in_loop && call.detectors.contains(&frames[0].function.path)
    };
    sites.len() == 1 && calls.iter().all(is_guarded)
}

fn gather<'a>(mut calls: Vec<Left<'a>>, sources: &mut Sources) -> Blocked<'a> {
    calls.sort_by_key(|(call, _, frames)| (!call.in_loop, frames[0].column == 0, &frames[0]));
    let (first, module, frames) = calls[0];
    // A library's own tests hold its code a second time.
    let mut counts = BTreeMap::<_, usize>::new();
    calls.iter().for_each(|(_, module, _)| *counts.entry(&module.module).or_default() += 1);

    let chains =
        BTreeSet::from_iter(calls.iter().map(|(call, _, frames)| (*frames, &call.detectors)));
    let mut owners = Vec::from_iter(
        chains.iter().filter_map(|(frames, detectors)| owner(frames, detectors, sources)),
    );
    owners.sort_by_key(|it| (it.name(), it.is_closure));
    owners.dedup_by_key(|it| it.name());
    let features = calls.iter().flat_map(|it| &it.0.features).map(String::as_str);
    let left = LeftCalls {
        function: frames[0].function.name(),
        callees: Vec::from_iter(BTreeSet::from_iter(calls.iter().map(|it| it.0.callee.as_str()))),
        count: counts.into_values().max().unwrap_or_default(),
        in_loop: first.in_loop,
        features: fewest_features(module.target.arch(), features.collect()),
        owners: owners.iter().map(|it| it.name()).collect(),
    };
    Blocked { words: left.finding().into(), module, frame: &frames[0], owners }
}

/// The innermost function that can be given features, which those inlined into it then get too.
fn owner<'a>(
    frames: &'a [Frame],
    detectors: &BTreeSet<Vec<String>>,
    sources: &mut Sources,
) -> Option<&'a Origin> {
    let functions = || frames.iter().map(|it| &it.function);
    let named = |closure: &'a Origin| {
        functions().find(|it| it.path == closure.path && !it.is_closure).unwrap_or(closure)
    };
    // One that tests the processor must run without them, and so must its callers.
    let candidates = functions().take_while(|it| !detectors.contains(&it.path));
    candidates.map(named).find(|it| sources.takes_features(it))
}

//! The calls that a build left in, gathered for each function of the source.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use intrinsics_core::Finding;
use intrinsics_core::lints::{BuildFact, LeftCalls};
use intrinsics_core::needs::fewest_features;

use super::artifact::{Artifact, ModuleRole};
use super::call_graph::{CallGraph, Node};
use super::packages::Packages;
use super::remedy::RemedyFinder;
use super::sources::Sources;
use super::summary::{BuildFinding, LeftCall};
use crate::diagnostic::{Content, Label};
use crate::ir::{FramedFunction, SourceFrame};

/// How many of the functions that lack features get a label.
const MAX_OWNER_LABELS: usize = 4;

/// An `#[inline]` function with no loop, and no more calls than this, is itself a wrapper. Whoever calls
/// it inlines it, and then its callees.
const MOST_CALLS_OF_WRAPPER: usize = 2;

/// A call that was left in, and where it is reported.
struct PlacedCall<'a> {
    call: &'a LeftCall,
    caller: Node<'a>,
    callee: &'a FramedFunction,
    /// The call's frames, from the one at which it is reported outwards. There is at least one.
    frames: &'a [SourceFrame],
}

/// The findings, each with the crate whose module has the code.
pub(super) fn all<'a>(
    graph: &CallGraph<'a>,
    packages: &Packages<'a>,
    sources: &mut Sources,
) -> Vec<(&'a Arc<Artifact>, BuildFinding)> {
    let mut by_function = BTreeMap::<_, Vec<_>>::new();
    for &caller in graph.nodes.iter().filter(|node| !node.function.left_calls.is_empty()) {
        for (call, callee) in wasteful_calls(graph, caller) {
            let frames = packages.frames_from_reported(&call.frames, &caller.module.artifact);
            let SourceFrame { function, .. } = &frames[0];
            let placed = PlacedCall { call, caller, callee, frames };
            by_function.entry((&function.file, &function.path)).or_default().push(placed);
        }
    }
    let avoidable = by_function.into_values().filter(|calls| !is_unavoidable(calls));
    avoidable.flat_map(|calls| gather(calls, graph, sources)).collect()
}

/// The calls of `core::arch`, of shims and of small wrappers in one function, each with its callee.
fn wasteful_calls<'a>(
    graph: &CallGraph<'a>,
    caller: Node<'a>,
) -> Vec<(&'a LeftCall, &'a FramedFunction)> {
    let (mut calls, mut of_wrappers) = (Vec::new(), Vec::new());
    for call in &caller.function.left_calls {
        let Some(callee) = graph.definition(call.callee) else { continue };
        match &callee.function.source {
            Some(source) if source.is_core_arch() || source.is_shim() => calls.push((call, source)),
            Some(source) if callee.function.shape.is_small => of_wrappers.push((call, source)),
            _ => {}
        }
    }
    // Some call must enter the code that has the features, and its callee may be small too.
    let tests_processor = !caller.function.detectors.is_empty();
    let are_several = of_wrappers.iter().any(|(call, _)| call.frames != of_wrappers[0].0.frames);
    let is_inside_kernel =
        |call: &LeftCall| graph.featured_chain(caller, &call.features, |_, _| true).is_some();
    of_wrappers.retain(|(call, _)| {
        let is_among_several = call.has_neighbour && are_several;
        if tests_processor {
            call.is_in_every_round || call.in_loop && is_among_several
        } else {
            call.is_in_every_round || is_among_several || is_inside_kernel(call)
        }
    });
    calls.extend(of_wrappers);

    let is_wrapper =
        calls.len() <= MOST_CALLS_OF_WRAPPER && !calls.iter().any(|(call, _)| call.in_loop);
    if caller.module.file.role == ModuleRole::Uncalled && is_wrapper { Vec::new() } else { calls }
}

/// Whether there is only one call, outside any loop, in a function that tests the processor. That
/// function has to run without the features, and another for the one instruction would be a call too.
fn is_unavoidable(calls: &[PlacedCall<'_>]) -> bool {
    let sites = BTreeSet::from_iter(calls.iter().map(|it| (it.callee.name(), &it.frames[0])));
    let is_guarded = |it: &PlacedCall<'_>| {
        !it.call.in_loop && it.caller.function.detectors.contains(&it.frames[0].function.path)
    };
    sites.len() == 1 && calls.iter().all(is_guarded)
}

/// Asks the lints about all the calls in one function.
fn gather<'a>(
    mut calls: Vec<PlacedCall<'a>>,
    graph: &CallGraph<'a>,
    sources: &mut Sources,
) -> Vec<(&'a Arc<Artifact>, BuildFinding)> {
    // The finding stands at the first call, where one in a loop and with a column is preferred.
    calls.sort_by_key(|it| (!it.call.in_loop, it.frames[0].column.is_none(), &it.frames[0]));
    let PlacedCall { call: first, caller, frames, .. } = calls[0];
    let (artifact, written) = (&caller.module.artifact, &frames[0].function);
    let features = calls.iter().flat_map(|it| &it.call.features).map(String::as_str);
    let mut finder =
        RemedyFinder::new(graph, fewest_features(artifact.target.arch(), features.collect()));
    let mut seen = BTreeSet::new();
    for PlacedCall { call, caller, frames, .. } in &calls {
        let functions = Vec::from_iter(frames.iter().map(|frame| &frame.function));
        if seen.insert((caller.function.symbol, functions, &call.features)) {
            finder.add(*caller, frames, &call.features, sources);
        }
    }
    let hosts = calls.iter().filter_map(|it| it.caller.function.source.as_ref());
    let hosts = hosts.filter(|host| host.name() != written.name()).map(FramedFunction::name);
    let left = LeftCalls {
        function: written.name(),
        hosts: Vec::from_iter(BTreeSet::from_iter(hosts)),
        callees: Vec::from_iter(BTreeSet::from_iter(calls.iter().map(|it| it.callee.name()))),
        count: most_in_one_crate(&calls),
        in_loop: first.in_loop,
        remedies: finder.remedies(),
    };
    let findings = BuildFact::LeftCalls(left).findings().into_iter();
    findings.map(|finding| (artifact, with_labels(finding, frames, &finder))).collect()
}

/// A finding at these frames, which also marks the functions that its help names.
pub(super) fn with_labels(
    finding: Finding,
    frames: &[SourceFrame],
    finder: &RemedyFinder<'_, '_>,
) -> BuildFinding {
    let mut content = Content::at(finding, frames.to_vec());
    for function in finder.named().take(MAX_OWNER_LABELS) {
        let at_its_name = vec![function.clone().start()];
        content.labels.push(Label::context(at_its_name, Some("this lacks the features")));
    }
    BuildFinding::new(content)
}

/// A library's own tests hold its code a second time, so the calls of several crates don't add up.
fn most_in_one_crate(calls: &[PlacedCall<'_>]) -> usize {
    let mut counts = BTreeMap::<_, usize>::new();
    for call in calls {
        *counts.entry(Arc::as_ptr(&call.caller.module.artifact)).or_default() += 1;
    }
    counts.into_values().max().unwrap_or_default()
}

//! The loops in the user's own code that are slower for want of features.
//!
//! A caller that has vectors of its own counts only if it makes the call in a loop. Otherwise the
//! callee's loop is taken to be that caller's short tail.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use intrinsics_core::lints::{BuildFact, SlowLoop, Slowness};
use intrinsics_core::needs::fewest_features;

use super::artifact::Artifact;
use super::blocked::with_labels;
use super::call_graph::{CallGraph, FeaturedChain, Node};
use super::packages::Packages;
use super::remedy::RemedyFinder;
use super::sources::Sources;
use super::summary::{BuildFinding, CallCount, SlowKind, SlowSpot};
use crate::diagnostic::Content;
use crate::ir::FramedFunction;

/// A spot that is reported.
struct ReportedSpot<'a> {
    spot: &'a SlowSpot,
    feature: &'a str,
    node: Node<'a>,
    /// How a function with the feature reaches it, if one does.
    chain: Option<FeaturedChain<'a>>,
}

/// The findings, each with the crate whose module has the code.
pub(super) fn all<'a>(
    graph: &CallGraph<'a>,
    packages: &Packages<'a>,
    sources: &mut Sources,
) -> Vec<(&'a Arc<Artifact>, BuildFinding)> {
    let spots = graph.nodes.iter().flat_map(|node| &node.function.slow_spots);
    let fast = spots.filter(|spot| spot.feature.is_none());
    let with_fast_copy =
        HashSet::<_>::from_iter(fast.map(|spot| (&spot.frames[0].file, spot.frames[0].line)));

    let mut by_function = BTreeMap::<_, Vec<_>>::new();
    for &node in &graph.nodes {
        for spot in &node.function.slow_spots {
            let (Some(feature), innermost) = (&spot.feature, &spot.frames[0]) else { continue };
            // `inline_blocked` speaks of a function that calls `core::arch`.
            let is_own =
                packages.owner(&innermost.function.file, &node.module.artifact).is_selected;
            if !is_own || spot.kind == SlowKind::UntriedLoop || calls_core_arch(graph, node) {
                continue;
            }
            let chain = chain_to(graph, node, feature);
            // Where another copy of the code has the feature, this one is the fallback.
            let is_always_slow = matches!(&spot.kind, SlowKind::LibraryCall(method) if method == "mul_add")
                && !with_fast_copy.contains(&(&innermost.file, innermost.line));
            let mut in_fallback = || spot.frames.iter().any(|it| has_detect(&it.function, sources));
            if (chain.is_some() || is_always_slow) && !in_fallback() {
                let key = (&innermost.function.file, &innermost.function.path);
                by_function.entry(key).or_default().push(ReportedSpot {
                    spot,
                    feature,
                    node,
                    chain,
                });
            }
        }
    }
    by_function.into_values().flat_map(|spots| gather(spots, graph, sources)).collect()
}

/// Whether a function has `#[llvm_intrinsic(.., detect)]`, so that its body is meant for lesser processors.
fn has_detect(function: &FramedFunction, sources: &mut Sources) -> bool {
    let Some(outline) = sources.outline(&function.file) else { return false };
    let Some(outlined) = outline.function_at(function.line, function.name()) else { return false };
    let header = Vec::from_iter(outline.words_in(outlined).take_while(|word| *word != "fn"));
    header.contains(&"llvm_intrinsic") && header.contains(&"detect")
}

/// How a function with `feature` reaches a loop in `node`, if one does.
pub(super) fn chain_to<'a>(
    graph: &CallGraph<'a>,
    node: Node<'a>,
    feature: &str,
) -> Option<FeaturedChain<'a>> {
    // A kernel with vectors of its own calls plain code once, for a tail that is too short to matter.
    let counts =
        |caller: Node<'_>, count| !caller.function.shape.has_vectors || count == CallCount::InLoop;
    graph.featured_chain(node, &[feature.to_owned()], counts)
}

/// A finding on each loop that a function with more features reaches, and that LLVM was not asked about.
pub(super) fn untried<'a>(graph: &CallGraph<'a>) -> Vec<(&'a Arc<Artifact>, BuildFinding)> {
    let mut all = Vec::new();
    for &node in &graph.nodes {
        for SlowSpot { kind, feature, frames } in &node.function.slow_spots {
            if *kind == SlowKind::UntriedLoop
                && feature.as_ref().is_some_and(|it| chain_to(graph, node, it).is_some())
            {
                let reason = "its loop may be faster with its caller's features, and got no trial";
                for finding in
                    (BuildFact::Untried { function: frames[0].function.name(), reason }).findings()
                {
                    all.push((
                        &node.module.artifact,
                        BuildFinding::new(Content::at(finding, frames.clone())),
                    ));
                }
            }
        }
    }
    all
}

fn calls_core_arch(graph: &CallGraph<'_>, node: Node<'_>) -> bool {
    let callees = node.function.left_calls.iter().filter_map(|call| graph.definition(call.callee));
    callees.filter_map(|callee| callee.function.source.as_ref()).any(|source| source.is_core_arch())
}

/// Asks the lints about all the spots in one function.
fn gather<'a>(
    mut spots: Vec<ReportedSpot<'a>>,
    graph: &CallGraph<'a>,
    sources: &mut Sources,
) -> Vec<(&'a Arc<Artifact>, BuildFinding)> {
    spots.sort_by_key(|it| (it.chain.is_none(), &it.spot.kind, &it.spot.frames[0]));
    let ReportedSpot { spot: first, node, chain, .. } = &spots[0];
    let artifact = &node.module.artifact;
    let features =
        fewest_features(artifact.target.arch(), spots.iter().map(|it| it.feature).collect());
    let mut finder = RemedyFinder::new(graph, features);
    for reported in &spots {
        match &reported.chain {
            Some(chain) => finder.inline_along(chain),
            None => finder.add(
                reported.node,
                &reported.spot.frames,
                &[reported.feature.to_owned()],
                sources,
            ),
        }
    }
    let slow = SlowLoop {
        function: first.frames[0].function.name(),
        slowness: match &first.kind {
            SlowKind::LibraryCall(method) => Slowness::LibraryCall(method),
            SlowKind::NarrowVectors => Slowness::NarrowVectors,
            SlowKind::ScalarLoop | SlowKind::UntriedLoop => Slowness::NoVectors,
        },
        caller: chain.as_ref().and_then(|it| Some(it.caller.function.source.as_ref()?.name())),
        remedies: finder.remedies(),
    };
    let findings = BuildFact::SlowLoop(slow).findings().into_iter();
    findings.map(|finding| (artifact, with_labels(finding, &first.frames, &finder))).collect()
}

//! Choosing how some code should get the features that it lacks, so that no other path gets them too.

use std::collections::{BTreeSet, HashSet};

use intrinsics_core::arch::has_features_per_function;
use intrinsics_core::lints::Remedies;

use super::call_graph::{CallGraph, FeaturedChain, Node, SourceKey, source_key};
use super::sources::Sources;
use super::summary::{CompiledFunction, InlinedCall};
use crate::ir::{FramedFunction, SourceFrame};

/// Gathers the remedies for the pieces of code that one finding is about.
pub(super) struct RemedyFinder<'r, 'a> {
    graph: &'r CallGraph<'a>,
    features: Vec<String>,
    needs_flag: bool,
    enabling: BTreeSet<&'a FramedFunction>,
    inlined: BTreeSet<&'a FramedFunction>,
    needs_caller: bool,
    needs_function: bool,
}

impl<'r, 'a> RemedyFinder<'r, 'a> {
    pub(super) fn new(graph: &'r CallGraph<'a>, features: Vec<String>) -> Self {
        let (enabling, inlined) = Default::default();
        Self {
            graph,
            features,
            enabling,
            inlined,
            needs_flag: false,
            needs_caller: false,
            needs_function: false,
        }
    }

    /// Adds the remedy for code in `node` that is written at these frames, and lacks these `features`. Other
    /// instances of a generic function may lack others.
    ///
    /// The innermost function that can safely take the features gets them, and so then does all that is
    /// inlined into it. If there is none, `node` must be inlined into a function that has them.
    pub(super) fn add(
        &mut self,
        node: Node<'a>,
        frames: &'a [SourceFrame],
        features: &[String],
        sources: &mut Sources,
    ) {
        if !has_features_per_function(node.module.artifact.target.arch()) {
            self.needs_flag = true;
            return;
        }
        let chain = self.graph.featured_chain(node, features, |_, _| true);
        let compiled = node.function;
        let is_standard = compiled.source.as_ref().is_some_and(FramedFunction::is_standard);
        for function in frames.iter().map(|frame| &frame.function) {
            // A function that tests the processor must run without the features, and so must its callers.
            if compiled.detectors.contains(&function.path) {
                self.needs_function = true;
                return;
            }
            // So must one with another path. And the features wouldn't reach into the standard library.
            if compiled.choosers.contains(&function.path) || is_standard && chain.is_some() {
                break;
            }
            if self.can_enable(function, features, sources) && !self.is_also_fallback(node) {
                self.enabling.insert(function);
                return;
            }
        }
        match (chain, &compiled.source) {
            (Some(chain), _) => self.inline_along(&chain),
            (None, Some(source)) if source.may_be_shared() && !is_standard => {
                self.inlined.insert(source);
                self.needs_caller = true;
            }
            _ => self.needs_function = true,
        }
    }

    pub(super) fn inline_along(&mut self, chain: &FeaturedChain<'a>) {
        let can_be_inlined = |node: &Node<'_>| {
            let CompiledFunction { symbol, callees, shape, .. } = node.function;
            !shape.is_always_inlined && callees.iter().all(|callee| callee.0 != *symbol)
        };
        if chain.lacking.iter().all(can_be_inlined) {
            self.inlined
                .extend(chain.lacking.iter().filter_map(|node| node.function.source.as_ref()));
        } else {
            self.needs_function = true;
        }
    }

    /// Whether a function can be given the features, with no harm to any of its users.
    fn can_enable(
        &self,
        function: &'a FramedFunction,
        features: &[String],
        sources: &mut Sources,
    ) -> bool {
        // A safe function with features is no `Fn`, and no safe pointer can hold it.
        let is_safe = sources.outlined(function).is_some_and(|written| !written.is_unsafe);
        let is_refused =
            !sources.takes_features(function) || is_safe && self.graph.is_used_as_value(function);
        !is_refused && !function.may_be_shared() && !self.is_shared(function, features)
    }

    /// Whether a function has a plain loop too, and a caller runs it whatever a test of the processor says.
    /// That caller may tell it how much to leave to the plain loop.
    fn is_also_fallback(&self, node: Node<'a>) -> bool {
        let mut callers = self.graph.callers_of(node).iter();
        node.function.shape.has_plain_loop
            && callers.any(|(caller, _)| caller.function.unguarded.contains(&node.function.symbol))
    }

    /// Whether a function also runs for callers that lack the features, and that don't need them of it.
    fn is_shared(&self, function: &'a FramedFunction, features: &[String]) -> bool {
        let hosts = self.graph.hosts_of(function);
        let mut users = self.graph.callers_of_source(function);
        users.extend(hosts.iter().map(|(host, _)| *host));
        // Its calls of itself say nothing.
        users.retain(|user| {
            user.function.source.as_ref().map(source_key) != Some(source_key(function))
        });
        let featured = users.iter().filter(|user| user.has_all(features)).count();
        if featured > 0 && featured < users.len() {
            return true;
        }
        // A constant may have taken the SIMD code out of one inlined copy.
        let is_plain_copy = |(host, call): &(Node<'a>, &InlinedCall)| {
            !host.has_all(features)
                && !lacking_copies(*host, source_key(function)).contains(&call.place)
        };
        hosts.iter().any(is_plain_copy)
    }

    /// The functions that the help names, which get a label.
    pub(super) fn named(&self) -> impl Iterator<Item = &'a FramedFunction> {
        self.enabling
            .iter()
            .chain(&self.inlined)
            .copied()
            .filter(|it| !it.is_standard() && !it.is_closure)
    }

    pub(super) fn remedies(&self) -> Remedies<'a> {
        let names = |functions: &BTreeSet<&'a FramedFunction>,
                     wanted: fn(&FramedFunction) -> bool| {
            let names = functions.iter().filter(|it| wanted(it)).map(|it| it.name());
            Vec::from_iter(BTreeSet::from_iter(names))
        };
        Remedies {
            features: self.features.clone(),
            needs_flag: self.needs_flag,
            enabling: names(&self.enabling, |_| true),
            inlined: names(&self.inlined, |it| !it.is_standard() && !it.is_closure),
            inlined_closures: names(&self.inlined, |it| !it.is_standard() && it.is_closure),
            adaptors: names(&self.inlined, FramedFunction::is_standard),
            needs_caller: self.needs_caller,
            needs_function: self.needs_function,
        }
    }
}

/// The places of those calls of `function` in `host` whose inlined code lacks features. A place is `None`
/// in the standard library, whose frames are not kept, so that is always among them.
fn lacking_copies(
    host: Node<'_>,
    function: SourceKey<'_>,
) -> HashSet<Option<(usize, Option<usize>)>> {
    let of_calls = host.function.left_calls.iter().map(|call| &call.frames);
    let of_loops = host.function.slow_spots.iter().map(|spot| &spot.frames);
    let pairs = of_calls.chain(of_loops).flat_map(|frames| frames.windows(2));
    let own = pairs.filter(|pair| source_key(&pair[0].function) == function);
    own.map(|pair| Some((pair[1].line, pair[1].column))).chain([None]).collect()
}

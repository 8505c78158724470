//! Who calls whom, across the modules of a build for one target.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use super::modules::BuiltModule;
use super::summary::{CallCount, Callee, CompiledFunction, InlinedCall, Symbol};
use crate::ir::FramedFunction;

/// A caller with the features is looked for no further up than this many calls.
const LONGEST_CHAIN: usize = 4;

/// A function of a module.
#[derive(Clone, Copy)]
pub(super) struct Node<'a> {
    pub(super) module: &'a BuiltModule,
    pub(super) function: &'a CompiledFunction,
}

/// What all copies and instances of a function of the source have in common.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct SourceKey<'a> {
    pub(super) file: &'a Path,
    pub(super) line: usize,
    pub(super) name: &'a str,
    is_closure: bool,
}

pub(super) fn source_key(function: &FramedFunction) -> SourceKey<'_> {
    let FramedFunction { file, line, is_closure, .. } = function;
    SourceKey { file, line: *line, name: function.name(), is_closure: *is_closure }
}

#[derive(Default)]
pub(super) struct CallGraph<'a> {
    /// The functions that count as code of the build.
    pub(super) nodes: Vec<Node<'a>>,
    definitions: HashMap<Symbol, Node<'a>>,
    callers: HashMap<Symbol, Vec<(Node<'a>, CallCount)>>,
    /// The functions whose address is taken.
    addresses: HashSet<Symbol>,
    /// The functions that are compiled from each function of the source.
    copies: HashMap<SourceKey<'a>, Vec<Node<'a>>>,
    /// Where each function of the source is inlined.
    hosts: HashMap<SourceKey<'a>, Vec<(Node<'a>, &'a InlinedCall)>>,
}

/// The calls by which functions with some features reach one that lacks them.
pub(super) struct FeaturedChain<'a> {
    /// The functions on the way that lack the features, starting with the one that is reached.
    pub(super) lacking: Vec<Node<'a>>,
    /// The first function that was found to have them.
    pub(super) caller: Node<'a>,
}

impl Node<'_> {
    pub(super) fn has_all(self, features: &[String]) -> bool {
        let enabled = self.module.features(self.function.features);
        features.iter().all(|feature| enabled.has(feature))
    }
}

impl<'a> CallGraph<'a> {
    pub(super) fn new(modules: &[&'a BuiltModule]) -> Self {
        let mut graph = Self::default();
        let aliases = modules.iter().flat_map(|module| &module.summary.aliases).copied();
        let aliases = HashMap::<_, _>::from_iter(aliases);
        for &module in modules {
            graph.addresses.extend(&module.summary.addresses);
            for function in &module.summary.functions {
                graph.definitions.entry(function.symbol).or_insert(Node { module, function });
            }
            for function in module.counted() {
                graph.add(Node { module, function }, &aliases);
            }
        }
        for (alias, own) in aliases {
            if let Some(&definition) = graph.definitions.get(&own) {
                graph.definitions.entry(alias).or_insert(definition);
            }
        }
        graph
    }

    fn add(&mut self, node: Node<'a>, aliases: &HashMap<Symbol, Symbol>) {
        self.nodes.push(node);
        for Callee(symbol, count) in &node.function.callees {
            self.callers
                .entry(*aliases.get(symbol).unwrap_or(symbol))
                .or_default()
                .push((node, *count));
        }
        if let Some(source) = &node.function.source {
            self.copies.entry(source_key(source)).or_default().push(node);
        }
        for call in &node.function.inlined_calls {
            let callee = &node.module.summary.inlined[call.callee];
            self.hosts.entry(source_key(callee)).or_default().push((node, call));
        }
    }

    pub(super) fn definition(&self, symbol: Symbol) -> Option<Node<'a>> {
        self.definitions.get(&symbol).copied()
    }

    pub(super) fn callers_of(&self, node: Node<'a>) -> &[(Node<'a>, CallCount)] {
        self.callers.get(&node.function.symbol).map_or(&[], Vec::as_slice)
    }

    /// The functions that call a copy of a function of the source.
    pub(super) fn callers_of_source(&self, function: &'a FramedFunction) -> Vec<Node<'a>> {
        let copies = self.copies.get(&source_key(function)).into_iter().flatten();
        copies.flat_map(|&copy| self.callers_of(copy)).map(|&(caller, _)| caller).collect()
    }

    /// The functions into which a function of the source is inlined, each with the call that it was.
    pub(super) fn hosts_of(&self, function: &'a FramedFunction) -> &[(Node<'a>, &'a InlinedCall)] {
        self.hosts.get(&source_key(function)).map_or(&[], Vec::as_slice)
    }

    /// Whether a function of the source is passed or stored, and not only called by its name.
    pub(super) fn is_used_as_value(&self, function: &'a FramedFunction) -> bool {
        let mut copies = self.copies.get(&source_key(function)).into_iter().flatten();
        // The standard library calls the user's functions only as values.
        let is_standard = |node: &Node<'_>| {
            node.function.source.as_ref().is_some_and(FramedFunction::is_standard)
        };
        copies.any(|copy| self.addresses.contains(&copy.function.symbol))
            || self.callers_of_source(function).iter().any(is_standard)
            || self.hosts_of(function).iter().any(|(_, call)| call.is_in_standard_library)
    }

    /// Every function of the source of which the build has some code.
    pub(super) fn instantiated(&self) -> impl Iterator<Item = SourceKey<'a>> {
        self.copies.keys().chain(self.hosts.keys()).copied()
    }

    /// How functions with the features reach `node`, if any do. Only a call that `counts` is such a one's.
    pub(super) fn featured_chain(
        &self,
        node: Node<'a>,
        features: &[String],
        counts: impl Fn(Node<'a>, CallCount) -> bool,
    ) -> Option<FeaturedChain<'a>> {
        // A search in breadth. Each entry has the index of the entry that it calls, and its distance.
        let mut entries = vec![(node, 0, 0)];
        let (mut seen, mut on_a_way) = (HashSet::from([node.function.symbol]), HashSet::new());
        let (mut first_caller, mut next) = (None, 0);
        while let Some(&(callee, _, distance)) = entries.get(next) {
            for &(caller, count) in self.callers_of(callee) {
                if !caller.has_all(features) {
                    if distance + 1 < LONGEST_CHAIN && seen.insert(caller.function.symbol) {
                        entries.push((caller, next, distance + 1));
                    }
                } else if counts(caller, count) {
                    first_caller.get_or_insert(caller);
                    let mut index = next;
                    while on_a_way.insert(index) {
                        index = entries[index].1;
                    }
                }
            }
            next += 1;
        }
        let lacking = entries.iter().enumerate().filter(|(index, _)| on_a_way.contains(index));
        Some(FeaturedChain {
            lacking: lacking.map(|(_, entry)| entry.0).collect(),
            caller: first_caller?,
        })
    }
}

//! Asking LLVM whether a scalar loop would have vectors with the features of its caller.

use std::collections::BTreeMap;
use std::fs;

use intrinsics_core::{Checker, EnabledFeatures};
use intrinsics_ir::{Flow, IrModule};

use super::call_graph::CallGraph;
use super::modules::BuiltModule;
use super::slow::chain_to;
use super::slow_spots::{WIDEST, wider_with};
use super::summary::{SlowKind, SlowSpot, Symbol};
use super::trace::SourceTracer;
use crate::ir::{Excerpts, ModuleIndex, SourceFrame};

/// The loop vectoriser, after what it needs. No other pass runs, so the other functions may be empty.
const PASSES: &str = "function(loop-simplify,lcssa,loop-vectorize)";

/// Settles each scalar loop that a function with more features leads to. Gives the modules that changed.
pub(super) fn settle(modules: &mut [BuiltModule], checker: &Checker) -> Vec<usize> {
    let open = open_functions(modules);
    for (&index, symbols) in &open {
        let module = &mut modules[index];
        let Ok(text) = fs::read_to_string(&module.file.path) else { continue };
        let features =
            EnabledFeatures::new(&module.artifact.target, checker.llvm(), None, &[(WIDEST, true)]);
        let Some(vectorised) = vectorised(&text, symbols, &features, checker) else { continue };
        let index = ModuleIndex::read(&vectorised);
        for function in
            module.summary.functions.iter_mut().filter(|it| symbols.contains(&it.symbol))
        {
            function.slow_spots.retain(|spot| spot.kind != SlowKind::UntriedLoop);
            if let Some(frames) = first_vector_operation(&index, function.symbol) {
                let feature = Some(WIDEST.to_owned());
                function.slow_spots.push(SlowSpot { kind: SlowKind::ScalarLoop, feature, frames });
            }
        }
    }
    open.into_keys().collect()
}

/// The functions with such a loop, by the index of their module.
fn open_functions(modules: &[BuiltModule]) -> BTreeMap<usize, Vec<Symbol>> {
    let graph = CallGraph::new(&Vec::from_iter(modules));
    let mut open = BTreeMap::<_, Vec<_>>::new();
    for &node in &graph.nodes {
        if node.function.slow_spots.iter().any(|spot| spot.kind == SlowKind::UntriedLoop)
            && chain_to(&graph, node, WIDEST).is_some()
            && let Some(index) = modules.iter().position(|module| std::ptr::eq(module, node.module))
        {
            open.entry(index).or_default().push(node.function.symbol);
        }
    }
    open
}

/// The module with only these functions, after the vectoriser has run on them with more `features`.
fn vectorised(
    text: &str,
    symbols: &[Symbol],
    features: &EnabledFeatures,
    checker: &Checker,
) -> Option<String> {
    let module = IrModule::read(text);
    let all = module.functions.iter().enumerate();
    let kept = Vec::from_iter(
        all.filter(|(_, it)| symbols.contains(&Symbol::of(it.name))).map(|(index, _)| index),
    );
    // A function's own list of features takes the place of the machine's.
    let list = "\"target-features\"=\"";
    let excerpt =
        Excerpts::of(&module).with_only(&kept).replace(list, &format!("{list}+{WIDEST},"));
    checker.run_passes(&excerpt, features, PASSES).ok()
}

/// Where the first arithmetic on vectors in a loop of a function is written.
fn first_vector_operation(index: &ModuleIndex<'_>, symbol: Symbol) -> Option<Vec<SourceFrame>> {
    let functions = &index.module.functions;
    let position = functions.iter().position(|it| Symbol::of(it.name) == symbol)?;
    let (body, tracer) = (functions[position].body(), SourceTracer::new(index));
    let flow = Flow::of(&body);
    let in_loops = body.blocks.iter().enumerate().filter(|(block, _)| flow.is_in_loop(*block));
    let operations =
        in_loops.flat_map(|(_, block)| &block.instructions).filter(|it| wider_with(it).is_some());
    // The vectoriser's own counters have no place.
    let mut traces =
        operations.filter_map(|it| it.debug_node()).map(|node| tracer.trace(position, Some(node)));
    traces.find(|trace| !trace.frames.is_empty()).map(|trace| trace.frames)
}

//! What each function of a module does that has a bearing on inlining and on speed.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use intrinsics_core::toolchain::Flags;
use intrinsics_core::{EnabledFeatures, Target};
use intrinsics_ir::{Flow, FunctionBody, IrInstruction, ModuleFunction};

use super::choices::{choices, on_every_path};
use super::instructions::{is_small, named_callee, uses_vectors};
use super::summary::{
    CallCount, Callee, CompiledFunction, FunctionShape, LeftCall, SlowKind, Symbol,
};
use super::trace::SourceTracer;
use super::{legacy_sse, slow_spots};
use crate::ir::{FeatureAttributes, FramedFunction, SourceFrame};

/// A symbol that has one of these in it belongs to a test of the processor. The last is from the
/// crate cpufeatures.
const DETECTION: [&str; 4] = ["10std_detect", "__cpuid", "_xgetbv", "8init_get10init_inner"];

pub(super) struct FunctionReader<'r, 'a> {
    tracer: &'r SourceTracer<'r, 'a>,
    target: &'r Target,
    llvm: u32,
    /// Whether the module was optimised. Otherwise nothing is inlined, and nothing is fast.
    is_optimised: bool,
    /// Whether it is of a package that the user asked for.
    is_selected: bool,
    /// The attributes of each function that has `target-features`, by its name.
    featured: HashMap<&'a str, FeatureAttributes<'a>>,
    /// Each set of attributes that has been met, and what it enables.
    pub(super) feature_sets: Vec<(FeatureAttributes<'a>, EnabledFeatures)>,
    /// What a caller lacks to inline a callee, by their indices in `feature_sets`.
    lacking: HashMap<[usize; 2], Vec<String>>,
}

/// An instruction, and the index of its block.
pub(super) type PlacedInstruction<'b, 'a> = (usize, &'b IrInstruction<'a>);

impl<'r, 'a> FunctionReader<'r, 'a> {
    pub(super) fn new(
        tracer: &'r SourceTracer<'r, 'a>,
        target: &'r Target,
        llvm: u32,
        is_selected: bool,
    ) -> Self {
        let module = &tracer.index.module;
        let all = module.functions.iter().map(|it| (it.name, FeatureAttributes::of(module, it)));
        Self {
            featured: all.filter(|(_, attributes)| attributes.features.is_some()).collect(),
            is_optimised: !module.has_unoptimised_unit(),
            feature_sets: Vec::new(),
            lacking: HashMap::new(),
            tracer,
            target,
            llvm,
            is_selected,
        }
    }

    /// Reads the definition at this index of the module.
    pub(super) fn read(&mut self, index: usize, body: &FunctionBody<'a>) -> CompiledFunction {
        let module = &self.tracer.index.module;
        let function = &module.functions[index];
        let flow = &Flow::of(body);
        let mut instructions = Vec::new();
        for (block, contents) in body.blocks.iter().enumerate() {
            instructions.extend(contents.instructions.iter().map(|it| (block, it)));
        }
        let mut read = CompiledFunction {
            symbol: Symbol::of(function.name),
            features: self.feature_set(FeatureAttributes::of(module, function)),
            source: FramedFunction::of(module, function),
            shape: self.shape(function, body, flow),
            callees: callees(&instructions, flow),
            ..CompiledFunction::default()
        };
        if !self.is_optimised {
            return read;
        }
        if self.feature_sets[read.features].1.has("avx") {
            let shims =
                body.instructions().filter_map(|it| legacy_sse::shim_at(self.tracer, index, it));
            read.sse_shims.extend(shims);
        }
        let mut blocks = self.add_left_calls(&mut read, index, &instructions, flow);
        if self.is_selected {
            let features = &self.feature_sets[read.features].1;
            let found =
                slow_spots::find(self.tracer, index, &instructions, flow, self.target, features);
            if blocks.is_empty() {
                let calls =
                    found.iter().filter(|(_, spot)| matches!(spot.kind, SlowKind::LibraryCall(_)));
                blocks.extend(calls.map(|(block, _)| block));
            }
            read.slow_spots.extend(found.into_iter().map(|(_, spot)| spot));
        }
        if !blocks.is_empty() {
            read.detectors = self.detectors(index, &instructions);
            for branch in choices(function, body, flow, &blocks) {
                let frames = self.tracer.trace(index, branch.debug_node()).frames;
                read.choosers.extend(frames.into_iter().map(|frame| frame.function.path));
            }
            read.shape.has_plain_loop = has_plain_loop(body, flow, &blocks);
        }
        if instructions.iter().any(|(_, it)| named_callee(it).is_some_and(is_detection)) {
            read.unguarded = unguarded(body, flow, &instructions);
        }
        read
    }

    fn shape(
        &self,
        function: &ModuleFunction<'a>,
        body: &FunctionBody<'a>,
        flow: &Flow,
    ) -> FunctionShape {
        let has = |name| self.tracer.index.module.attribute(function, name).is_some();
        let is_never_inlined = has("noinline") || has("cold");
        FunctionShape {
            is_small: self.featured.contains_key(function.name)
                && !is_never_inlined
                && is_small(body, flow),
            has_vectors: body.instructions().any(uses_vectors),
            is_always_inlined: has("alwaysinline"),
            is_never_inlined,
            has_plain_loop: false,
        }
    }

    fn feature_set(&mut self, attributes: FeatureAttributes<'a>) -> usize {
        if let Some(known) = self.feature_sets.iter().position(|(it, _)| *it == attributes) {
            return known;
        }
        let enabled = attributes.enabled(self.target, self.llvm, &Flags::default());
        self.feature_sets.push((attributes, enabled));
        self.feature_sets.len() - 1
    }

    /// Adds the calls that a lack of features kept from being inlined, and gives their blocks.
    fn add_left_calls(
        &mut self,
        caller: &mut CompiledFunction,
        index: usize,
        instructions: &[PlacedInstruction<'_, 'a>],
        flow: &Flow,
    ) -> Vec<usize> {
        let (mut blocks, mut rounds) = (Vec::new(), HashMap::new());
        for &(block, instruction) in instructions {
            let Some(callee) = named_callee(instruction) else { continue };
            let features = self.lacking_features(caller.features, callee);
            if features.is_empty() || is_detection(callee) || self.is_dispatch(instruction, callee)
            {
                continue;
            }
            let trace = self.tracer.trace(index, instruction.debug_node());
            // One function of `core::arch` that can't inline another is not the user's to mend.
            if trace.through.is_none() && !trace.frames.is_empty() {
                blocks.push(block);
                caller.left_calls.push(LeftCall {
                    callee: Symbol::of(callee),
                    features,
                    in_loop: flow.is_in_loop(block),
                    is_in_every_round: flow.is_in_loop(block)
                        && *rounds.entry(block).or_insert_with(|| flow.runs_in_every_round(block)),
                    has_neighbour: false,
                    frames: trace.frames,
                });
            }
        }
        let (after, before) = (flow.after(&blocks), flow.before(&blocks));
        for (position, call) in caller.left_calls.iter_mut().enumerate() {
            let block = blocks[position];
            let shares_block = blocks[..position].last() == Some(&block)
                || blocks.get(position + 1) == Some(&block);
            call.has_neighbour = shares_block || after[block] || before[block];
        }
        blocks
    }

    /// Whether a function with `detect` enters its own shim by a call, which has to stay one.
    fn is_dispatch(&self, call: &IrInstruction<'a>, callee: &str) -> bool {
        let frames =
            call.debug_node().map(|node| SourceFrame::chain(&self.tracer.index.module, node));
        let Some(SourceFrame { function, .. }) = frames.iter().flatten().next() else {
            return false;
        };
        // The callee's name doesn't tell whose shim it is, since LLVM merges those that are alike.
        function.is_shim() && !callee.contains("core_arch")
    }

    /// The features for whose lack LLVM doesn't inline `callee` into a function with this set of them.
    fn lacking_features(&mut self, caller: usize, callee: &str) -> Vec<String> {
        let Some(&attributes) = self.featured.get(callee) else { return Vec::new() };
        let callee = self.feature_set(attributes);
        let sets = &self.feature_sets;
        let lacking = self.lacking.entry([caller, callee]);
        lacking.or_insert_with(|| sets[caller].1.blocks_inlining(&sets[callee].1)).clone()
    }

    /// The paths of the source functions from which one of these instructions tests the processor.
    fn detectors(
        &self,
        index: usize,
        instructions: &[PlacedInstruction<'_, 'a>],
    ) -> BTreeSet<Vec<String>> {
        let tests =
            instructions.iter().filter(|(_, it)| named_callee(it).is_some_and(is_detection));
        let frames = tests.flat_map(|(_, test)| self.tracer.trace(index, test.debug_node()).frames);
        frames.map(|frame| frame.function.path).collect()
    }
}

/// Whether a function has a loop of one block that is none of these.
fn has_plain_loop(body: &FunctionBody<'_>, flow: &Flow, blocks: &[usize]) -> bool {
    let is_own_loop =
        |index: usize| flow.is_in_loop(index) && body.blocks[index].successors.contains(&index);
    (0..body.blocks.len()).any(|index| is_own_loop(index) && !blocks.contains(&index))
}

/// The functions that are called on every path.
fn unguarded(
    body: &FunctionBody<'_>,
    flow: &Flow,
    instructions: &[PlacedInstruction<'_, '_>],
) -> Vec<Symbol> {
    let calls = instructions.iter().filter_map(|&(block, it)| Some((block, named_callee(it)?)));
    let blocks = BTreeSet::from_iter(calls.clone().map(|(block, _)| block));
    let certain = on_every_path(body, flow, &Vec::from_iter(blocks));
    calls
        .filter(|(block, _)| certain.binary_search(block).is_ok())
        .map(|(_, name)| Symbol::of(name))
        .collect()
}

fn is_detection(symbol: &str) -> bool {
    DETECTION.iter().any(|part| symbol.contains(part))
}

fn callees(instructions: &[PlacedInstruction<'_, '_>], flow: &Flow) -> Vec<Callee> {
    let mut counts = BTreeMap::new();
    for &(block, instruction) in instructions {
        let Some(name) = named_callee(instruction) else { continue };
        let count = match counts.get(name) {
            _ if flow.is_in_loop(block) => CallCount::InLoop,
            Some(CallCount::InLoop) => CallCount::InLoop,
            Some(_) => CallCount::Several,
            None => CallCount::Once,
        };
        counts.insert(name, count);
    }
    counts.into_iter().map(|(name, count)| Callee(Symbol::of(name), count)).collect()
}

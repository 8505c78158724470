//! Finds the code that a processor gets to only by going around a test that would have stopped it.
//!
//! After `if mode == Fast && !detected { exit }`, a processor without the feature goes on only with
//! another `mode`. A run doesn't keep such knowledge, so each later choice on data is in doubt for it.

use foldhash::HashMap;

use super::code::{Block, BlockRef, Exit, Site, allows};
use super::processors::Processors;
use super::solver::{Frame, Run};
use super::value::{ObjectId, Value};

/// For each block, the processors that may have gone around a test on their way to it.
pub(super) fn bypasses(first: &Run<'_, '_>) -> HashMap<BlockRef, Processors> {
    let tests = first.choices.iter().flat_map(|(&site, it)| behind_test(first, site, it));
    let calls = first.frames.iter().flat_map(|callee| behind_calls(first, callee));
    let afterwards = spread(tests.chain(calls).collect(), |block| after_return(first, block));

    let mut callees = HashMap::<_, Vec<_>>::default();
    for frame in &first.frames {
        frame.callers.keys().for_each(|call| callees.entry(call.at).or_default().push(frame));
    }
    spread(afterwards.into_iter().collect(), |block| {
        let frames = callees.get(&block).into_iter().flatten();
        frames.flat_map(|it| (0..it.reach.len()).map(|block| at(it.id, block))).collect()
    })
}

/// The processors of some blocks, also at each block that `next` leads to from there.
fn spread(
    mut pending: Vec<(BlockRef, Processors)>,
    next: impl Fn(BlockRef) -> Vec<BlockRef>,
) -> HashMap<BlockRef, Processors> {
    let mut all = HashMap::<_, Processors>::default();
    pending.retain(|(_, set)| !set.is_empty());
    while let Some((block, set)) = pending.pop() {
        let new = all.entry(block).or_default().add(set);
        if !new.is_empty() {
            pending.extend(next(block).into_iter().map(|it| (it, new)));
        }
    }
    all
}

fn at(function: ObjectId, block: usize) -> BlockRef {
    BlockRef { function, block }
}

/// The blocks from which a branch bars some processors and not their twins, each with those that get
/// there all the same.
fn behind_test(run: &Run<'_, '_>, site: Site, outcomes: &Value) -> Vec<(BlockRef, Processors)> {
    let (fleet, mut behind) = (run.world.fleet, Vec::new());
    let Some(frame) = run.frame_of(site.at.function) else { return behind };
    let Block { steps, edges, .. } = &frame.function.code.blocks[site.at.block];
    if site.step < steps.len() {
        return behind;
    }
    let taking = |edge| outcomes.where_it_is(|it| allows(it, edge));
    for (index, edge) in edges.iter().enumerate() {
        let barred = (outcomes.support() - taking(index)) & fleet.with_twin_in(taking(index));
        if barred.is_empty() {
            continue;
        }
        let theirs = (0..edges.len()).filter(|&it| !(taking(it) & barred).is_empty());
        behind.extend(closed_to(
            frame,
            barred,
            vec![edge.target],
            theirs.map(|it| edges[it].target).collect(),
        ));
    }
    behind
}

/// The same for the calls of a function that returns on some processors' twins, and not on them.
fn behind_calls(run: &Run<'_, '_>, callee: &Frame<'_>) -> Vec<(BlockRef, Processors)> {
    let mut behind = Vec::new();
    let stopped = run.world.fleet.with_twin_in(callee.returns) - callee.returns;
    for (call, &calling) in callee.callers.iter().filter(|(_, set)| !(**set & stopped).is_empty()) {
        let Some(frame) = run.frame_of(call.at.function) else { continue };
        let Block { edges, exit, .. } = &frame.function.code.blocks[call.at.block];
        let mut targets = Vec::from_iter(edges.iter().map(|edge| edge.target));
        let unwinding =
            if matches!(exit, Exit::Invoke) { targets.split_off(1) } else { Vec::new() };
        behind.extend(closed_to(frame, calling & stopped, targets, unwinding));
    }
    behind
}

/// The blocks that follow the `closed` ones and no `open` one, each with the `barred` processors that reach it.
fn closed_to(
    frame: &Frame<'_>,
    barred: Processors,
    closed: Vec<usize>,
    open: Vec<usize>,
) -> Vec<(BlockRef, Processors)> {
    let [are_behind, are_open] =
        [closed, open].map(|it| frame.function.code.reached_from(it, None));
    let behind = (0..are_behind.len()).filter(|&it| are_behind[it] && !are_open[it]);
    behind.map(|it| (at(frame.id, it), barred & frame.reach[it])).collect()
}

/// If a block returns, the blocks of its function's callers that may run afterwards.
fn after_return(run: &Run<'_, '_>, BlockRef { function, block }: BlockRef) -> Vec<BlockRef> {
    let mut after = Vec::new();
    let returning = run
        .frame_of(function)
        .filter(|frame| matches!(frame.function.code.blocks[block].exit, Exit::Return(_)));
    for call in returning.into_iter().flat_map(|frame| frame.callers.keys()) {
        let Some(caller) = run.frame_of(call.at.function) else { continue };
        let are_after = caller.function.code.reached_from(vec![call.at.block], None);
        after.extend((0..are_after.len()).filter(|&it| are_after[it]).map(|it| at(caller.id, it)));
    }
    after
}

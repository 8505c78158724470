//! Finds the way by which one processor gets to a step, backwards.

use std::collections::{HashMap, HashSet, VecDeque};

use super::code::{BlockRef, Site, allows};
use super::processors::Processors;
use super::solver::{Frame, Run};

/// A place on a way.
pub(super) enum Waypoint {
    Call(Site),
    /// A branch, with the processors that reach it and those that take the same edge.
    Branch {
        site: Site,
        reaching: Processors,
        taking: Processors,
    },
}

/// The calls and branches before `site`, the last first. The calls are those of the run `certain`.
pub(super) fn way_to(
    first: &Run<'_, '_>,
    certain: &Run<'_, '_>,
    site: Site,
    processor: usize,
) -> Vec<Waypoint> {
    let (mut way, mut at, mut seen) = (Vec::new(), site.at, HashSet::new());
    while let Some(frame) = first.frame_of(at.function) {
        seen.insert(at.function);
        way.extend(branches_to(first, frame, at.block, processor));
        let mut callers = certain.frame_of(at.function).into_iter().flat_map(|it| &it.callers);
        let is_next = |(call, set): &(&Site, &Processors)| {
            set.has(processor) && !seen.contains(&call.at.function)
        };
        let Some((&call, _)) = callers.find(is_next) else { break };
        way.push(Waypoint::Call(call));
        at = call.at;
    }
    way
}

/// The branches on the shortest way from a function's entry to a block, the last first.
fn branches_to(
    run: &Run<'_, '_>,
    frame: &Frame<'_>,
    goal: usize,
    processor: usize,
) -> Vec<Waypoint> {
    let blocks = &frame.function.code.blocks;
    let exit = |block: usize| Site {
        at: BlockRef { function: frame.id, block },
        step: blocks[block].steps.len(),
    };
    let taking =
        |block, edge| Some(run.choices.get(&exit(block))?.where_it_is(|it| allows(it, edge)));

    let (mut arrivals, mut pending) = (HashMap::new(), VecDeque::from([0]));
    while let Some(block) = pending.pop_front() {
        for (index, edge) in blocks[block].edges.iter().enumerate() {
            let is_open = frame.reach[edge.target].has(processor)
                && taking(block, index).is_none_or(|it| it.has(processor));
            if is_open && !arrivals.contains_key(&edge.target) {
                arrivals.insert(edge.target, (block, index));
                pending.push_back(edge.target);
            }
        }
    }
    let edges = std::iter::successors(arrivals.get(&goal), |(block, _)| arrivals.get(block));
    let branch = |&(block, edge): &(usize, usize)| {
        let (site, taking) = (exit(block), taking(block, edge)?);
        Some(Waypoint::Branch { site, reaching: run.choices[&site].support(), taking })
    };
    edges.filter_map(branch).collect()
}

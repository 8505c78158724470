//! The order in which the blocks of a function may run.

use crate::body::FunctionBody;

/// The branches between the blocks of one function. A set of blocks has a flag for each.
pub struct Flow {
    /// Each block's successors, without the branches that go back to the start of a loop.
    forward: Vec<Vec<usize>>,
    /// The reverse of `forward`.
    backward: Vec<Vec<usize>>,
    /// The branches that go back, each from the end of a loop to its start. Inner loops come first.
    back_edges: Vec<(usize, usize)>,
    in_loop: Vec<bool>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Visit {
    NotYet,
    Open,
    Done,
}

impl Flow {
    /// Blocks that the entry does not reach are left out.
    pub fn of(body: &FunctionBody<'_>) -> Self {
        let count = body.blocks.len();
        let (mut forward, mut backward) = (vec![Vec::new(); count], vec![Vec::new(); count]);
        let (mut visits, mut finished) = (vec![Visit::NotYet; count], Vec::new());
        let mut back_edges = Vec::new();
        // A search in depth. Each entry is a block, and how many of its successors have been seen.
        let mut path = Vec::from_iter((count > 0).then_some((0, 0)));
        while let Some((block, seen)) = path.pop() {
            visits[block] = Visit::Open;
            let Some(&next) = body.blocks[block].successors.get(seen) else {
                visits[block] = Visit::Done;
                finished.push(block);
                continue;
            };
            path.push((block, seen + 1));
            if visits[next] != Visit::Open {
                forward[block].push(next);
                backward[next].push(block);
            } else {
                back_edges.push((block, next));
            }
            if visits[next] == Visit::NotYet {
                path.push((next, 0));
            }
        }
        // The search finishes the start of an inner loop before that of the loop around it.
        let mut order = vec![0; count];
        finished.iter().enumerate().for_each(|(position, &block)| order[block] = position);
        back_edges.sort_by_key(|&(_, start)| order[start]);
        Self { forward, backward, back_edges, in_loop: blocks_in_loops(body, &finished) }
    }

    /// Whether a path leads from the block at this index back to it.
    pub fn is_in_loop(&self, block: usize) -> bool {
        self.in_loop[block]
    }

    /// Whether a block is in a loop, and the innermost such loop can't go round without it.
    pub fn runs_in_every_round(&self, block: usize) -> bool {
        let (mut before, mut after) = (self.before(&[block]), self.after(&[block]));
        (before[block], after[block]) = (true, true);
        let around = self.back_edges.iter().find(|&&(end, start)| before[start] && after[end]);
        let Some(&(_, start)) = around else { return false };
        let mut without = reached(&self.forward, &[start], |other| other != block);
        without[start] = true;
        start == block
            || !self.back_edges.iter().any(|&(end, other)| other == start && without[end])
    }

    /// Whether any block is in a loop.
    pub fn has_loop(&self) -> bool {
        self.in_loop.contains(&true)
    }

    /// The blocks that may run after one of these, in the same round of any loop.
    pub fn after(&self, blocks: &[usize]) -> Vec<bool> {
        reached(&self.forward, blocks, |_| true)
    }

    /// The blocks that may run before one of these, in the same round of any loop.
    pub fn before(&self, blocks: &[usize]) -> Vec<bool> {
        reached(&self.backward, blocks, |_| true)
    }

    /// The blocks that may run with none of the `avoided` before them.
    pub fn reached_without(&self, avoided: &[bool]) -> Vec<bool> {
        if avoided[0] {
            return vec![false; avoided.len()];
        }
        reached(&self.forward, &[0], |block| !avoided[block])
    }
}

/// The blocks at the end of one or more edges from the `starts`, through blocks that are `is_open`.
fn reached(edges: &[Vec<usize>], starts: &[usize], is_open: impl Fn(usize) -> bool) -> Vec<bool> {
    let (mut is_reached, mut pending) = (vec![false; edges.len()], starts.to_vec());
    while let Some(block) = pending.pop() {
        for &next in &edges[block] {
            if is_open(next) && !std::mem::replace(&mut is_reached[next], true) {
                pending.push(next);
            }
        }
    }
    is_reached
}

/// The second half of Kosaraju's algorithm. `finished` has the blocks as a search in depth left them.
fn blocks_in_loops(body: &FunctionBody<'_>, finished: &[usize]) -> Vec<bool> {
    let mut predecessors = vec![Vec::new(); body.blocks.len()];
    for &block in finished {
        body.blocks[block].successors.iter().for_each(|&next| predecessors[next].push(block));
    }
    let mut component = vec![None; body.blocks.len()];
    let mut in_loop = vec![false; body.blocks.len()];
    for &leader in finished.iter().rev() {
        let mut pending = vec![leader];
        while let Some(block) = pending.pop() {
            if component[block].is_none() {
                component[block] = Some(leader);
                pending.extend(&predecessors[block]);
            }
        }
    }
    for &block in finished {
        let mut successors = body.blocks[block].successors.iter();
        in_loop[block] = successors.any(|&next| component[next] == component[block]);
    }
    in_loop
}

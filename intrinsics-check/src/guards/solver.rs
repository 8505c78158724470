//! One run of a program on a whole fleet, until nothing changes.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use foldhash::HashMap;

use super::code::{Block, BlockRef, Condition, Exit, Operand, Register, Rejoin, Site, allows};
use super::doubt::Doubts;
use super::memory::Memory;
use super::processors::Processors;
use super::value::{Atom, ObjectId, Source, Value};
use super::world::{LoweredFunction, World};

pub(super) struct Run<'r, 'a> {
    pub(super) world: &'r World<'r, 'a>,
    /// The second run has these, and stops a processor at each choice that is in doubt for it.
    pub(super) doubts: Option<Doubts<'r, 'a>>,
    pub(super) memory: Memory<'r, 'a>,
    pub(super) frames: Vec<Frame<'a>>,
    frame_indices: HashMap<ObjectId, usize>,
    /// The blocks to run, by their frames' indices. A callee, which was met later, goes first.
    queue: BTreeSet<(Reverse<usize>, usize)>,
    /// The processors that reach a branch and take none of its edges.
    stuck: BTreeMap<BlockRef, Processors>,
    /// The processors that take all edges of a branch, since they were stuck at it.
    forced: HashMap<BlockRef, Processors>,
    /// The outcomes of each choice that is not the same on every processor, or not known.
    pub(super) choices: HashMap<Site, Value>,
    /// The processors that reach each use.
    pub(super) uses: BTreeMap<UsePlace, Processors>,
}

/// Where some code with more features is run from.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum UsePlace {
    Call(Site, ObjectId),
    Instruction(Site),
    /// The function has escaped, so there is no telling.
    Anywhere(ObjectId),
}

/// What all calls of a function have in common.
pub(super) struct Frame<'a> {
    pub(super) id: ObjectId,
    pub(super) function: Rc<LoweredFunction<'a>>,
    registers: Vec<Value>,
    /// For each block, the processors that reach it.
    pub(super) reach: Vec<Processors>,
    /// For each block that a test leads to or around, the processors that it tells from their twins.
    pub(super) tested: HashMap<usize, Processors>,
    /// The processors on which it returns.
    pub(super) returns: Processors,
    pub(super) results: Vec<Value>,
    /// Each call of it, with the processors that make it.
    pub(super) callers: BTreeMap<Site, Processors>,
    /// The processors on which code that can't be seen calls it.
    pub(super) called_from_outside: Processors,
}

/// The step that is being run.
#[derive(Clone, Copy)]
pub(super) struct Here {
    pub(super) frame: usize,
    pub(super) site: Site,
    /// The processors that get to it.
    pub(super) live: Processors,
}

/// A run has used up its steps.
pub(super) struct OverBudget;

impl<'r, 'a> Run<'r, 'a> {
    pub(super) fn new(world: &'r World<'r, 'a>, doubts: Option<Doubts<'r, 'a>>) -> Self {
        Self {
            world,
            doubts,
            memory: Memory::new(world),
            frames: Vec::new(),
            frame_indices: HashMap::default(),
            queue: BTreeSet::new(),
            stuck: BTreeMap::new(),
            forced: HashMap::default(),
            choices: HashMap::default(),
            uses: BTreeMap::new(),
        }
    }

    /// Runs until nothing changes, or for at most `budget` steps. Gives how many are left.
    pub(super) fn finish(&mut self, mut budget: usize) -> Result<usize, OverBudget> {
        loop {
            while let Some((function, set)) = self.memory.escaped_functions.pop() {
                self.enter_escaped(function, set);
            }
            while let Some(block) = self.memory.woken.pop() {
                self.wake(block);
            }
            if let Some((Reverse(frame), block)) = self.queue.pop_first() {
                budget = budget.checked_sub(self.run_block(frame, block)).ok_or(OverBudget)?;
            } else if self.stuck.is_empty() {
                return Ok(budget);
            } else {
                for (block, set) in std::mem::take(&mut self.stuck) {
                    self.release(block, set);
                }
            }
        }
    }

    /// Lets stuck processors go on. In the first run they take every edge, so that a gap in the model
    /// can't make later code look guarded. In the second they skip what the branch chooses between.
    fn release(&mut self, at: BlockRef, set: Processors) {
        let frame = self.frame_indices[&at.function];
        if self.doubts.is_none() {
            *self.forced.entry(at).or_default() |= set;
            return self.wake(at);
        }
        let code = &self.frames[frame].function.code;
        let Block { steps, edges, rejoin, .. } = &code.blocks[at.block];
        // Under LTO, the code that runs before `main` has loops on the results of C's functions.
        let is_start_up = set.is_all() && self.world.is_standard(Site { at, step: steps.len() });
        let is_in_loop = |end| {
            code.reached_from(edges.iter().map(|it| it.target).collect(), Some(end))[at.block]
        };
        match *rejoin {
            Rejoin::Nowhere => {}
            Rejoin::At(block) if is_start_up || !is_in_loop(block) => self.reach(frame, block, set),
            // After a loop that is cut short, its registers would be those of the wrong round.
            Rejoin::At(_) | Rejoin::InCaller => self.leave(frame, set, &[]),
        }
    }

    pub(super) fn frame_of(&self, function: ObjectId) -> Option<&Frame<'a>> {
        Some(&self.frames[*self.frame_indices.get(&function)?])
    }

    /// The index of a function's frame, if the program defines it.
    pub(super) fn frame_index(&mut self, id: ObjectId) -> Option<usize> {
        if let Some(&index) = self.frame_indices.get(&id) {
            return Some(index);
        }
        let function = self.world.function(id)?;
        self.frames.push(Frame {
            id,
            registers: vec![Value::Nothing; function.code.readers.len()],
            reach: vec![Processors::NONE; function.code.blocks.len()],
            tested: HashMap::default(),
            returns: Processors::NONE,
            results: Vec::new(),
            callers: BTreeMap::new(),
            called_from_outside: Processors::NONE,
            function,
        });
        self.frame_indices.insert(id, self.frames.len() - 1);
        Some(self.frames.len() - 1)
    }

    pub(super) fn wake(&mut self, BlockRef { function, block }: BlockRef) {
        self.queue.insert((Reverse(self.frame_indices[&function]), block));
    }

    pub(super) fn reach(&mut self, frame: usize, block: usize, set: Processors) {
        if !self.frames[frame].reach[block].add(set).is_empty() {
            self.queue.insert((Reverse(frame), block));
        }
    }

    pub(super) fn value(&self, frame: usize, operand: Operand) -> Value {
        match operand {
            Operand::Register(register) => self.frames[frame].registers[register].clone(),
            Operand::Constant(atom) => Value::Uniform(atom),
        }
    }

    /// Adds to what a register may hold, and wakes its readers. `running` is a block that has yet to
    /// read it, and so needs no waking.
    pub(super) fn assign(
        &mut self,
        frame: usize,
        register: Register,
        value: &Value,
        running: Option<usize>,
    ) {
        let Frame { registers, reach, function, .. } = &mut self.frames[frame];
        let Some(wider) = self.memory.widened(&registers[register], value) else { return };
        registers[register] = wider;
        let readers = function.code.readers[register].iter().copied();
        let reached = readers.filter(|&block| Some(block) != running && !reach[block].is_empty());
        self.queue.extend(reached.map(|block| (Reverse(frame), block)));
    }

    /// Takes note of a choice, and gives its outcomes on the processors that may make it.
    pub(super) fn choose(&mut self, here: Here, outcomes: &Value) -> Value {
        if let Some(doubts) = &mut self.doubts {
            return outcomes.on(here.live - doubts.at(here.site, outcomes));
        }
        let outcomes = outcomes.on(here.live);
        let is_plain = |(atom, _): (Atom, _)| atom.is_constant() || atom == Atom::INPUT;
        if outcomes.entries().nth(1).is_some() || !outcomes.entries().all(is_plain) {
            self.choices.insert(here.site, outcomes.clone());
        } else {
            self.choices.remove(&here.site);
        }
        outcomes
    }

    /// Gives how many steps it has taken.
    fn run_block(&mut self, frame: usize, index: usize) -> usize {
        let Frame { id, function, reach, .. } = &self.frames[frame];
        let (function, at) = (Rc::clone(function), BlockRef { function: *id, block: index });
        let block = &function.code.blocks[index];
        let mut here = Here { frame, site: Site { at, step: 0 }, live: reach[index] };
        let mut before_last = here.live;
        for step in &block.steps {
            before_last = here.live;
            if !here.live.is_empty() {
                here.live = self.step(here, step);
            }
            here.site.step += 1;
        }
        match &block.exit {
            Exit::Jump => (0..block.edges.len())
                .for_each(|edge| self.follow(frame, block, edge, here.live, None)),
            Exit::Invoke => {
                self.follow(frame, block, 0, here.live, None);
                // No call is certain to unwind.
                if self.doubts.is_none() {
                    self.follow(frame, block, 1, before_last, None);
                }
            }
            Exit::Branch(condition) => self.branch(here, block, condition),
            Exit::Return(results) => {
                let results = Vec::from_iter(results.iter().map(|&it| {
                    self.value(frame, it)
                        .on(here.live)
                        .marked(self.frames[frame].reach[0], self.world.fleet)
                }));
                self.leave(frame, here.live, &results);
            }
        }
        block.steps.len() + block.edges.iter().map(|edge| 1 + edge.moves.len()).sum::<usize>()
    }

    fn branch(&mut self, here: Here, block: &Block<'a>, Condition { subject, test }: &Condition) {
        let at = here.site.at;
        let forced = self.forced.get(&at).copied().unwrap_or_default();
        let forced = Value::of(Atom::Unknown(Source::Processor), forced);
        let value = self.value(here.frame, *subject).on(here.live).or(&forced);
        let outcomes = self.choose(here, &value.map(|atom| Some(test.outcome(atom))));
        self.note_test(here, block.rejoin, outcomes.telling(self.world.fleet));
        let mut stuck = here.live;
        for edge in 0..block.edges.len() {
            let taking = outcomes.where_it_is(|outcome| allows(outcome, edge));
            if !taking.is_empty() {
                let narrowed = value.filter(|atom| allows(test.outcome(atom), edge));
                self.follow(here.frame, block, edge, taking, Some((*subject, narrowed)));
            }
            stuck = stuck - taking;
        }
        if stuck.is_empty() {
            self.stuck.remove(&at);
        } else {
            self.stuck.insert(at, stuck);
        }
    }

    /// Notes which processors a branch has `told` from their twins, in the blocks that it chooses between.
    fn note_test(&mut self, Here { frame, site, .. }: Here, rejoin: Rejoin, told: Processors) {
        let Frame { reach, tested, .. } = &mut self.frames[frame];
        let end = match rejoin {
            _ if told.is_empty() => return,
            Rejoin::Nowhere => return,
            Rejoin::At(block) => block,
            Rejoin::InCaller => reach.len(),
        };
        for (block, reaching) in reach.iter().enumerate().take(end).skip(site.at.block + 1) {
            if !(tested.entry(block).or_default().add(told) & *reaching).is_empty() {
                self.queue.insert((Reverse(frame), block));
            }
        }
    }

    /// `narrowed` has the subject of the block's branch, and what of it chooses this edge.
    fn follow(
        &mut self,
        frame: usize,
        block: &Block<'a>,
        edge: usize,
        set: Processors,
        narrowed: Option<(Operand, Value)>,
    ) {
        if set.is_empty() {
            return;
        }
        let edge = &block.edges[edge];
        for &(to, from) in &edge.moves {
            let value = match &narrowed {
                Some((subject, value)) if *subject == from => value.on(set),
                _ => self.value(frame, from).on(set),
            };
            let value = value.marked(self.frames[frame].reach[0], self.world.fleet);
            self.assign(frame, to, &value, None);
        }
        self.reach(frame, edge.target, set);
    }
}

//! Turns the blocks and branches of a function into ours.

use foldhash::{HashMap, HashMapExt};
use intrinsics_ir::{
    ComparePredicate, FunctionBody, IrInstruction, IrOperands, IrType, IrValue, ModuleFunction,
    NodeRef, Opcode, TypedValue,
};

use super::code::{Block, Code, Condition, Edge, Exit, Operand, Register, Rejoin, Step, Test};
use super::dominators::Dominators;
use super::registers::{Constants, Registers};
use super::value::Atom;

/// A function while it is lowered.
pub(super) struct Lowering<'b, 'a> {
    pub(super) registers: Registers<'b, 'a>,
    pub(super) body: &'b FunctionBody<'a>,
    /// The block that is being made, and its index.
    block: Block<'a>,
    index: usize,
    /// The `!dbg` of the instruction that is being lowered.
    location: Option<NodeRef<'a>>,
}

/// The phis that an edge sets, by the name of the block that it leaves and the index of its target.
type PhisByEdge<'b, 'a> = HashMap<(&'b str, usize), Vec<(&'b IrInstruction<'a>, &'b IrValue<'a>)>>;

/// What is left to do in the walk of the tree of dominators.
enum Visit {
    Enter(usize),
    /// The blocks in which a register was narrowed are done, so the second stands for it again.
    Restore(Register, Register),
}

pub(super) fn lower<'a>(constants: Constants<'_, 'a>, function: &ModuleFunction<'a>) -> Code<'a> {
    let body = &function.body();
    let registers = Registers::new(constants, function, body);
    let is_whole = body.unknown.is_empty() && !body.blocks.is_empty();
    let mut lowering =
        Lowering { registers, body, block: Block::default(), index: 0, location: None };
    let blocks = if is_whole { lowering.blocks() } else { vec![Block::default()] };
    let Registers { parameters, readers, .. } = lowering.registers;
    Code { blocks, parameters, readers, is_whole }
}

impl<'b, 'a> Lowering<'b, 'a> {
    /// Where a branch compares a value with a constant, the blocks that one edge dominates read a
    /// register with only what chose that edge. A sentinel for "not asked yet" is so dropped.
    fn blocks(&mut self) -> Vec<Block<'a>> {
        let body = self.body;
        let successors = Vec::from_iter(body.blocks.iter().map(|it| it.successors.clone()));
        let dominators = Dominators::new(&successors, 0);
        let (phis, count) = (phis_by_edge(body), dominators.order.len());
        let (mut children, mut entries) = (vec![Vec::new(); count], vec![0; successors.len()]);
        (1..count).for_each(|index| children[dominators.parents[index]].push(index));
        successors.iter().flatten().for_each(|&next| entries[next] += 1);

        let mut blocks = Vec::from_iter((0..count).map(|_| Block::default()));
        let (mut pending, mut narrowings) = (vec![Visit::Enter(0)], vec![None; count]);
        while let Some(visit) = pending.pop() {
            let index = match visit {
                Visit::Enter(index) => index,
                Visit::Restore(register, before) => {
                    self.registers.narrowed[register] = before;
                    continue;
                }
            };
            if let Some((register, narrow)) = narrowings[index] {
                let before = std::mem::replace(&mut self.registers.narrowed[register], narrow);
                pending.push(Visit::Restore(register, before));
            }
            let written = &body.blocks[dominators.order[index]];
            self.index = index;
            let subject = self.contents(&written.instructions);
            for &next in &written.successors {
                let target = dominators.rank[next].expect("a reached block leads there");
                let mut moves = self.moves(phis.get(&(&written.name, next)).map_or(&[], |it| it));
                if let (Some(subject), Exit::Branch(condition), 1) =
                    (subject, &self.block.exit, entries[next])
                {
                    let narrow = self.registers.fresh(1).start;
                    moves.push((narrow, condition.subject));
                    narrowings[target] = Some((subject, narrow));
                }
                self.block.edges.push(Edge { target, moves });
            }
            self.block.locations.push(self.location);
            blocks[index] = std::mem::take(&mut self.block);
            pending.extend(children[index].iter().map(|&child| Visit::Enter(child)));
        }
        add_rejoins(&mut blocks);
        blocks
    }

    /// Lowers a block's instructions, and gives the register that its branch narrows, if any.
    fn contents(&mut self, instructions: &'b [IrInstruction<'a>]) -> Option<Register> {
        let mut subject = None;
        for instruction in instructions {
            self.location = instruction.debug_node();
            match (&instruction.operands, instruction.opcode) {
                (IrOperands::Phi { .. }, _) => {}
                (IrOperands::None, Opcode::Ret) => self.block.exit = Exit::Return(Vec::new()),
                (IrOperands::One(result), Opcode::Ret) => {
                    self.block.exit = Exit::Return(self.fields(result))
                }
                (IrOperands::One(flag), Opcode::Br) => {
                    let (tested, test) = self.test_of(flag);
                    subject = self.branch(tested, test);
                }
                (IrOperands::Switch { value, cases }, _) => {
                    let case = |it| self.integer(it);
                    match cases.iter().map(case).collect() {
                        Some(cases) => subject = self.branch(value, Test::Cases(cases)),
                        None => self.opaque_branch(value),
                    }
                }
                (_, Opcode::Invoke) => {
                    self.instruction(instruction);
                    self.block.exit = Exit::Invoke;
                }
                _ => self.instruction(instruction),
            }
        }
        subject
    }

    fn branch(&mut self, subject: &TypedValue<'a>, test: Test) -> Option<Register> {
        self.block.exit = Exit::Branch(Condition { subject: self.operand(subject), test });
        let has_other_use =
            matches!(subject.value, IrValue::Local(name) if self.registers.use_count(name) > 1);
        self.registers.of_local(&subject.value).filter(|_| has_other_use)
    }

    /// A `switch` on an integer that is too wide to follow.
    fn opaque_branch(&mut self, value: &TypedValue<'a>) {
        let (to, operands) = (self.registers.fresh(1), self.fields(value));
        let subject = self.read(to.start);
        self.push(Step::Opaque { to, operands });
        self.block.exit = Exit::Branch(Condition { subject, test: Test::Cases(Vec::new()) });
    }

    /// The value that an `i1` compares with a constant, or else the `i1` itself.
    pub(super) fn test_of(&self, flag: &'b TypedValue<'a>) -> (&'b TypedValue<'a>, Test) {
        if let Some(comparison) = self.registers.definition(&flag.value)
            && let (IrOperands::Compare(predicate, left, right), Opcode::ICmp) =
                (&comparison.operands, comparison.opcode)
            && let Some(bits) = self.registers.constants.layout().integer_bits(&left.ty)
            && let Some(constant) = self.integer(right)
        {
            return (left, Test::Compare { predicate: *predicate, bits, constant });
        }
        (flag, Test::Compare { predicate: ComparePredicate::Ne, bits: 1, constant: 0 })
    }

    fn integer(&self, TypedValue { ty, value }: &TypedValue<'a>) -> Option<u128> {
        match self.registers.constants.atom(ty, value, &mut Vec::new()) {
            Atom::Integer(number) => Some(number),
            _ => None,
        }
    }

    fn moves(&mut self, phis: &[(&IrInstruction<'a>, &IrValue<'a>)]) -> Vec<(Register, Operand)> {
        let mut moves = Vec::new();
        for (phi, value) in phis {
            let ty = phi.operands.own_type().expect("a phi has a type");
            moves.extend(self.registers.of_result(phi).zip(self.fields_of(ty, value)));
        }
        moves
    }

    pub(super) fn push(&mut self, step: Step) {
        self.block.steps.push(step);
        self.block.locations.push(self.location);
    }

    pub(super) fn read(&mut self, register: Register) -> Operand {
        self.registers.read(register, self.index)
    }

    /// The operand of a value that is no struct.
    pub(super) fn operand(&mut self, value: &TypedValue<'a>) -> Operand {
        self.fields(value)[0]
    }

    pub(super) fn fields(&mut self, TypedValue { ty, value }: &TypedValue<'a>) -> Vec<Operand> {
        self.fields_of(ty, value)
    }

    pub(super) fn fields_of(&mut self, ty: &IrType<'a>, value: &IrValue<'a>) -> Vec<Operand> {
        let mut hidden = Vec::new();
        let operands = self.registers.operands(ty, value, self.index, &mut hidden);
        if !hidden.is_empty() {
            self.push(Step::Opaque {
                to: 0..0,
                operands: hidden.into_iter().map(Operand::Constant).collect(),
            });
        }
        operands
    }
}

fn phis_by_edge<'b, 'a>(body: &'b FunctionBody<'a>) -> PhisByEdge<'b, 'a> {
    let mut phis = PhisByEdge::new();
    for (index, block) in body.blocks.iter().enumerate() {
        for phi in &block.instructions {
            let IrOperands::Phi { incoming, .. } = &phi.operands else { break };
            for (value, from) in incoming {
                // A `switch` with several edges to one block is listed once for each.
                let set = phis.entry((from, index)).or_default();
                if set.last().is_none_or(|(last, _)| !std::ptr::eq(*last, phi)) {
                    set.push((phi, value));
                }
            }
        }
    }
    phis
}

/// A branch rejoins at its immediate post-dominator, where only the ways that return count.
fn add_rejoins(blocks: &mut [Block<'_>]) {
    let caller = blocks.len();
    let mut backwards = vec![Vec::new(); caller + 1];
    for (index, block) in blocks.iter().enumerate() {
        block.edges.iter().for_each(|edge| backwards[edge.target].push(index));
        if matches!(block.exit, Exit::Return(_)) {
            backwards[caller].push(index);
        }
    }
    let after = Dominators::new(&backwards, caller);
    for (index, block) in blocks.iter_mut().enumerate() {
        let mut returning =
            block.edges.iter().map(|it| it.target).filter(|&it| after.rank[it].is_some());
        let has_two_ways =
            returning.next().is_some_and(|first| returning.any(|other| other != first));
        block.rejoin = match after.of(index).filter(|_| has_two_ways) {
            None => Rejoin::Nowhere,
            Some(meeting) if meeting == caller => Rejoin::InCaller,
            Some(meeting) => Rejoin::At(meeting),
        };
    }
}

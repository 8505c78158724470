//! A function as the steps that matter to a test of the processor.

use std::ops::Range;

use intrinsics_ir::{ComparePredicate, NodeRef};

use super::arithmetic::{Operation, OperationKind};
use super::assembly::InstructionNeed;
use super::feature_bits::Question;
use super::value::{Atom, ObjectId};

/// An index into a function's registers. A struct takes one for each field.
pub(super) type Register = usize;

/// A block of some function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct BlockRef {
    pub(super) function: ObjectId,
    pub(super) block: usize,
}

/// A step of a block. The index after the last step stands for the block's exit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Site {
    pub(super) at: BlockRef,
    pub(super) step: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Operand {
    Register(Register),
    Constant(Atom),
}

pub(super) struct Code<'a> {
    /// In reverse postorder, so the entry is the first.
    pub(super) blocks: Vec<Block<'a>>,
    /// The parameters have so many of the first registers.
    pub(super) parameters: usize,
    /// For each register, the blocks that read it.
    pub(super) readers: Vec<Vec<usize>>,
    /// False if the function has syntax that is not known.
    pub(super) is_whole: bool,
}

#[derive(Default)]
pub(super) struct Block<'a> {
    pub(super) steps: Vec<Step>,
    /// The `!dbg` of each step, and then that of the exit.
    pub(super) locations: Vec<Option<NodeRef<'a>>>,
    pub(super) exit: Exit,
    pub(super) edges: Vec<Edge>,
    pub(super) rejoin: Rejoin,
}

pub(super) enum Step {
    Copy {
        to: Register,
        from: Operand,
    },
    Compute {
        to: Register,
        operation: Operation,
        left: Operand,
        right: Operand,
    },
    /// `arms` has an operand for each outcome of the condition.
    Select {
        to: Register,
        condition: Condition,
        arms: [Operand; 2],
    },
    /// Adds `index * scale` to an address.
    Offset {
        to: Register,
        base: Operand,
        index: Operand,
        index_bits: u32,
        scale: i64,
        goes_up: bool,
    },
    /// Anything else. Its results are unknown, and the addresses in its operands escape.
    Opaque {
        to: Range<Register>,
        operands: Vec<Operand>,
    },
    Load {
        to: Register,
        pointer: Operand,
        size: u32,
        may_be_undefined: bool,
    },
    Store {
        pointer: Operand,
        value: Operand,
        size: u32,
    },
    CopyMemory {
        to: Operand,
        from: Operand,
        length: Operand,
    },
    Fill {
        pointer: Operand,
        byte: Operand,
        length: Operand,
    },
    Call(Call),
    /// Asks the processor, and takes one register of its answer.
    Ask {
        to: Register,
        question: Question,
        register: &'static str,
        leaf: Operand,
        subleaf: Operand,
    },
    /// An instruction that not every processor has.
    Instruction(InstructionNeed),
}

pub(super) struct Call {
    pub(super) to: Range<Register>,
    pub(super) callee: Operand,
    pub(super) arguments: Vec<Operand>,
    /// What it does if the callee is not in the program.
    pub(super) outside: OutsideCall,
}

/// What a call of code that can't be seen is taken to do.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum OutsideCall {
    /// It may keep, write and call whatever it is given, and gives this.
    Gives(Atom),
    /// It does that, and certainly calls the closure that it is given.
    Launches,
    /// It may test the processor, and write the result to memory.
    Reports,
}

/// Chooses among outcomes, which are numbered.
#[derive(Clone)]
pub(super) struct Condition {
    pub(super) subject: Operand,
    pub(super) test: Test,
}

#[derive(Clone)]
pub(super) enum Test {
    /// The outcome is 0 if the comparison holds, and 1 if it doesn't.
    Compare { predicate: ComparePredicate, bits: u32, constant: u128 },
    /// The outcome is 0 for no case, and else counts the cases from 1.
    Cases(Vec<u128>),
}

#[derive(Default)]
pub(super) enum Exit {
    /// It may take any edge.
    #[default]
    Jump,
    /// It takes the edge that the outcome numbers.
    Branch(Condition),
    /// The last step is a call. The first edge is taken if that returns, and the second if it unwinds.
    Invoke,
    Return(Vec<Operand>),
}

pub(super) struct Edge {
    pub(super) target: usize,
    /// Sets the target's phis. Where a move is from the branch's subject, only what chose the edge moves.
    pub(super) moves: Vec<(Register, Operand)>,
}

/// Where the ways from a branch meet again.
#[derive(Clone, Copy, Default)]
pub(super) enum Rejoin {
    /// At most one of them returns, as after an assertion.
    #[default]
    Nowhere,
    At(usize),
    InCaller,
}

impl Code<'_> {
    /// For each block, whether edges lead to it from those that are `pending`, and not through `avoided`.
    pub(super) fn reached_from(
        &self,
        mut pending: Vec<usize>,
        avoided: Option<usize>,
    ) -> Vec<bool> {
        let mut are_reached = vec![false; self.blocks.len()];
        while let Some(block) = pending.pop() {
            if Some(block) != avoided && !std::mem::replace(&mut are_reached[block], true) {
                pending.extend(self.blocks[block].edges.iter().map(|edge| edge.target));
            }
        }
        are_reached
    }
}

impl Test {
    /// An integer with the number of the outcome, or else an atom that says why there is none.
    pub(super) fn outcome(&self, subject: Atom) -> Atom {
        match (self, subject) {
            (&Self::Compare { predicate, bits, constant }, _) => {
                let comparison = Operation { kind: OperationKind::Compare(predicate), bits };
                match comparison.apply(subject, Atom::Integer(constant)) {
                    Atom::Integer(holds) => Atom::Integer(1 - holds),
                    other => other,
                }
            }
            (Self::Cases(cases), Atom::Integer(number)) => Atom::Integer(
                cases.iter().zip(1..).find(|(it, _)| **it == number).map_or(0, |it| it.1),
            ),
            (Self::Cases(_), Atom::Address(_)) => Atom::INPUT,
            (Self::Cases(_), other) => other,
        }
    }
}

/// Whether a choice with this `outcome` may go the way with this index.
pub(super) fn allows(outcome: Atom, way: usize) -> bool {
    matches!(outcome, Atom::Unknown(_)) || outcome == Atom::Integer(way as u128)
}

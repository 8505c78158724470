//! Instructions, with their operands as types.

use std::borrow::Cow;

use crate::call::CallBase;
use crate::keywords::{ComparePredicate, Opcode};
use crate::node_ref::{Attachment, NodeRef};
use crate::types::IrType;
use crate::value::{IrValue, TypedValue};

/// One instruction of a function.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct IrInstruction<'a> {
    /// The name of its result. One that the text doesn't name has the number that LLVM gives it.
    pub result: Option<Cow<'a, str>>,
    /// What it does.
    pub opcode: Opcode,
    /// The opcode's place in the text.
    pub keyword: &'a str,
    /// What it does it to.
    pub operands: IrOperands<'a>,
    /// The blocks that may run after it, if it is a terminator, in the order of the text.
    pub successors: Vec<&'a str>,
    /// Its metadata.
    pub attachments: Vec<Attachment<'a>>,
    /// The whole instruction, as it is written.
    pub text: &'a str,
}

/// The operands of an instruction. Opcodes whose operands have one shape share a variant.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum IrOperands<'a> {
    /// `ret void`, `br label %next`, `unreachable` and `fence` have none.
    None,
    /// The operand of `ret`, `resume`, `fneg` or `freeze`, the condition of `br`, the address of
    /// `indirectbr`, or the pad that `catchswitch`, `catchret` or `cleanupret` names.
    One(TypedValue<'a>),
    /// Arithmetic and logic on two values of one type.
    Binary(TypedValue<'a>, TypedValue<'a>),
    /// `icmp` and `fcmp`
    Compare(ComparePredicate, TypedValue<'a>, TypedValue<'a>),
    /// A cast, or `va_arg`.
    Convert {
        /// The operand.
        from: TypedValue<'a>,
        /// The type of the result.
        to: IrType<'a>,
    },
    /// `select`, `extractelement`, `insertelement` and `shufflevector` with their operands in
    /// order, `landingpad` with its clauses, and a pad with its parent and its arguments.
    List(Vec<TypedValue<'a>>),
    /// `switch`. Its first successor is the default, and then there is one for each case.
    Switch {
        /// The value that is compared.
        value: TypedValue<'a>,
        /// The constants that it is compared with.
        cases: Vec<TypedValue<'a>>,
    },
    /// `phi`
    Phi {
        /// The type of the result.
        ty: IrType<'a>,
        /// Each value, with the block from which it comes.
        incoming: Vec<(IrValue<'a>, &'a str)>,
    },
    /// `alloca`
    Alloca {
        /// The type that room is made for.
        ty: IrType<'a>,
        /// How many of them, unless it is one.
        count: Option<TypedValue<'a>>,
    },
    /// `load`
    Load {
        /// The type of the result.
        ty: IrType<'a>,
        /// Where it reads.
        access: MemoryAccess<'a>,
    },
    /// `store`
    Store {
        /// What it writes.
        value: TypedValue<'a>,
        /// Where it writes.
        access: MemoryAccess<'a>,
    },
    /// `atomicrmw` and `cmpxchg`
    Update {
        /// The operation of an `atomicrmw`, such as `or`.
        operation: Option<&'a str>,
        /// Where it reads and writes.
        access: MemoryAccess<'a>,
        /// The operand of an `atomicrmw`, or the expected and the new value of a `cmpxchg`.
        values: Vec<TypedValue<'a>>,
    },
    /// `getelementptr`
    Address {
        /// The type that is indexed.
        ty: IrType<'a>,
        /// The pointer that it starts from.
        base: TypedValue<'a>,
        /// The indices.
        indices: Vec<TypedValue<'a>>,
    },
    /// `extractvalue` and `insertvalue`
    Member {
        /// The struct or the array.
        aggregate: TypedValue<'a>,
        /// The value that `insertvalue` puts in.
        inserted: Option<TypedValue<'a>>,
        /// The way to the member.
        indices: Vec<u32>,
    },
    /// `call`, `invoke` and `callbr`
    Call(Box<CallBase<'a>>),
}

/// Where and how an instruction reads or writes memory.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MemoryAccess<'a> {
    /// The address.
    pub pointer: TypedValue<'a>,
    /// Whether it has an atomic ordering.
    pub is_atomic: bool,
    /// Whether it is marked `volatile`.
    pub is_volatile: bool,
}

impl<'a> IrInstruction<'a> {
    /// The call that it is, if it is a `call`, an `invoke` or a `callbr`.
    pub fn call(&self) -> Option<&CallBase<'a>> {
        match &self.operands {
            IrOperands::Call(call) => Some(call),
            _ => None,
        }
    }

    /// Its `!dbg`, for [`IrModule::location`](crate::IrModule::location).
    pub fn debug_node(&self) -> Option<NodeRef<'a>> {
        Attachment::debug_node(&self.attachments)
    }
}

impl<'a> IrOperands<'a> {
    /// Calls `visit` with each value that is used, and with its type. A callee comes without one.
    pub fn for_each<'o>(&'o self, visit: &mut dyn FnMut(Option<&'o IrType<'a>>, &'o IrValue<'a>)) {
        let mut typed = |it: &'o TypedValue<'a>| visit(Some(&it.ty), &it.value);
        match self {
            Self::None => {}
            Self::One(value) | Self::Convert { from: value, .. } => typed(value),
            Self::Binary(left, right) | Self::Compare(_, left, right) => {
                typed(left);
                typed(right);
            }
            Self::List(values) => values.iter().for_each(typed),
            Self::Switch { value: first, cases: rest }
            | Self::Address { base: first, indices: rest, .. }
            | Self::Update { access: MemoryAccess { pointer: first, .. }, values: rest, .. } => {
                typed(first);
                rest.iter().for_each(typed);
            }
            Self::Phi { ty, incoming } => incoming.iter().for_each(|it| visit(Some(ty), &it.0)),
            Self::Alloca { count, .. } => count.iter().for_each(typed),
            Self::Load { access, .. } => typed(&access.pointer),
            Self::Store { value, access } => {
                typed(value);
                typed(&access.pointer);
            }
            Self::Member { aggregate, inserted, .. } => {
                typed(aggregate);
                inserted.iter().for_each(typed);
            }
            Self::Call(call) => {
                call.arguments.iter().for_each(|it| typed(&it.operand));
                call.bundles.iter().flat_map(|it| &it.operands).for_each(typed);
                visit(None, &call.callee);
            }
        }
    }

    /// The type that is written apart from any operand: what is allocated, indexed or given.
    pub fn own_type(&self) -> Option<&IrType<'a>> {
        match self {
            Self::Convert { to: ty, .. }
            | Self::Phi { ty, .. }
            | Self::Alloca { ty, .. }
            | Self::Load { ty, .. }
            | Self::Address { ty, .. } => Some(ty),
            Self::Call(call) => Some(call.result_type()),
            _ => None,
        }
    }
}

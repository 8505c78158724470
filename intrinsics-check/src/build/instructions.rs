//! What the instructions of a function say about its purpose.

use intrinsics_core::Scalar;
use intrinsics_ir::{
    Flow, FunctionBody, IrInstruction, IrOperands, IrType, ModuleFunction, Opcode,
};

use crate::ir::emits_code;

/// A wrapper of an instruction has no more operations than this, beside loads, stores and casts.
const MOST_OPERATIONS: usize = 8;

/// A wrapper has no more instructions than this in all.
const MOST_INSTRUCTIONS: usize = 40;

/// The function that an instruction calls by its name, unless that is an intrinsic.
pub(super) fn named_callee<'a>(instruction: &IrInstruction<'a>) -> Option<&'a str> {
    instruction.call()?.callee_name().filter(|name| !name.starts_with("llvm."))
}

/// Whether an instruction has a vector in it, and does more than set memory aside.
pub(super) fn uses_vectors(instruction: &IrInstruction<'_>) -> bool {
    let mut has_vector = instruction.operands.own_type().is_some_and(IrType::has_vector);
    instruction.operands.for_each(&mut |ty, _| has_vector |= ty.is_some_and(IrType::has_vector));
    has_vector && instruction.opcode != Opcode::Alloca
}

/// Whether an instruction works something out, and doesn't only move data or choose a path.
fn is_operation(instruction: &IrInstruction<'_>) -> bool {
    match &instruction.operands {
        IrOperands::Binary(..) => true,
        IrOperands::Call(call) => call.callee_name().is_none_or(emits_code),
        _ => instruction.opcode == Opcode::ShuffleVector,
    }
}

/// Whether a function has only a few operations, and no loop or call.
pub(super) fn is_small(body: &FunctionBody<'_>, flow: &Flow) -> bool {
    !flow.has_loop()
        && body.instructions().count() <= MOST_INSTRUCTIONS
        && body.instructions().filter(|it| is_operation(it)).count() <= MOST_OPERATIONS
        && body.instructions().all(|it| named_callee(it).is_none())
}

/// Whether a function may also be meant to run without these blocks, on a processor that couldn't run them.
///
/// That is so if another path does work of its own, or if a flag may lead around them. A path that only
/// skips an empty loop is neither.
pub(super) fn has_other_path(
    function: &ModuleFunction<'_>,
    body: &FunctionBody<'_>,
    flow: &Flow,
    blocks: &[usize],
) -> bool {
    let mut is_given = vec![false; body.blocks.len()];
    blocks.iter().for_each(|&block| is_given[block] = true);
    let is_exit = |&block: &usize| {
        body.blocks[block].instructions.last().is_some_and(|it| it.opcode == Opcode::Ret)
    };
    let exits = Vec::from_iter((0..body.blocks.len()).filter(is_exit));
    let bypass = flow.reached_without(&is_given);
    if !exits.iter().any(|&exit| bypass[exit]) {
        return false;
    }
    let (before, after, returns) = (flow.before(blocks), flow.after(blocks), flow.before(&exits));
    let mut has_flag = function.params.iter().any(|param| is_bool(&param.ty));
    for (index, block) in body.blocks.iter().enumerate() {
        let is_apart = !is_given[index] && !before[index] && !after[index];
        let does_work = flow.is_in_loop(index) || block.instructions.iter().any(is_operation);
        if is_apart && does_work && (returns[index] || exits.contains(&index)) {
            return true;
        }
        has_flag |= before[index] && block.instructions.iter().any(gives_flag);
    }
    has_flag
}

/// Whether an instruction gets a `bool` from memory or from another function, or reads an atomic.
fn gives_flag(instruction: &IrInstruction<'_>) -> bool {
    match &instruction.operands {
        IrOperands::Load { access, .. } => access.is_atomic,
        IrOperands::Convert { to, .. } => is_bool(to),
        IrOperands::Call(call) => {
            is_bool(call.result_type()) && named_callee(instruction).is_some()
        }
        _ => false,
    }
}

fn is_bool(ty: &IrType<'_>) -> bool {
    matches!(ty, IrType::Value(value) if !value.is_vector() && value.element == Scalar::Int(1))
}

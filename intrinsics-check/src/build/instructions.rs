//! What the instructions of a function say about its purpose.

use intrinsics_ir::{Flow, FunctionBody, IrInstruction, IrOperands, IrType, Opcode};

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
pub(super) fn is_operation(instruction: &IrInstruction<'_>) -> bool {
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

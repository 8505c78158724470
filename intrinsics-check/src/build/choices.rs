//! The branches by which a function may be meant to run without some of its blocks, on a processor that
//! couldn't run them.

use std::collections::HashMap;

use intrinsics_core::Scalar;
use intrinsics_ir::{
    Flow, FunctionBody, IrInstruction, IrOperands, IrType, IrValue, ModuleFunction, Opcode,
};

use super::instructions::{is_operation, named_callee};

/// A condition is followed back through no more instructions than this.
const DEEPEST: usize = 4;

/// The branches that choose between `blocks` and a path around them.
///
/// A branch counts if that path does work of its own, or if a flag decides. One that only skips an
/// empty loop is neither.
pub(super) fn choices<'b, 'a>(
    function: &ModuleFunction<'a>,
    body: &'b FunctionBody<'a>,
    flow: &Flow,
    blocks: &[usize],
) -> Vec<&'b IrInstruction<'a>> {
    let (leads_there, after) = (with(flow.before(blocks), blocks), flow.after(blocks));
    let exits = exits(body);
    let returns = with(flow.before(&exits), &exits);
    let is_other_work = |&index: &usize| {
        let does_work =
            flow.is_in_loop(index) || body.blocks[index].instructions.iter().any(is_operation);
        does_work && returns[index] && !leads_there[index] && !after[index]
    };
    let other_work = Vec::from_iter((0..body.blocks.len()).filter(is_other_work));
    let leads_to_other_work = with(flow.before(&other_work), &other_work);

    let flags = Flags::of(function, body);
    let mut branches = Vec::new();
    for (index, block) in body.blocks.iter().enumerate() {
        let leads_on = block.successors.iter().any(|&next| leads_there[next]);
        let Some(branch) = block.instructions.last().filter(|_| leads_on && leads_there[index])
        else {
            continue;
        };
        let mut around =
            block.successors.iter().filter(|&&next| !leads_there[next] && returns[next]);
        if around.any(|&next| leads_to_other_work[next] || flags.decide(branch)) {
            branches.push(branch);
        }
    }
    branches
}

/// The blocks that run on every path on which a function returns, among the `candidates`.
pub(super) fn on_every_path(
    body: &FunctionBody<'_>,
    flow: &Flow,
    candidates: &[usize],
) -> Vec<usize> {
    let exits = exits(body);
    let is_certain = |&block: &usize| {
        let without = flow.reached_without(&with(vec![false; body.blocks.len()], &[block]));
        block == 0 || !exits.iter().any(|&exit| exit == 0 || without[exit])
    };
    candidates.iter().copied().filter(is_certain).collect()
}

fn exits(body: &FunctionBody<'_>) -> Vec<usize> {
    let is_exit = |&block: &usize| {
        body.blocks[block].instructions.last().is_some_and(|it| it.opcode == Opcode::Ret)
    };
    (0..body.blocks.len()).filter(is_exit).collect()
}

/// A set of blocks, with more of them.
fn with(mut set: Vec<bool>, blocks: &[usize]) -> Vec<bool> {
    blocks.iter().for_each(|&block| set[block] = true);
    set
}

/// Tells which values of a function come from a flag.
struct Flags<'b, 'a> {
    bool_parameters: Vec<String>,
    definitions: HashMap<&'b str, &'b IrInstruction<'a>>,
}

impl<'b, 'a> Flags<'b, 'a> {
    fn of(function: &ModuleFunction<'a>, body: &'b FunctionBody<'a>) -> Self {
        let bools = function.params.iter().filter(|param| is_bool(&param.ty));
        Self {
            bool_parameters: bools.map(|param| param.name.to_string()).collect(),
            definitions: body
                .instructions()
                .filter_map(|it| Some((it.result.as_deref()?, it)))
                .collect(),
        }
    }

    fn decide(&self, branch: &IrInstruction<'a>) -> bool {
        branch.call().is_none() && self.has_flag_operand(branch, DEEPEST)
    }

    fn has_flag_operand(&self, instruction: &IrInstruction<'a>, depth: usize) -> bool {
        let mut has_flag = false;
        instruction.operands.for_each(&mut |_, value| {
            if let IrValue::Local(name) = value {
                has_flag = has_flag || self.is_flag(name, depth);
            }
        });
        has_flag
    }

    /// Whether a value is a `bool` from a parameter, from memory or from a call, or comes from an atomic.
    fn is_flag(&self, name: &str, depth: usize) -> bool {
        let Some(instruction) = self.definitions.get(name) else {
            return self.bool_parameters.iter().any(|parameter| parameter == name);
        };
        match &instruction.operands {
            // A byte may be an enum of levels.
            IrOperands::Load { access, ty } => access.is_atomic || is_integer(ty, 8),
            IrOperands::Convert { to, .. } if is_bool(to) => true,
            IrOperands::Call(call) => {
                is_bool(call.result_type()) && named_callee(instruction).is_some()
            }
            _ => depth > 0 && self.has_flag_operand(instruction, depth - 1),
        }
    }
}

fn is_bool(ty: &IrType<'_>) -> bool {
    is_integer(ty, 1)
}

fn is_integer(ty: &IrType<'_>, bits: u32) -> bool {
    matches!(ty, IrType::Value(value) if !value.is_vector() && value.element == Scalar::Int(bits))
}

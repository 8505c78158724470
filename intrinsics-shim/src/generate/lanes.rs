//! Telling code that does a vector operation one lane at a time.

use std::collections::HashMap;

use intrinsics_core::{Lanes, Type};

use crate::generate::Plan;
use crate::generate::asm::{Code, registers_in};
use crate::generate::inspection::instructions;
use crate::generate::isa::{Bank, InlineIsa};

/// Fewer lanes than this are no great loss.
const LEAST_LANES: u32 = 4;

/// Wider registers alone can halve the instructions, so the gain must be more than that.
const LEAST_GAIN: usize = 3;

/// Whether some instruction on a general register stands in the code about once for each lane of one of the
/// plan's vectors.
pub(super) fn repeats_for_each(
    code: &Code,
    plan: &Plan,
    choice: &[i64],
    isa: &dyn InlineIsa,
) -> bool {
    let calls = plan.calls(choice);
    let signatures =
        calls.iter().filter_map(|call| call.signature.as_ref()).chain([&plan.signature]);
    let types =
        signatures.flat_map(|it| it.params.iter().chain(it.result.parts())).filter_map(Type::value);
    let counts = types.filter_map(|ty| match ty.lanes {
        Lanes::Fixed(count) => Some(count).filter(|count| *count >= LEAST_LANES),
        _ => None,
    });
    let Some(lanes) = counts.min() else { return false };
    let mut by_mnemonic = HashMap::<_, u32>::new();
    let is_scalar = |line: &&String| {
        registers_in(line, isa)
            .iter()
            .any(|it| it.bank == Bank::General && *it != isa.stack_pointer())
    };
    for line in instructions(code.readable()).filter(is_scalar) {
        *by_mnemonic.entry(line.split(' ').next()).or_default() += 1;
    }
    // The first lane often has an instruction of its own.
    by_mnemonic.into_values().any(|count| count + 1 >= lanes)
}

pub(super) fn is_far_shorter(one: &Code, other: &Code) -> bool {
    instructions(one.readable()).count() * LEAST_GAIN <= instructions(other.readable()).count()
}

//! Other registers for code of several instructions, so that a caller's accumulator can stay where it is.
//!
//! LLVM keeps the values on the way in the output's register. rustc must then keep that apart from every
//! input, and a loop that feeds the result back has to copy it in each round.

use super::assignment::{AsmOperand, Assignment};
use super::compiler::Prover;
use super::trial::Allocation;

/// The assignments to try in place of `plain`, the best first. `sketched` is the code that it has.
pub(super) fn alternatives(
    prover: Prover<'_>,
    plain: &Assignment,
    sketched: &Allocation,
) -> Vec<Assignment> {
    let [output] = plain.outputs[..] else { return Vec::new() };
    let plan = prover.compiler.plan;
    let may_be_fed_back = |index: &usize| plan.params[*index].stand_in == plan.results[0].stand_in;
    // With one input, there is nothing to accumulate.
    if sketched.listing.instructions() < 2
        || plain.inputs.len() < 2
        || plain.inputs.iter().any(|input| input.register == output.register)
        || !(0..plan.params.len()).any(|index| may_be_fed_back(&index))
    {
        return Vec::new();
    }
    // The output's old register holds the values on the way.
    let with_output = |register, may_overlap| {
        let mut other = Assignment {
            outputs: vec![AsmOperand { register, ..output }],
            may_overlap,
            ..plain.clone()
        };
        other.scratch.insert(output.register);
        other
    };
    // If only the last instruction writes the output, rustc can give it the register of any input.
    let is_free = |it: &_| !prover.isa.reserved().contains(it);
    let in_class = plain
        .bystanders(prover)
        .filter(|it| it.bank == output.register.bank && it.number <= output.class.last);
    let late = in_class.filter(is_free).last().filter(|_| !plain.demands.writes_early);
    // Otherwise one input must be chosen. By custom, an accumulator is the first parameter or the last.
    let accumulator =
        [0, plan.params.len() - 1].into_iter().find(may_be_fed_back).filter(|_| plan.ir.is_some());
    let tied = accumulator.into_iter().flat_map(|index| {
        let with_scratch =
            Assignment { is_one_block: true, ..with_output(plain.inputs[index].register, false) };
        [Assignment { scratch: plain.scratch.clone(), ..with_scratch.clone() }, with_scratch]
    });
    late.map(|register| with_output(register, true)).into_iter().chain(tied).collect()
}

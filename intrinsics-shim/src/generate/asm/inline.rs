//! Finding operands and clobbers for a shim, and having LLVM prove them.
//!
//! Assembly text does not show everything that an instruction writes. So the code that is used
//! comes from a trial in which every register that the shim does not declare is a bystander. If
//! that needs no stack, LLVM itself has kept the promises that `asm!` will make.
//!
//! That proves the code for the registers of the trial. Operands are left to rustc's allocator only
//! if two witnesses agree that any register would do: the [`Demands`] of LLVM's machine IR, and that
//! the code is the same with the first registers and with the last.

use std::collections::BTreeSet;

use super::accumulator;
use super::assignment::{AsmOperand, Assignment, Inline};
use super::carrier::Carrier;
use super::compiler::{PlanCompiler, Prover};
use super::constraints::RegisterTrial;
use super::demands::Demands;
use super::listing::{FunctionListing, mnemonic, operands};
use super::obstacle::Obstacle;
use super::trial::Allocation;
use crate::generate::isa::{Assembler, Bank, ClassMembers, HiddenEffect, Register};
use crate::rules::Carried;

/// How often the clobbers are widened by the registers that LLVM had to save.
const WIDENINGS: usize = 3;

pub(super) fn attempt(prover: Prover<'_>) -> Result<Inline, Obstacle> {
    let (assignment, sketched) = sketch(prover, true)?;
    let accumulates = assignment.is_one_block;
    match prove(prover, (assignment, sketched)) {
        Err(_) if accumulates => prove(prover, sketch(prover, false)?),
        proven => proven,
    }
}

fn prove(
    prover: Prover<'_>,
    (assignment, sketched): (Assignment, Allocation),
) -> Result<Inline, Obstacle> {
    let PlanCompiler { processor, .. } = prover.compiler;
    // Numbers have their registers built in.
    let is_text = prover.isa.assembler() != Assembler::Rigid
        || prover.compiler.aid_for_inline(&sketched.listing)?.numbers.is_empty();
    let in_any_registers = || {
        without_copy(prover, &assignment, &sketched)
            .or_else(|| renamed(prover, &assignment, &sketched))
            .or_else(|| {
                renamed(prover, &Assignment { is_one_block: true, ..assignment.clone() }, &sketched)
            })
    };
    let renamed = is_text.then(in_any_registers).flatten();
    let (mut inline, listing) = renamed.map_or_else(|| fixed(prover, assignment), Ok)?;
    let mut aid = prover.compiler.aid_for_inline(&listing)?;
    if !aid.numbers.is_empty() {
        // Nor may they hold a distance to a constant, since the code may be put anywhere.
        if inline.is_renamed || listing.code.iter().any(|line| line.starts_with(".p2align")) {
            return Err(Obstacle::Assembler);
        }
        aid.after.extend(prover.isa.mode_check(&processor.target));
    }
    inline.template.apply(aid);
    Ok(inline)
}

/// As short a form of some code, after which a caller need not copy the result to its accumulator.
fn without_copy(
    prover: Prover<'_>,
    assignment: &Assignment,
    sketched: &Allocation,
) -> Option<(Inline, FunctionListing)> {
    accumulator::alternatives(prover, assignment, sketched).into_iter().find_map(|other| {
        let [Some(allocation)] = prover.run([&other.trial(prover, true)]).ok()? else {
            return None;
        };
        let is_as_good = allocation.is_self_contained()
            && allocation.listing.instructions() <= sketched.listing.instructions()
            && (!other.may_overlap || allocation.names_output_last(prover.isa));
        is_as_good.then(|| renamed(prover, &other, &allocation))?
    })
}

/// LLVM's own choice of registers. It leaves the inputs intact unless that costs an instruction.
fn sketch(prover: Prover<'_>, may_accumulate: bool) -> Result<(Assignment, Allocation), Obstacle> {
    let PlanCompiler { plan, processor, .. } = prover.compiler;
    let isa = prover.isa;
    if plan.diverges() {
        return Err(Obstacle::Diverges);
    }
    if plan.changes_mode() {
        return Err(Obstacle::Mode);
    }
    // Each operand needs a register to itself.
    let mut apart = processor.registers.iter().filter(|it| it.bank == Bank::Vector).copied();
    let mut operand = |part: &Carried| {
        let carrier =
            Carrier::of(part, processor, isa).ok_or(Obstacle::NoRegister(part.stand_in))?;
        match isa.halves_registers() && carrier.bank() == Bank::Vector {
            true => Ok((carrier, Some(apart.next().ok_or(Obstacle::Registers)?))),
            false => Ok((carrier, None)),
        }
    };
    let mut free =
        |parts: &[Carried]| parts.iter().map(&mut operand).collect::<Result<Vec<_>, Obstacle>>();
    let (inputs, outputs) = (free(&plan.params)?, free(&plan.results)?);
    let (kept, bystanders) = (vec![false; inputs.len()], isa.reserved());
    let trial = RegisterTrial {
        inputs,
        outputs,
        kept,
        bystanders,
        scratch: Vec::new(),
        is_one_block: false,
    };
    let keeping = RegisterTrial { kept: vec![true; trial.kept.len()], ..trial.clone() };
    let [Some(freest), intact] = prover.run([&trial, &keeping])? else {
        return Err(Obstacle::Unproven);
    };
    if freest.used.contains(&isa.stack_pointer()) {
        return Err(Obstacle::Stack);
    }
    // A function's caller expects to lose every register that such an instruction loads.
    let mut mnemonics = freest.listing.code.iter().map(|line| mnemonic(line));
    if let Some(name) = mnemonics.find(|it| isa.effect(it) == Some(HiddenEffect::LoadsRegisters)) {
        return Err(Obstacle::LoadsRegisters(name.to_owned()));
    }
    let length = freest.listing.instructions();
    let may_overlap =
        length == 1 && matches!(freest.outputs[..], [only] if freest.inputs.contains(&only));
    let (trial, chosen) = match intact.filter(|it| it.listing.instructions() <= length) {
        Some(intact) => (keeping, intact),
        None => (trial, freest),
    };
    let tied = if may_accumulate { accumulating(prover, &trial, &chosen)? } else { None };
    let (trial, chosen) = tied.unwrap_or((trial, chosen));
    Ok((assignment_of(prover, &trial, &chosen, may_overlap)?, chosen))
}

/// The registers that LLVM chose in a trial, with what its machine IR demands of them.
fn assignment_of(
    prover: Prover<'_>,
    trial: &RegisterTrial,
    chosen: &Allocation,
    may_overlap: bool,
) -> Result<Assignment, Obstacle> {
    let (plan, isa) = (prover.compiler.plan, prover.isa);
    let demands = Demands::of(&prover.machine_function(trial)?, isa)?;
    if demands.insisted.contains(&isa.stack_pointer()) {
        return Err(Obstacle::Stack);
    }
    let uses_other = demands.insisted.iter().any(|it| it.bank == Bank::Other);
    if uses_other && isa.other_registers().is_empty() {
        return Err(Obstacle::Registers);
    }
    let placed = |wanted: &[(Carrier, _)], registers: &[Register], classes: &[ClassMembers]| {
        let operand = |((&(carrier, _), &register), &members): ((&(Carrier, _), _), _)| {
            let class = isa.narrow_class(members).unwrap_or(carrier.class(isa));
            AsmOperand { carrier, class, register }
        };
        Vec::from_iter(wanted.iter().zip(registers).zip(classes).map(operand))
    };
    let used = &chosen.used | &demands.insisted;
    let mut assignment = Assignment {
        inputs: placed(&trial.inputs, &chosen.inputs, &demands.inputs),
        outputs: placed(&trial.outputs, &chosen.outputs, &demands.outputs),
        scratch: BTreeSet::new(),
        demands,
        may_overlap,
        is_one_block: trial.is_one_block,
    };
    assignment.widen(isa, &used);
    let is_usable = assignment.operands().count() == plan.params.len() + plan.results.len()
        && BTreeSet::from_iter(&chosen.inputs).len() == plan.params.len()
        && BTreeSet::from_iter(&chosen.outputs).len() == plan.results.len()
        && !assignment.operands().any(|it| isa.reserved().contains(&it.register));
    if is_usable { Ok(assignment) } else { Err(Obstacle::Registers) }
}

/// If the code overwrites a factor, as short a form of it that overwrites the sum. A caller's loop
/// then need not copy its accumulator, and can use each factor again.
fn accumulating(
    prover: Prover<'_>,
    free: &RegisterTrial,
    chosen: &Allocation,
) -> Result<Option<(RegisterTrial, Allocation)>, Obstacle> {
    let factors = |allocation: &Allocation| {
        allocation
            .listing
            .code
            .iter()
            .filter(|it| prover.isa.overwrites_factor(mnemonic(it)))
            .count()
    };
    let ([(carrier, _)], 1..) = (&free.outputs[..], factors(chosen)) else { return Ok(None) };
    let inputs =
        free.inputs.iter().zip(&chosen.inputs).map(|(it, register)| (it.0, Some(*register)));
    let inputs: Vec<_> = inputs.collect();
    for sum in inputs.iter().rev().filter(|it| it.0 == *carrier) {
        let kept = inputs.iter().map(|it| it != sum).collect();
        let trial = RegisterTrial {
            inputs: inputs.clone(),
            outputs: vec![*sum],
            kept,
            is_one_block: true,
            ..free.clone()
        };
        if let [Some(tied)] = prover.run([&trial])?
            && factors(&tied) < factors(chosen)
            && tied.listing.instructions() <= chosen.listing.instructions()
        {
            return Ok(Some((trial, tied)));
        }
    }
    Ok(None)
}

/// The code with its operands left to rustc's allocator.
fn renamed(
    prover: Prover<'_>,
    first: &Assignment,
    sketched: &Allocation,
) -> Option<(Inline, FunctionListing)> {
    let is_ordered = |line: &String| prover.isa.orders_registers(mnemonic(line), operands(line));
    if sketched.listing.code.iter().any(is_ordered) {
        return None;
    }
    // rustc could put an operand into a register that an instruction insists on, unless it is a clobber.
    if !first.demands.insisted.is_subset(&first.scratch) {
        return None;
    }
    let (last, expected) = (first.moved(prover)?, first.template(prover, sketched, true)?);
    if !last.operands().all(|operand| last.demands.allow(operand.class, operand.register)) {
        return None;
    }
    for keep in [true, false] {
        let trial = last.trial(prover, keep);
        // A register that an instruction can't take may be an error rather than a move.
        let Ok([Some(allocation)]) = prover.run([&trial]) else { return None };
        // rustc could put an operand in a register that the code borrows.
        if allocation.is_self_contained() && allocation.borrowed.is_empty() {
            let inline = last.finish(prover, &trial, &allocation, true);
            return Some((
                inline.filter(|it| it.template.is_like(&expected, prover.isa))?,
                allocation.listing,
            ));
        }
    }
    None
}

/// The code with its operands in the registers that LLVM chose.
fn fixed(
    prover: Prover<'_>,
    mut assignment: Assignment,
) -> Result<(Inline, FunctionListing), Obstacle> {
    for _ in 0..=WIDENINGS {
        for keep in [true, false] {
            let trial = assignment.trial(prover, keep);
            let [Some(allocation)] = prover.run([&trial])? else {
                return Err(Obstacle::Unproven);
            };
            if allocation.is_self_contained() {
                let inline = assignment.finish(prover, &trial, &allocation, false);
                return Ok((inline.ok_or(Obstacle::Registers)?, allocation.listing));
            }
            if !keep {
                assignment.widen(prover.isa, &allocation.used);
            }
        }
    }
    Err(Obstacle::Unproven)
}

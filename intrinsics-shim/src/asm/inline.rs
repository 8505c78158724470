//! Finding operands and clobbers for a shim, and having LLVM prove them.
//!
//! Assembly text does not show everything that an instruction writes. So the code that is used
//! comes from a trial in which every register that the shim does not declare is a bystander. If
//! that needs no stack, LLVM itself has kept the promises that `asm!` will make.
//!
//! Text does not show either which registers an instruction insists on. So operands are left to
//! rustc's allocator only if the code is the same with the first registers and with the last.

use std::collections::BTreeSet;

use super::carrier::Carrier;
use super::compiler::{Compiler, Prover};
use super::listing::{Listing, mnemonic, operands, pieces};
use super::obstacle::Obstacle;
use super::template::Template;
use super::trial::{Allocation, Trial};
use crate::Part;
use crate::isa::{Assembler, Bank, Effect, InlineIsa, Register};

/// How often the clobbers are widened by the registers that LLVM had to save.
const WIDENINGS: usize = 3;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Inline {
    pub(crate) template: Template,
    pub(crate) inputs: Vec<Operand>,
    pub(crate) outputs: Vec<Operand>,
    /// For each input, whether the code leaves it as it is.
    pub(crate) kept: Vec<bool>,
    pub(crate) clobbers: BTreeSet<Register>,
    /// Whether rustc chooses the operands' registers. Theirs then only say which ones share.
    pub(crate) is_renamed: bool,
    /// Whether the output may have the register of any input, which is read before it is written.
    pub(crate) is_output_late: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Operand {
    pub(crate) carrier: Carrier,
    pub(crate) register: Register,
}

/// A register for each operand, and those that the code may use besides.
#[derive(Clone)]
struct Assignment {
    inputs: Vec<Operand>,
    outputs: Vec<Operand>,
    scratch: BTreeSet<Register>,
    /// Whether the code is one instruction, which LLVM has let overwrite an input.
    may_overlap: bool,
    /// As in a [`Trial`].
    is_one_block: bool,
}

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
    let Compiler { processor, .. } = prover.compiler;
    // Numbers have their registers built in.
    let is_text = prover.isa.assembler() != Assembler::Rigid
        || prover.compiler.aid_for_inline(&sketched.listing)?.numbers.is_empty();
    let renamed = is_text.then(|| renamed(prover, &assignment, &sketched)).flatten();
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

/// LLVM's own choice of registers. It leaves the inputs intact unless that costs an instruction.
fn sketch(prover: Prover<'_>, may_accumulate: bool) -> Result<(Assignment, Allocation), Obstacle> {
    let Compiler { plan, processor, .. } = prover.compiler;
    let isa = prover.isa;
    if plan.diverges() {
        return Err(Obstacle::Diverges);
    }
    // Each operand needs a register to itself.
    let mut apart = processor.registers.iter().filter(|it| it.bank == Bank::Vector).copied();
    let mut operand = |part: &Part| {
        let carrier =
            Carrier::of(part, processor, isa).ok_or(Obstacle::NoRegister(part.stand_in))?;
        match isa.halves_registers() && carrier.bank() == Bank::Vector {
            true => Ok((carrier, Some(apart.next().ok_or(Obstacle::Registers)?))),
            false => Ok((carrier, None)),
        }
    };
    let mut free =
        |parts: &[Part]| parts.iter().map(&mut operand).collect::<Result<Vec<_>, Obstacle>>();
    let (inputs, outputs) = (free(&plan.params)?, free(&plan.results)?);
    let (kept, bystanders) = (vec![false; inputs.len()], isa.reserved());
    let trial =
        Trial { inputs, outputs, kept, bystanders, scratch: Vec::new(), is_one_block: false };
    let keeping = Trial { kept: vec![true; trial.kept.len()], ..trial.clone() };
    let [Some(freest), intact] = prover.run([&trial, &keeping])? else {
        return Err(Obstacle::Unproven);
    };
    if freest.used.contains(&isa.stack_pointer()) {
        return Err(Obstacle::Stack);
    }
    // A function's caller expects to lose every register that such an instruction loads.
    let mut mnemonics = freest.listing.code.iter().map(|line| mnemonic(line));
    if let Some(name) = mnemonics.find(|it| isa.effect(it) == Some(Effect::LoadsRegisters)) {
        return Err(Obstacle::LoadsRegisters(name.to_owned()));
    }
    let length = freest.listing.instructions();
    let may_overlap =
        length == 1 && matches!(freest.outputs[..], [only] if freest.inputs.contains(&only));
    let chosen = intact.filter(|it| it.listing.instructions() <= length).unwrap_or(freest);
    let tied = if may_accumulate { accumulating(prover, &trial, &chosen)? } else { None };
    let (is_one_block, chosen) = (tied.is_some(), tied.unwrap_or(chosen));
    let placed = |wanted: &[(Carrier, _)], registers: &[Register]| -> Vec<_> {
        let pairs = wanted.iter().zip(registers);
        pairs.map(|(&(carrier, _), &register)| Operand { carrier, register }).collect()
    };
    let (inputs, outputs) =
        (placed(&trial.inputs, &chosen.inputs), placed(&trial.outputs, &chosen.outputs));
    let mut assignment =
        Assignment { inputs, outputs, scratch: BTreeSet::new(), may_overlap, is_one_block };
    assignment.scratch = assignment.spare(prover, &chosen.used);
    let is_usable = BTreeSet::from_iter(&chosen.inputs).len() == plan.params.len()
        && BTreeSet::from_iter(&chosen.outputs).len() == plan.results.len()
        && !assignment.operands().any(|it| isa.reserved().contains(&it.register));
    if is_usable { Ok((assignment, chosen)) } else { Err(Obstacle::Registers) }
}

/// If the code overwrites a factor, as short a form of it that overwrites the sum. A caller's loop
/// then need not copy its accumulator, and can use each factor again.
fn accumulating(
    prover: Prover<'_>,
    free: &Trial,
    chosen: &Allocation,
) -> Result<Option<Allocation>, Obstacle> {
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
        let trial = Trial {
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
            return Ok(Some(tied));
        }
    }
    Ok(None)
}

/// The code with its operands left to rustc's allocator.
fn renamed(
    prover: Prover<'_>,
    first: &Assignment,
    sketched: &Allocation,
) -> Option<(Inline, Listing)> {
    let is_ordered = |line: &String| prover.isa.orders_registers(mnemonic(line), operands(line));
    if sketched.listing.code.iter().any(is_ordered) {
        return None;
    }
    let (last, expected) = (first.moved(prover)?, first.template(prover, sketched, true)?);
    for keep in [true, false] {
        let trial = last.trial(prover, keep);
        // A register that an instruction can't take may be an error rather than a move.
        let Ok([Some(allocation)]) = prover.run([&trial]) else { return None };
        // rustc could put an operand in a register that the code borrows.
        if allocation.is_self_contained() && allocation.borrowed.is_empty() {
            let inline = last.finish(prover, &trial, &allocation, true);
            return Some((inline.filter(|it| it.template == expected)?, allocation.listing));
        }
    }
    None
}

/// The code with its operands in the registers that LLVM chose.
fn fixed(prover: Prover<'_>, mut assignment: Assignment) -> Result<(Inline, Listing), Obstacle> {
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
                assignment.scratch.extend(assignment.spare(prover, &allocation.used));
            }
        }
    }
    Err(Obstacle::Unproven)
}

impl Assignment {
    fn operands(&self) -> impl Iterator<Item = &Operand> {
        self.inputs.iter().chain(&self.outputs)
    }

    fn position(&self, register: Register) -> Option<usize> {
        self.operands().position(|operand| operand.register == register)
    }

    /// Those of `used` that could be clobbers.
    fn spare(&self, prover: Prover<'_>, used: &BTreeSet<Register>) -> BTreeSet<Register> {
        let isa = prover.isa;
        let is_fixed = |it: &Register| *it == isa.stack_pointer() || isa.reserved().contains(it);
        used.iter().copied().filter(|it| self.position(*it).is_none() && !is_fixed(it)).collect()
    }

    /// The same with each operand near the end of its class, and no two of them neighbours. `None`
    /// if there are too few, or if an input and an output share a register but not a type.
    fn moved(&self, prover: Prover<'_>) -> Option<Self> {
        let Compiler { processor, .. } = prover.compiler;
        let mut moved: Vec<Operand> = Vec::new();
        for (index, &Operand { carrier, register }) in self.operands().enumerate() {
            if let Some(&shared) =
                moved.get(self.position(register).filter(|first| *first < index).unwrap_or(index))
            {
                moved.push(Some(shared).filter(|it| it.carrier == carrier)?);
                continue;
            }
            let is_free = |it: &Register| {
                let is_near = |other: &Operand| {
                    other.register.bank == it.bank && other.register.number.abs_diff(it.number) < 2
                };
                it.bank == register.bank
                    && it.number <= carrier.class(prover.isa).last
                    && *it != register
                    && !self.scratch.contains(it)
                    && !prover.isa.reserved().contains(it)
                    && !moved.iter().any(is_near)
            };
            moved.push(Operand {
                carrier,
                register: processor.registers.iter().copied().rfind(is_free)?,
            });
        }
        let outputs = moved.split_off(self.inputs.len());
        Some(Self { inputs: moved, outputs, ..self.clone() })
    }

    /// `keep` asks for the inputs that share no output's register to be left intact.
    fn trial(&self, prover: Prover<'_>, keep: bool) -> Trial {
        let pinned = |operands: &[Operand]| {
            operands.iter().map(|it| (it.carrier, Some(it.register))).collect()
        };
        let is_output =
            |input: &Operand| self.outputs.iter().any(|it| it.register == input.register);
        let is_bystander =
            |it: &Register| self.position(*it).is_none() && !self.scratch.contains(it);
        Trial {
            inputs: pinned(&self.inputs),
            outputs: pinned(&self.outputs),
            kept: self.inputs.iter().map(|input| keep && !is_output(input)).collect(),
            bystanders: prover
                .compiler
                .processor
                .registers
                .iter()
                .copied()
                .filter(is_bystander)
                .collect(),
            scratch: self.scratch.iter().copied().collect(),
            is_one_block: self.is_one_block,
        }
    }

    /// Whether `asm!` can be told of all that a word names. Without modifiers, it knows only as much
    /// of an operand's register as the value takes.
    fn is_declared(&self, isa: &dyn InlineIsa, word: &str) -> bool {
        match isa.register(word) {
            Some((Register { bank: Bank::Other, .. }, _)) => !isa.other_registers().is_empty(),
            Some((register, Some(""))) => self
                .operands()
                .all(|it| it.register != register || isa.name(register, it.carrier.bits()) == word),
            _ => true,
        }
    }

    /// `None` also for what a naked function will refuse in its own words.
    fn template(
        &self,
        prover: Prover<'_>,
        allocation: &Allocation,
        rename: bool,
    ) -> Option<Template> {
        let isa = prover.isa;
        let mut words = allocation.listing.code.iter().flat_map(|line| pieces(operands(line)));
        if !words.all(|word| self.is_declared(isa, word)) {
            return None;
        }
        let renaming =
            |register| self.position(register).filter(|_| rename).map(|index| format!("r{index}"));
        Template::new(&allocation.listing, prover.compiler.processor, &renaming)
            .ok()?
            .filter(|it| it.callees.is_empty())
    }

    fn finish(
        &self,
        prover: Prover<'_>,
        trial: &Trial,
        allocation: &Allocation,
        is_renamed: bool,
    ) -> Option<Inline> {
        let mut clobbers = self.scratch.clone();
        clobbers.extend(allocation.used.iter().filter(|it| it.bank == Bank::Other));
        // The caller's vector registers may be wider than the shim's, which is all that is restored.
        let is_intact = |(input, &is_kept): (&Operand, &bool)| {
            let Operand { register, .. } = *input;
            is_kept
                && (register.bank == Bank::General || !allocation.may_restore(register, prover.isa))
        };
        Some(Inline {
            template: self.template(prover, allocation, is_renamed)?,
            inputs: self.inputs.clone(),
            outputs: self.outputs.clone(),
            kept: self.inputs.iter().zip(&trial.kept).map(is_intact).collect(),
            clobbers,
            is_renamed,
            is_output_late: self.may_overlap && allocation.listing.instructions() == 1,
        })
    }
}

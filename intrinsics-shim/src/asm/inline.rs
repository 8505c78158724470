//! Finding operands and clobbers for a shim, and having LLVM prove them.
//!
//! Assembly text does not show everything that an instruction writes. So the code that is used
//! comes from a trial in which every register that the shim does not declare is a bystander. If
//! that needs no stack, LLVM itself has kept the promises that `asm!` will make.
//!
//! Text does not show either which registers an instruction insists on. So operands are left to
//! rustc's allocator only if the code is the same with the first registers and with the last.

use std::collections::BTreeSet;

use super::listing::Listing;
use super::trial::{Outcome, Trial};
use super::{Compiler, Template};
use crate::isa::{Bank, Carrier, Register};
use crate::{Error, Part};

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
}

/// `None` if the shim has to be a function.
pub(super) fn attempt(compiler: Compiler<'_>) -> Result<Option<Inline>, Error> {
    let Some((mut first, outcome)) = sketch(compiler)? else { return Ok(None) };
    if let Some(inline) = renamed(compiler, &first, &outcome) {
        return Ok(Some(inline));
    }
    for _ in 0..=WIDENINGS {
        for keep in [true, false] {
            let trial = first.trial(compiler, keep);
            let [Some(outcome)] = compiler.run([&trial])? else { return Ok(None) };
            if outcome.is_self_contained {
                return Ok(first.finish(compiler, &trial, &outcome, false));
            }
            if !keep {
                first.scratch.extend(first.spare(compiler, &outcome.used));
            }
        }
    }
    Ok(None)
}

/// LLVM's own choice of registers. It leaves the inputs intact unless that costs an instruction.
fn sketch(compiler: Compiler<'_>) -> Result<Option<(Assignment, Outcome)>, Error> {
    let Compiler { plan, processor, .. } = compiler;
    let free = |parts: &[Part]| -> Option<Vec<_>> {
        parts.iter().map(|part| Some((Carrier::of(part.stand_in, processor)?, None))).collect()
    };
    let Some((inputs, outputs)) =
        free(&plan.params).zip(free(&plan.results)).filter(|_| !plan.diverges())
    else {
        return Ok(None);
    };
    let bystanders = processor.isa.reserved().to_vec();
    let kept = vec![false; inputs.len()];
    let trial = Trial { inputs, outputs, kept, bystanders, scratch: Vec::new() };
    let keeping = Trial { kept: vec![true; trial.kept.len()], ..trial.clone() };
    let [Some(freest), intact] = compiler.run([&trial, &keeping])? else { return Ok(None) };
    if freest.used.contains(&processor.isa.stack_pointer()) {
        return Ok(None);
    }
    let outcome =
        intact.filter(|it| it.listing.code.len() <= freest.listing.code.len()).unwrap_or(freest);
    let operands = |wanted: &[(Carrier, _)], registers: &[Register]| -> Vec<_> {
        wanted
            .iter()
            .zip(registers)
            .map(|(&(carrier, _), &register)| Operand { carrier, register })
            .collect()
    };
    let (inputs, outputs) =
        (operands(&trial.inputs, &outcome.inputs), operands(&trial.outputs, &outcome.outputs));
    let mut assignment = Assignment { inputs, outputs, scratch: BTreeSet::new() };
    assignment.scratch = assignment.spare(compiler, &outcome.used);
    let is_usable = assignment.inputs.len() == plan.params.len()
        && BTreeSet::from_iter(&outcome.outputs).len() == plan.results.len()
        && !assignment.operands().any(|it| processor.isa.reserved().contains(&it.register));
    Ok(is_usable.then_some((assignment, outcome)))
}

fn renamed(compiler: Compiler<'_>, first: &Assignment, sketched: &Outcome) -> Option<Inline> {
    let (last, expected) = (first.moved(compiler)?, first.template(compiler, sketched, true)?);
    for keep in [true, false] {
        let trial = last.trial(compiler, keep);
        // A register that an instruction can't take may be an error rather than a move.
        let Ok([Some(outcome)]) = compiler.run([&trial]) else { return None };
        if outcome.is_self_contained {
            return last
                .finish(compiler, &trial, &outcome, true)
                .filter(|it| it.template == expected);
        }
    }
    None
}

impl Assignment {
    fn operands(&self) -> impl Iterator<Item = &Operand> {
        self.inputs.iter().chain(&self.outputs)
    }

    fn position(&self, register: Register) -> Option<usize> {
        self.operands().position(|operand| operand.register == register)
    }

    /// Those of `used` that could be clobbers.
    fn spare(&self, compiler: Compiler<'_>, used: &BTreeSet<Register>) -> BTreeSet<Register> {
        let isa = compiler.processor.isa;
        let is_fixed = |it: &Register| *it == isa.stack_pointer() || isa.reserved().contains(it);
        used.iter().copied().filter(|it| self.position(*it).is_none() && !is_fixed(it)).collect()
    }

    /// The same with each operand near the end of its class, and no two of them neighbours. `None`
    /// if there are too few, or if an input and an output share a register but not a type.
    fn moved(&self, compiler: Compiler<'_>) -> Option<Self> {
        let Compiler { processor, .. } = compiler;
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
                    && it.number <= carrier.class(processor.isa).2
                    && *it != register
                    && !self.scratch.contains(it)
                    && !processor.isa.reserved().contains(it)
                    && !moved.iter().any(is_near)
            };
            moved
                .push(Operand { carrier, register: processor.registers().filter(is_free).last()? });
        }
        let outputs = moved.split_off(self.inputs.len());
        Some(Self { inputs: moved, outputs, scratch: self.scratch.clone() })
    }

    /// `keep` asks for the inputs that share no output's register to be left intact.
    fn trial(&self, compiler: Compiler<'_>, keep: bool) -> Trial {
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
            bystanders: compiler.processor.registers().filter(is_bystander).collect(),
            scratch: self.scratch.iter().copied().collect(),
        }
    }

    /// `None` also for what a naked function will refuse in its own words.
    fn template(
        &self,
        compiler: Compiler<'_>,
        outcome: &Outcome,
        rename: bool,
    ) -> Option<Template> {
        let renaming =
            |register| self.position(register).filter(|_| rename).map(|index| format!("r{index}"));
        let Listing { code, data } = &outcome.listing;
        Template::new(code, data, compiler.processor, &renaming)
            .ok()?
            .filter(|it| it.callees.is_empty())
    }

    fn finish(
        &self,
        compiler: Compiler<'_>,
        trial: &Trial,
        outcome: &Outcome,
        is_renamed: bool,
    ) -> Option<Inline> {
        let mut clobbers = self.scratch.clone();
        clobbers.extend(outcome.used.iter().filter(|it| it.bank == Bank::Other));
        Some(Inline {
            template: self.template(compiler, outcome, is_renamed)?,
            inputs: self.inputs.clone(),
            outputs: self.outputs.clone(),
            kept: trial.kept.clone(),
            clobbers,
            is_renamed,
        })
    }
}

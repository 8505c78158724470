//! A register for each operand of a shim, and the `asm!` that a trial of it proves.

use std::collections::BTreeSet;

use super::carrier::Carrier;
use super::compiler::Prover;
use super::constraints::RegisterTrial;
use super::demands::Demands;
use super::listing::{operands, pieces};
use super::template::Template;
use super::trial::Allocation;
use crate::generate::isa::{Bank, InlineIsa, Register, RegisterClass};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Inline {
    pub(crate) template: Template,
    pub(crate) inputs: Vec<AsmOperand>,
    pub(crate) outputs: Vec<AsmOperand>,
    /// For each input, whether the code leaves it as it is.
    pub(crate) kept: Vec<bool>,
    pub(crate) clobbers: BTreeSet<Register>,
    /// A clobber that is declared with a wide type, to show the caller's LLVM that upper halves are
    /// in use.
    pub(crate) wide_clobber: Option<AsmOperand>,
    /// Whether rustc chooses the operands' registers. Theirs then only say which ones share.
    pub(crate) is_renamed: bool,
    /// Whether the output may have the register of any input, which is read before it is written.
    pub(crate) is_output_late: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct AsmOperand {
    pub(crate) carrier: Carrier,
    /// What rustc may choose from.
    pub(crate) class: RegisterClass,
    pub(crate) register: Register,
}

#[derive(Clone)]
pub(super) struct Assignment {
    pub(super) inputs: Vec<AsmOperand>,
    pub(super) outputs: Vec<AsmOperand>,
    /// The registers that the code may use besides.
    pub(super) scratch: BTreeSet<Register>,
    pub(super) demands: Demands,
    /// Whether the code's last instruction can write its output over an input.
    pub(super) may_overlap: bool,
    /// As in a [`RegisterTrial`].
    pub(super) is_one_block: bool,
}

impl Assignment {
    pub(super) fn operands(&self) -> impl Iterator<Item = &AsmOperand> {
        self.inputs.iter().chain(&self.outputs)
    }

    fn position(&self, register: Register) -> Option<usize> {
        self.operands().position(|operand| operand.register == register)
    }

    /// Makes scratch of those registers that are no operands and can be clobbers.
    pub(super) fn widen(&mut self, isa: &dyn InlineIsa, used: &BTreeSet<Register>) {
        for &register in used {
            let is_fixed = register == isa.stack_pointer() || isa.reserved().contains(&register);
            if !is_fixed && self.position(register).is_none() {
                self.scratch.insert(register);
            }
        }
    }

    /// The same with each operand near the end of its class, and no two of them neighbours. `None`
    /// if there are too few, or if an input and an output share a register but not a type and a class.
    pub(super) fn moved(&self, prover: Prover<'_>) -> Option<Self> {
        let mut moved: Vec<AsmOperand> = Vec::new();
        for operand in self.operands() {
            let AsmOperand { carrier, class, register } = *operand;
            if let Some(&shared) = moved.get(self.position(register)?) {
                moved.push(Some(shared).filter(|it| (it.carrier, it.class) == (carrier, class))?);
                continue;
            }
            let is_free = |it: &Register| {
                let is_near = |other: &AsmOperand| {
                    other.register.bank == it.bank && other.register.number.abs_diff(it.number) < 2
                };
                it.bank == register.bank
                    && it.number <= class.last
                    && *it != register
                    && !self.scratch.contains(it)
                    && !prover.isa.reserved().contains(it)
                    && !moved.iter().any(is_near)
            };
            let register = prover.compiler.processor.registers.iter().copied().rfind(is_free)?;
            moved.push(AsmOperand { register, ..*operand });
        }
        let outputs = moved.split_off(self.inputs.len());
        Some(Self { inputs: moved, outputs, ..self.clone() })
    }

    /// `keep` asks for the inputs that share no output's register to be left intact.
    pub(super) fn trial(&self, prover: Prover<'_>, keep: bool) -> RegisterTrial {
        let pinned = |operands: &[AsmOperand]| {
            operands.iter().map(|it| (it.carrier, Some(it.register))).collect()
        };
        let is_output =
            |input: &AsmOperand| self.outputs.iter().any(|it| it.register == input.register);
        RegisterTrial {
            inputs: pinned(&self.inputs),
            outputs: pinned(&self.outputs),
            kept: self.inputs.iter().map(|input| keep && !is_output(input)).collect(),
            bystanders: self.bystanders(prover).collect(),
            scratch: self.scratch.iter().copied().collect(),
            is_one_block: self.is_one_block,
        }
    }

    pub(super) fn bystanders(&self, prover: Prover<'_>) -> impl Iterator<Item = Register> {
        let all = prover.compiler.processor.registers.iter().copied();
        all.filter(|it| self.position(*it).is_none() && !self.scratch.contains(it))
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

    /// Whether `asm!` could print a word with the operand's register replaced by any other of its class.
    fn is_printable(&self, isa: &dyn InlineIsa, word: &str) -> bool {
        let Some((register, Some(modifier))) = isa.register(word) else { return true };
        self.operands().all(|it| it.register != register || isa.prints(it.class, modifier))
    }

    /// `None` also for what a naked function will refuse in its own words.
    pub(super) fn template(
        &self,
        prover: Prover<'_>,
        allocation: &Allocation,
        rename: bool,
    ) -> Option<Template> {
        let isa = prover.isa;
        let is_usable =
            |word| self.is_declared(isa, word) && (!rename || self.is_printable(isa, word));
        if !words(allocation).all(is_usable) {
            return None;
        }
        let renaming =
            |register| self.position(register).filter(|_| rename).map(|index| format!("r{index}"));
        Template::new(&allocation.listing, prover.compiler.processor, &renaming)
            .ok()?
            .filter(|it| it.callees.is_empty())
    }

    pub(super) fn finish(
        &self,
        prover: Prover<'_>,
        trial: &RegisterTrial,
        allocation: &Allocation,
        is_renamed: bool,
    ) -> Option<Inline> {
        let mut clobbers = self.scratch.clone();
        clobbers.extend(allocation.used.iter().filter(|it| it.bank == Bank::Other));
        let wide_clobber = match self.hidden_upper_halves(prover.isa, allocation) {
            Some(carrier) => Some(self.wide_clobber(prover, carrier)?),
            None => None,
        };
        clobbers.retain(|clobber| wide_clobber.is_none_or(|wide| wide.register != *clobber));
        // The caller's vector registers may be wider than the shim's, which is all that is restored.
        let is_intact = |(input, &is_kept): (&AsmOperand, &bool)| {
            let AsmOperand { register, .. } = *input;
            is_kept
                && (register.bank == Bank::General || !allocation.may_restore(register, prover.isa))
        };
        Some(Inline {
            template: self.template(prover, allocation, is_renamed)?,
            inputs: self.inputs.clone(),
            outputs: self.outputs.clone(),
            kept: self.inputs.iter().zip(&trial.kept).map(is_intact).collect(),
            clobbers,
            wide_clobber,
            is_renamed,
            is_output_late: self.may_overlap && allocation.names_output_last(prover.isa),
        })
    }

    /// If the code uses upper halves that no operand shows, a type that would show them.
    ///
    /// LLVM clears the upper halves before a call or a return if it has seen them in use. In `asm!` it
    /// goes by the types of the operands, and takes a plain clobber for the low part of its register.
    fn hidden_upper_halves(&self, isa: &dyn InlineIsa, code: &Allocation) -> Option<Carrier> {
        let showing = Carrier::Vector(isa.bits_with_upper_half()?);
        if self.operands().any(|operand| operand.carrier == showing) {
            return None;
        }
        let is_hidden =
            |register: Register| match self.operands().find(|it| it.register == register) {
                Some(operand) => operand.carrier.bits() < showing.bits(),
                None => register.number <= showing.class(isa).last,
            };
        let wide = words(code).filter(|word| isa.names_upper_half(word));
        wide.filter_map(|word| isa.register(word)).any(|it| is_hidden(it.0)).then_some(showing)
    }

    /// A scratch register that can hold a carrier, or else a bystander. `None` if there is neither.
    fn wide_clobber(&self, prover: Prover<'_>, carrier: Carrier) -> Option<AsmOperand> {
        let class = carrier.class(prover.isa);
        let mut candidates = self.scratch.iter().copied().chain(self.bystanders(prover));
        let register = candidates.find(|it| it.bank == Bank::Vector && it.number <= class.last)?;
        Some(AsmOperand { carrier, class, register })
    }
}

/// The words among the operands of some code.
fn words(allocation: &Allocation) -> impl Iterator<Item = &str> {
    allocation.listing.code.iter().flat_map(|line| pieces(operands(line)))
}

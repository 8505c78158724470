//! Compiling a shim between two markers, to see what LLVM makes of a choice of registers.
//!
//! The first marker is an `asm` that defines the inputs, and the second one that uses the outputs.
//! A *bystander* is a register that the first defines and the second uses, with nothing in between.
//! LLVM must preserve it: on the stack, which shows, or in a scratch register, which names it.

use std::collections::{BTreeSet, VecDeque};
use std::fmt::Write;

use super::carrier::Carrier;
use super::compiler::{PlanCompiler, Prover};
use super::constraints::RegisterTrial;
use super::listing::{
    BEGIN, END, FunctionListing, is_instruction, mnemonic, registers, registers_in,
};
use super::machine_ir::MachineFunction;
use crate::generate::ir::BodyBuilder;
use crate::generate::isa::{Bank, HiddenEffect, InlineIsa, Register};
use crate::refusal::Reason;

/// The registers and the code that LLVM chose in a trial.
pub(super) struct Allocation {
    pub(super) inputs: Vec<Register>,
    pub(super) outputs: Vec<Register>,
    /// The code without the markers.
    pub(super) listing: FunctionListing,
    /// The registers that the function names.
    pub(super) used: BTreeSet<Register>,
    /// The bystanders that the code names, and so saves, uses and restores.
    pub(super) borrowed: BTreeSet<Register>,
    /// Whether the code touches the stack or calls.
    pub(super) uses_stack: bool,
    /// Whether all code is between the markers.
    pub(super) is_enclosed: bool,
}

impl Prover<'_> {
    /// Starting LLVM's passes takes longer than a trial does, so several can share a module.
    pub(super) fn run<const N: usize>(
        self,
        trials: [&RegisterTrial; N],
    ) -> Result<[Option<Allocation>; N], Reason> {
        let compile = |choices: &_| self.listings(&trials, choices);
        let PlanCompiler { batches, choices, .. } = self.compiler;
        let mut listings = batches.listings.next(&trials, choices, compile)?.into_iter();
        Ok(trials.map(|trial| Allocation::new(listings.next()?, trial, self.isa)))
    }

    /// The machine IR of a trial, from which its code is made.
    pub(super) fn machine_function(self, trial: &RegisterTrial) -> Result<MachineFunction, Reason> {
        let compile = |choices: &[Vec<i64>]| {
            let text = self.compiler.machine_ir(&self.functions(&[trial], choices))?;
            let mut functions = MachineFunction::all_in(&text);
            let function = |index| functions.remove(&*function_name(index)).unwrap_or_default();
            Ok((0..choices.len()).map(function).collect())
        };
        let PlanCompiler { batches, choices, .. } = self.compiler;
        batches.machine_functions.next(&[trial], choices, compile)
    }

    /// For each choice of immediates, the code of each trial.
    fn listings(
        self,
        trials: &[&RegisterTrial],
        choices: &[Vec<i64>],
    ) -> Result<VecDeque<Vec<FunctionListing>>, Reason> {
        let assembly = self.compiler.compile(&self.functions(trials, choices))?;
        let numbers = |choice: usize| choice * trials.len()..(choice + 1) * trials.len();
        let listing = |index| assembly.listing(&function_name(index));
        Ok((0..choices.len()).map(|choice| numbers(choice).map(listing).collect()).collect())
    }

    /// A function for each trial with the first choice, then for each with the second, and so on.
    fn functions(self, trials: &[&RegisterTrial], choices: &[Vec<i64>]) -> String {
        let (mut ir, mut declarations) = (String::new(), BTreeSet::new());
        let pairs = choices.iter().flat_map(|choice| trials.iter().map(move |it| (choice, it)));
        for (index, (immediates, trial)) in pairs.enumerate() {
            declarations.extend(self.write_function(&mut ir, index, trial, immediates));
        }
        ir.extend(declarations.iter().flat_map(|line| [line, "\n"]));
        ir
    }

    /// Gives the declarations that the function needs.
    fn write_function(
        self,
        ir: &mut String,
        index: usize,
        trial: &RegisterTrial,
        immediates: &[i64],
    ) -> BTreeSet<String> {
        let Self { compiler: PlanCompiler { plan, processor, .. }, isa } = self;
        let constraint = |&(carrier, register): &(Carrier, Option<Register>)| match register {
            Some(register) => ["{", &isa.name(register, carrier.bits()), "}"].concat(),
            None => carrier.class(isa).constraint.to_owned(),
        };
        let whole = |register: Register| ["{", &isa.watched(register).0, "}"].concat();
        // `in` promises that all of a register is intact, not only the part that holds the value.
        let held = |(&(carrier, _), &is_kept): (&(Carrier, _), &bool)| {
            if is_kept { carrier.whole(processor, isa) } else { carrier }
        };
        let held: Vec<_> = trial.inputs.iter().zip(&trial.kept).map(held).collect();
        let input = |(&held, &(carrier, register)): (&Carrier, &(Carrier, Option<Register>))| {
            (
                held.llvm().to_string(),
                constraint(&(if register.is_some() { held } else { carrier }, register)),
            )
        };
        let mut defined: Vec<_> = held.iter().zip(&trial.inputs).map(input).collect();
        for &register in &trial.bystanders {
            defined.push((isa.watched(register).1.to_owned(), whole(register)));
        }
        let (mut types, mut constraints, mut body) =
            (Vec::new(), String::new(), BodyBuilder::default());
        for (position, (ty, constraint)) in defined.iter().enumerate() {
            types.push(ty.as_str());
            constraints.extend(["=", constraint, ","]);
            _ = writeln!(body.text, "  %d{position} = extractvalue %all{index} %all, {position}");
        }
        for register in trial.scratch.iter().filter(|it| it.bank != Bank::Other) {
            constraints.extend(["~", &whole(*register), ","]);
        }

        let value = |position: usize| format!("{} %d{position}", types[position]);
        let mut stand_ins = Vec::new();
        for (position, (part, (carrier, _))) in plan.params.iter().zip(&trial.inputs).enumerate() {
            let low = carrier.low_part(&mut body, &value(position), held[position]);
            stand_ins.push(carrier.unload(&mut body, &low, part.stand_in));
        }
        let results = body.call(plan, &stand_ins, immediates);
        let (mut arguments, mut uses) = (Vec::new(), Vec::new());
        for ((part, output), result) in plan.results.iter().zip(&trial.outputs).zip(&results) {
            arguments.push(output.0.load(&mut body, result, part.stand_in));
            uses.push(constraint(output));
        }
        for (position, (_, constraint)) in defined.iter().enumerate() {
            if trial.kept.get(position) != Some(&false) {
                arguments.push(value(position));
                uses.push(constraint.clone());
            }
        }
        let (begin, end) =
            (marker(isa, BEGIN, trial.inputs.len()), marker(isa, END, trial.outputs.len()));
        // `noduplicate` keeps the second marker out of each branch that leads to it.
        // `naked` keeps LLVM from saving the bystanders that a caller would expect back.
        // `callbr` ends the block, which keeps the scheduler from moving code before the marker.
        let (call, label) =
            if trial.is_one_block { ("call", "") } else { ("callbr", " to label %code []\ncode:") };
        _ = writeln!(
            ir,
            "%all{index} = type {{ {} }}\ndefine void @{}() naked nounwind {} {{\n  \
             %all = {call} %all{index} asm sideeffect {begin}, \"{}\"(){label}\n{}  \
             call void asm sideeffect {end}, \"{}\"({}) noduplicate\n  unreachable\n}}",
            types.join(", "),
            function_name(index),
            plan.wrapper_attributes(),
            constraints.trim_end_matches(','),
            body.text,
            uses.join(","),
            arguments.join(", "),
        );
        body.declarations
    }
}

impl Allocation {
    /// `None` if the markers do not appear once each, in order.
    fn new(
        FunctionListing { code, data }: FunctionListing,
        trial: &RegisterTrial,
        isa: &dyn InlineIsa,
    ) -> Option<Self> {
        let position = |marker| {
            let mut found = code.iter().enumerate().filter(|(_, line)| line.starts_with(marker));
            found.next().filter(|_| found.next().is_none()).map(|(index, _)| index)
        };
        let (begin, end) = position(BEGIN).zip(position(END)).filter(|(begin, end)| begin < end)?;
        let [inputs, outputs] = [begin, end].map(|index| registers_in(&code[index], isa));
        let used = registers(&code, isa);
        let borrowed = trial.bystanders.iter().copied().filter(|it| used.contains(it)).collect();
        let uses_stack = used.contains(&isa.stack_pointer())
            || code.iter().any(|line| isa.effect(mnemonic(line)) == Some(HiddenEffect::Stack));
        let outside = || code[..begin].iter().chain(&code[end + 1..]);
        let is_enclosed = !outside().any(|line| is_instruction(line));
        // Code outside the markers counts towards the length of a sketch.
        let after = outside().filter(|line| is_instruction(line));
        let code = code[begin + 1..end].iter().chain(after).cloned().collect();
        let listing = FunctionListing { code, data };
        Some(Self { inputs, outputs, listing, used, borrowed, uses_stack, is_enclosed })
    }

    /// Whether the code keeps every promise that `asm!` makes of the bystanders and the stack.
    ///
    /// LLVM restores only as much of a vector or a mask as it was told of, and the caller's may be
    /// wider. So only a general register may be borrowed.
    pub(super) fn is_self_contained(&self) -> bool {
        self.is_enclosed
            && !self.uses_stack
            && self.borrowed.iter().all(|it| it.bank == Bank::General)
    }

    /// Whether the code is one instruction, or ends in the only one that names its output.
    pub(super) fn names_output_last(&self, isa: &dyn InlineIsa) -> bool {
        let (Some((last, earlier)), [output]) = (self.listing.code.split_last(), &self.outputs[..])
        else {
            return false;
        };
        self.listing.instructions() == 1
            || is_instruction(last) && !registers(earlier, isa).contains(output)
    }

    /// Whether the code may write to an input that LLVM has kept intact. If it does, it ends by moving
    /// the value back, so the register is some instruction's destination.
    pub(super) fn may_restore(&self, register: Register, isa: &dyn InlineIsa) -> bool {
        let writes =
            |line: &String| isa.may_write(mnemonic(line), &registers_in(line, isa), register);
        self.listing.code.iter().any(writes)
    }
}

fn function_name(index: usize) -> String {
    format!("trial{index}")
}

fn marker(isa: &dyn InlineIsa, name: &str, operands: usize) -> String {
    let operands: String = (0..operands).map(|index| format!(" ${index}")).collect();
    format!("\"{} {name}{operands}\"", isa.comment())
}

//! Compiling a shim between two markers, to see what LLVM makes of a choice of registers.
//!
//! The first marker is an `asm` that defines the inputs, and the second one that uses the outputs.
//! A *bystander* is a register that the first defines and the second uses, with nothing in between.
//! LLVM must preserve it, and with no register to spare it can only do so on the stack.

use std::collections::BTreeSet;

use super::Compiler;
use super::listing::{BEGIN, END, Listing, registers, registers_in};
use crate::Error;
use crate::ir::Body;
use crate::isa::{Bank, Carrier, Isa, Register};

/// What a trial asks of LLVM.
#[derive(Clone)]
pub(super) struct Trial {
    /// Each in the given register, or else in any.
    pub(super) inputs: Vec<(Carrier, Option<Register>)>,
    pub(super) outputs: Vec<(Carrier, Option<Register>)>,
    /// For each input, whether it must be unchanged at the end.
    pub(super) kept: Vec<bool>,
    pub(super) bystanders: Vec<Register>,
}

/// What LLVM made of a trial.
pub(super) struct Outcome {
    pub(super) inputs: Vec<Register>,
    pub(super) outputs: Vec<Register>,
    /// The code between the markers.
    pub(super) listing: Listing,
    /// The registers that the function names.
    pub(super) used: BTreeSet<Register>,
    /// Whether there is no code outside the markers, and none that touches the stack or calls.
    pub(super) is_self_contained: bool,
}

impl Compiler<'_> {
    /// `None` if the markers do not appear once each, in order.
    pub(super) fn run(self, trial: &Trial) -> Result<Option<Outcome>, Error> {
        let isa = self.processor.isa;
        let Listing { mut code, data } = self.assemble(&self.function(trial))?;
        let position = |marker| {
            let mut found = code.iter().enumerate().filter(|(_, line)| line.starts_with(marker));
            found.next().filter(|_| found.next().is_none()).map(|(index, _)| index)
        };
        let Some((begin, end)) =
            position(BEGIN).zip(position(END)).filter(|(begin, end)| begin < end)
        else {
            return Ok(None);
        };
        let [inputs, outputs] = [begin, end].map(|index| registers_in(&code[index], isa).collect());
        let is_bare =
            (code[..begin].iter().chain(&code[end + 1..])).all(|line| line.ends_with(':'));
        let used = registers(&code, isa);
        code.truncate(end);
        code.drain(..=begin);
        let is_self_contained = is_bare
            && !used.contains(&isa.stack_pointer())
            && !code.iter().any(|line| uses_stack(line));
        Ok(Some(Outcome {
            inputs,
            outputs,
            listing: Listing { code, data },
            used,
            is_self_contained,
        }))
    }

    fn function(self, trial: &Trial) -> String {
        let (plan, isa) = (self.plan, self.processor.isa);
        let operand = |&(carrier, register): &(Carrier, Option<Register>)| {
            let pinned = register.map(|it| format!("{{{}}}", isa.name(it, carrier.bits())));
            (carrier.llvm().to_string(), pinned.unwrap_or_else(|| carrier.class(isa).1.to_owned()))
        };
        let bystander = |register: &Register| match register.bank {
            Bank::General => operand(&(Carrier::Int(64), Some(*register))),
            Bank::Vector => {
                operand(&(Carrier::Vector(self.processor.vector_bits), Some(*register)))
            }
            _ => ("<16 x i1>".to_owned(), format!("{{{}}}", isa.name(*register, 16))),
        };
        let defined: Vec<_> = trial
            .inputs
            .iter()
            .map(operand)
            .chain(trial.bystanders.iter().map(bystander))
            .collect();
        let types = format!("{{ {} }}", joined(defined.iter().map(|(ty, _)| ty.clone())));
        let constraints = joined(defined.iter().map(|(_, constraint)| format!("={constraint}")));

        let mut body = Body::default();
        let text = marker(isa, BEGIN, trial.inputs.len());
        let all = body.assign(
            &types,
            format_args!("call {types} asm sideeffect {text}, \"{constraints}\"()"),
        );
        let extract = |(index, (ty, _)): (usize, &(String, String))| {
            body.assign(ty, format_args!("extractvalue {all}, {index}"))
        };
        let values: Vec<_> = defined.iter().enumerate().map(extract).collect();

        let inputs = plan.params.iter().zip(&trial.inputs).zip(&values);
        let stand_ins: Vec<_> = inputs
            .map(|((part, (it, _)), value)| it.unload(&mut body, value, part.stand_in))
            .collect();
        let results = body.call(plan, &stand_ins, self.immediates);
        let outputs = plan.results.iter().zip(&trial.outputs).zip(&results);
        let mut used: Vec<_> = outputs
            .map(|((part, it), value)| (it.0.load(&mut body, value, part.stand_in), operand(it).1))
            .collect();

        let is_live = trial.kept.iter().copied().chain(std::iter::repeat(true));
        let live = values.into_iter().zip(defined).zip(is_live).filter(|(_, is_live)| *is_live);
        used.extend(live.map(|((value, (_, constraint)), _)| (value, constraint)));
        let (arguments, constraints): (Vec<_>, Vec<_>) = used.into_iter().unzip();
        let text = marker(isa, END, trial.outputs.len());
        body.line(format_args!(
            "call void asm sideeffect {text}, \"{}\"({})",
            joined(constraints),
            joined(arguments)
        ));
        // `naked` keeps LLVM from saving the bystanders that a caller would expect back.
        let (declarations, body) = (Vec::from_iter(body.declarations).join("\n"), body.text);
        format!("define void @shim() naked nounwind {{\n{body}  unreachable\n}}\n{declarations}\n")
    }
}

fn marker(isa: Isa, name: &str, operands: usize) -> String {
    let operands: String = (0..operands).map(|index| format!(" ${index}")).collect();
    format!("\"{} {name}{operands}\"", if isa == Isa::X86 { "#" } else { "//" })
}

fn joined(items: impl IntoIterator<Item = String>) -> String {
    items.into_iter().collect::<Vec<_>>().join(",")
}

/// Whether an instruction uses the stack or leaves the function, though it names no stack pointer.
fn uses_stack(line: &str) -> bool {
    let mnemonic = line.split(' ').next().unwrap_or_default();
    let is_pop = mnemonic.starts_with("pop") && !mnemonic.starts_with("popcnt");
    is_pop
        || ["push", "call", "ret"].iter().any(|it| mnemonic.starts_with(it))
        || ["bl", "blr"].contains(&mnemonic)
}

//! Turns calls into steps. This is all that the analysis knows about particular functions.

use std::ops::Range;

use intrinsics_core::Scalar;
use intrinsics_ir::{
    CallBase, ComparePredicate, InlineAssembly, IrInstruction, IrType, IrValue, ModuleFunction,
    unescape,
};

use super::arithmetic::OperationKind;
use super::assembly::{self, AssemblyStatement};
use super::code::{Call, Operand, OutsideCall, Register, Step};
use super::feature_bits::Question;
use super::fleet::Family;
use super::lower::Lowering;
use super::lower_steps::{UNKNOWN, number};
use super::value::{Atom, Source};
use crate::ir::{emits_code, is_mangled};

/// A symbol with one of these in it runs the `main`, the tests or the thread that it is given.
const LAUNCHERS: [&str; 5] =
    ["lang_start_internal", "test_main", "6Thread3new", "pthread_create", "CreateThread"];

/// These functions of the system write facts about the processor to memory.
const REPORTERS: [&str; 3] = ["elf_aux_info", "sysctl", "sysctlbyname"];

/// `call_mut` is at this index in the vtable of a `dyn FnMut`.
const CALL_MUT: u32 = 4;

impl<'b, 'a> Lowering<'b, 'a> {
    pub(super) fn call(
        &mut self,
        instruction: &'b IrInstruction<'a>,
        call: &'b CallBase<'a>,
        to: Range<Register>,
    ) {
        if let IrValue::Assembly(assembly) = &call.callee {
            return self.assembly(instruction, call, assembly, to);
        }
        let name = call.callee_name();
        if let Some(name) = name.filter(|it| it.starts_with("llvm.")) {
            if emits_code(name)
                && self.intrinsic(&name["llvm.".len()..], call, to.clone()).is_none()
            {
                self.opaque(instruction, to);
            }
            return;
        }
        let arguments = self.arguments(call);
        let constants = self.registers.constants;
        let declared = name.and_then(|name| constants.program.as_declared(constants.module, name));
        if declared
            .is_some_and(|callee| self.known_function(callee, &arguments, to.clone()).is_some())
        {
            return;
        }
        let callee = self.fields_of(&IrType::Label, &call.callee)[0];
        self.push(Step::Call(Call { to, callee, arguments, outside: outside_call(call) }));
    }

    fn arguments(&mut self, call: &CallBase<'a>) -> Vec<Operand> {
        call.arguments.iter().flat_map(|argument| self.fields(&argument.operand)).collect()
    }

    /// Adds the steps of a function whose body doesn't matter. For any other it gives `None`.
    fn known_function(
        &mut self,
        callee: &ModuleFunction<'a>,
        arguments: &[Operand],
        to: Range<Register>,
    ) -> Option<()> {
        let constants = self.registers.constants;
        let attribute = |name| constants.layout().module.attribute(callee, name)?.value;
        let allocation = attribute("allockind").unwrap_or_default().trim_matches('"');
        let only_reads = matches!(attribute("memory"), Some("none" | "read" | "argmem: read"));
        match (callee.name, arguments) {
            _ if allocation.starts_with("free") => {}
            (_, &[memory, ..]) if allocation.starts_with("realloc") => self.copy(to, [memory]),
            _ if allocation.starts_with("alloc") && !to.is_empty() => {
                let pointer = self.allocate(to);
                if allocation.contains("zeroed") {
                    self.push(Step::Fill { pointer, byte: number(0_u8), length: UNKNOWN });
                }
            }
            ("getauxval", &[leaf])
                if constants.program.family == Family::Aarch64 && !to.is_empty() =>
            {
                self.ask(to.start, Question::Getauxval, "result", [leaf, UNKNOWN]);
            }
            (name, &[state, _, closure, vtable, _]) if name.contains("4Once4call") => {
                self.run_once(state, closure, vtable);
            }
            // Such as `memcmp`.
            _ if only_reads
                && !callee.is_definition()
                && callee.result.address_space().is_none() =>
            {
                self.copy(to, std::iter::repeat(Operand::Constant(Atom::Unknown(Source::Memory))));
            }
            _ => return None,
        }
        Some(())
    }

    /// `Once::call` of the standard library, which calls a closure and then marks its state as done.
    fn run_once(&mut self, state: Operand, closure: Operand, vtable: Operand) {
        let size = self.registers.constants.layout().pointer_size;
        let (slot, function) = (self.registers.fresh(1).start, self.registers.fresh(1).start);
        let (index, scale) = (number(CALL_MUT), size.into());
        self.push(Step::Offset {
            to: slot,
            base: vtable,
            index,
            index_bits: 64,
            scale,
            goes_up: true,
        });
        self.push(Step::Load {
            to: function,
            pointer: Operand::Register(slot),
            size,
            may_be_undefined: false,
        });
        self.push(Step::Call(Call {
            to: 0..0,
            callee: Operand::Register(function),
            arguments: vec![closure, UNKNOWN],
            outside: OutsideCall::Gives(Atom::INPUT),
        }));
        self.push(Step::Store { pointer: state, value: UNKNOWN, size: 1 });
    }

    /// Adds the steps of an intrinsic that is followed. For any other it gives `None`.
    fn intrinsic(&mut self, name: &str, call: &CallBase<'a>, to: Range<Register>) -> Option<()> {
        let (family, rest) = name.split_once('.').unwrap_or((name, ""));
        let extreme = match family {
            "umin" => Some(ComparePredicate::Ult),
            "umax" => Some(ComparePredicate::Ugt),
            "smin" => Some(ComparePredicate::Slt),
            "smax" => Some(ComparePredicate::Sgt),
            _ => None,
        };
        if let (Some(predicate), [left, right]) = (extreme, &call.arguments[..]) {
            return self.compute(
                to.start,
                OperationKind::Extreme(predicate),
                &left.operand,
                &right.operand,
            );
        }
        // Rust has no target feature for some instructions, such as `rdtscp`.
        let statement = AssemblyStatement::bare(rest).filter(|_| family == "x86");
        self.instructions(statement.as_slice());
        match (family, &self.arguments(call)[..]) {
            ("memcpy" | "memmove", &[to, from, length, ..]) => {
                self.push(Step::CopyMemory { to, from, length })
            }
            ("memset", &[pointer, byte, length, ..]) => {
                self.push(Step::Fill { pointer, byte, length })
            }
            ("expect" | "threadlocal", &[same, ..]) => self.copy(to, [same]),
            ("prefetch", _) => {}
            ("x86", &[leaf]) if rest == "xgetbv" => {
                self.ask(to.start, Question::Xgetbv, "eax", [leaf, UNKNOWN])
            }
            _ => return None,
        }
        Some(())
    }

    fn ask(
        &mut self,
        to: Register,
        question: Question,
        register: &'static str,
        [leaf, subleaf]: [Operand; 2],
    ) {
        self.push(Step::Ask { to, question, register, leaf, subleaf });
    }

    fn instructions(&mut self, statements: &[AssemblyStatement]) {
        let family = self.registers.constants.program.family;
        let mut needs = Vec::new();
        for need in statements.iter().filter_map(|statement| statement.need(family)) {
            if !needs.contains(&need) {
                needs.push(need);
            }
        }
        needs.into_iter().for_each(|need| self.push(Step::Instruction(need)));
    }

    fn assembly(
        &mut self,
        instruction: &'b IrInstruction<'a>,
        call: &CallBase<'a>,
        assembly: &InlineAssembly<'a>,
        to: Range<Register>,
    ) {
        let family = self.registers.constants.program.family;
        let statements = assembly::statements(&unescape(assembly.template), family);
        self.instructions(&statements);
        if let Some(question) = assembly::question(&statements) {
            return self.question_in_assembly(question, call, assembly.constraints, to);
        }
        // This is `black_box`, which changes nothing when the program runs.
        if statements.is_empty() && to.is_empty() {
            return;
        }
        self.opaque(instruction, to.clone());
        if statements.iter().any(AssemblyStatement::may_ask) {
            self.copy(to, std::iter::repeat(Operand::Constant(Atom::Unknown(Source::Processor))));
        }
    }

    fn question_in_assembly(
        &mut self,
        question: Question,
        call: &CallBase<'a>,
        constraints: &str,
        to: Range<Register>,
    ) {
        let constraints = constraints.split(',').filter(|it| !it.starts_with('~'));
        let (outputs, inputs): (Vec<_>, Vec<_>) = constraints.partition(|it| it.starts_with('='));
        // An input may be tied to an output by that one's number. LLVM keeps `rbx` for itself, so its
        // value comes in whichever register is left.
        let register_of = |constraint: &str| {
            let tied = constraint.parse().ok().and_then(|index: usize| outputs.get(index));
            let names = [("ax}", "eax"), ("cx}", "ecx"), ("dx}", "edx")];
            let named = names.iter().find(|(end, _)| tied.unwrap_or(&constraint).ends_with(end));
            named.map_or("ebx", |(_, register)| register)
        };
        let arguments = self.arguments(call);
        let argument = |register| {
            let given = inputs.iter().zip(&arguments).find(|(it, _)| register_of(it) == register);
            given.map_or(UNKNOWN, |(_, operand)| *operand)
        };
        let asked = match question {
            Question::Cpuid => [argument("eax"), argument("ecx")],
            _ => [argument("ecx"), UNKNOWN],
        };
        for (to, output) in to.zip(&outputs) {
            self.ask(to, question, register_of(output), asked);
        }
    }
}

fn outside_call(call: &CallBase<'_>) -> OutsideCall {
    let name = call.callee_name();
    let is_byte =
        matches!(call.result_type(), IrType::Value(it) if matches!(it.element, Scalar::Int(..=8)));
    let source = match name {
        Some(name) if LAUNCHERS.iter().any(|part| name.contains(part)) => {
            return OutsideCall::Launches;
        }
        Some(name) if REPORTERS.contains(&name) || is_of_other_crate(name) => {
            return OutsideCall::Reports;
        }
        // A function of C may test the processor.
        Some(name) if !is_mangled(name) && call.result_type().address_space().is_none() => {
            Source::Processor
        }
        _ if is_byte => Source::Byte,
        _ => Source::Memory,
    };
    OutsideCall::Gives(Atom::Unknown(source))
}

/// Whether a symbol is of Rust, and not of the standard library. Under LTO, a library's own module may
/// call a function of a dependency that is in no module.
fn is_of_other_crate(name: &str) -> bool {
    is_mangled(name)
        && !["std", "core", "alloc", "test", "__rustc"].iter().any(|it| name.contains(it))
}

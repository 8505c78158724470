//! 64-bit RISC-V.

use intrinsics_core::live::Machine;
use intrinsics_core::{EnabledFeatures, Target};

use super::condition::{CfgTerm, has_feature};
use super::interface::{Assembler, Isa, ObjectFormat};
use super::interface::{HiddenEffect, InlineIsa};
use super::register::{Bank, ClassMembers, Physical, Register, RegisterClass};

const GENERAL: [&str; 32] = [
    "zero", "ra", "sp", "gp", "tp", "t0", "t1", "t2", "s0", "s1", "a0", "a1", "a2", "a3", "a4",
    "a5", "a6", "a7", "s2", "s3", "s4", "s5", "s6", "s7", "s8", "s9", "s10", "s11", "t3", "t4",
    "t5", "t6",
];

const FLOAT: [&str; 32] = [
    "ft0", "ft1", "ft2", "ft3", "ft4", "ft5", "ft6", "ft7", "fs0", "fs1", "fa0", "fa1", "fa2",
    "fa3", "fa4", "fa5", "fa6", "fa7", "fs2", "fs3", "fs4", "fs5", "fs6", "fs7", "fs8", "fs9",
    "fs10", "fs11", "ft8", "ft9", "ft10", "ft11",
];

/// The general registers that LLVM never allocates.
const FIXED: [&str; 4] = ["zero", "sp", "gp", "tp"];

/// The physical registers of machine IR that are flags, modes or constants.
const STATE: [&str; 8] = ["fflags", "frm", "vl", "vlenb", "vtype", "vxrm", "vxsat", "x0"];

#[derive(Debug)]
pub(super) struct RiscV64;

impl Isa for RiscV64 {
    fn arch(&self) -> &'static str {
        "riscv64"
    }

    fn inline(&self) -> Option<&dyn InlineIsa> {
        Some(self)
    }

    /// `d` decides how floats are passed, and which registers a function keeps.
    fn conditions(&self, target: &Target) -> Vec<CfgTerm> {
        [CfgTerm::features(target), vec![CfgTerm::as_on(target, "target_feature", "d")]].concat()
    }

    fn vector_bits(&self, target: &Target, _: &EnabledFeatures) -> u64 {
        if has_feature(target, "d") { 64 } else { 0 }
    }

    fn float_abi_features(&self) -> &'static [&'static str] {
        &["d", "f"]
    }

    /// `call` takes no numbered label, and that is what a function in the shim's own code gets.
    fn adapt(&self, code: &mut Vec<String>, _: &mut [String]) {
        let labels = code.iter().filter_map(|line| line.strip_suffix(':'));
        let calls = Vec::from_iter(labels.map(|label| format!("call {label}")));
        for line in code.iter_mut().filter(|line| calls.contains(line)) {
            *line = line.replacen("call", "jal", 1);
        }
    }

    fn jump_target<'a>(&self, mnemonic: &str, operands: &'a str) -> Option<&'a str> {
        ["call", "tail", "jal"].contains(&mnemonic).then_some(operands)
    }

    fn calls_as_on_linux(&self, _: &str, _: ObjectFormat) -> bool {
        true
    }

    fn assembler(&self) -> Assembler {
        Assembler::Scoped
    }

    fn bare_machine(&self, machine: &Machine, _: u64) -> Machine {
        let triple = machine.triple.clone();
        Machine { triple, cpu: "generic-rv64".to_owned(), features: String::new() }
    }

    fn feature_directives(&self, feature: &str) -> Option<[Vec<String>; 2]> {
        let on = vec![".option push".to_owned(), format!(".option arch, +{feature}")];
        Some([on, vec![".option pop".to_owned()]])
    }
}

impl InlineIsa for RiscV64 {
    fn word_bits(&self) -> u64 {
        64
    }

    fn registers(&self, vector_bits: u64) -> Vec<Register> {
        let generals = Bank::General.first(32).filter(|it| !FIXED.contains(&&*self.name(*it, 64)));
        generals.chain(Bank::Vector.first(if vector_bits == 0 { 0 } else { 32 })).collect()
    }

    /// Stable `asm!` has no operands for the vector extension, so its registers are `Other`.
    fn register(&self, word: &str) -> Option<(Register, Option<&'static str>)> {
        let among = |names: [&'static str; 32], bank: Bank| {
            bank.first(32).zip(names).find(|it| it.1 == word)
        };
        if word.strip_prefix('v').is_some_and(|digits| digits.parse::<u8>().is_ok()) {
            return Some((Register::OTHER, None));
        }
        let (register, _) = among(GENERAL, Bank::General).or(among(FLOAT, Bank::Vector))?;
        (register == self.stack_pointer() || !FIXED.contains(&word)).then_some((register, Some("")))
    }

    /// Machine IR numbers them, as in `x10` and `f10_d`.
    fn physical(&self, name: &str) -> Option<Physical> {
        if STATE.contains(&name) {
            return Some(Physical::State);
        }
        let (bank, digits) = name.split('_').next()?.split_at_checked(1)?;
        let names = if bank == "x" { GENERAL } else { Some(FLOAT).filter(|_| bank == "f")? };
        Some(Physical::Register(self.register(names.get(digits.parse::<usize>().ok()?)?)?.0))
    }

    /// No operand is in `x0` or `x2`.
    fn members(&self, class: &str) -> Option<ClassMembers> {
        Some(match class {
            "gpr" | "gprnox0" | "gprnox0x2" | "gprnox2" | "gprx0" => ClassMembers::Any,
            "fpr16" | "fpr32" | "fpr64" => ClassMembers::Any,
            some if some.starts_with("gpr") => ClassMembers::Few(Bank::General),
            _ => return None,
        })
    }

    fn name(&self, Register { bank, number }: Register, _: u64) -> String {
        (if bank == Bank::General { GENERAL } else { FLOAT })[usize::from(number)].to_owned()
    }

    fn watched(&self, register: Register) -> (String, &'static str) {
        (self.name(register, 64), if register.bank == Bank::General { "i64" } else { "double" })
    }

    fn stack_pointer(&self) -> Register {
        Register::general(2)
    }

    fn reserved(&self) -> Vec<Register> {
        [8, 9].map(Register::general).into()
    }

    fn class(&self, bank: Bank, _: u64) -> RegisterClass {
        match bank {
            Bank::General => RegisterClass { name: "reg", constraint: "r", last: 31 },
            _ => RegisterClass { name: "freg", constraint: "f", last: 31 },
        }
    }

    fn immediate_sign(&self) -> &'static str {
        ", "
    }

    fn effect(&self, mnemonic: &str) -> Option<HiddenEffect> {
        match mnemonic {
            "call" | "tail" | "jal" | "jalr" | "ret" => Some(HiddenEffect::Stack),
            "ebreak" | "ecall" | "unimp" => Some(HiddenEffect::Trap),
            _ => None,
        }
    }

    fn may_write(&self, _: &str, named: &[Register], register: Register) -> bool {
        named.first() == Some(&register)
    }
}

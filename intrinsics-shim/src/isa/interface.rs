//! What the generator asks of an architecture.

use std::collections::BTreeSet;
use std::fmt::Debug;

use super::register::{Bank, Class, Register};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum ObjectFormat {
    Elf,
    MachO,
    Coff,
}

/// What an instruction does that neither its operands nor LLVM's registers show.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Effect {
    /// It uses the stack, or leaves the function.
    Stack,
    /// It raises an exception for some operands.
    Trap,
    /// It loads registers that LLVM does not list as written.
    LoadsRegisters,
}

/// An architecture's registers and assembly syntax. The syntax is that of LLVM's output for Linux.
pub(crate) trait Isa: Debug + Sync {
    /// The value of `target_arch`.
    fn arch(&self) -> &'static str;

    /// The feature without which there are no floating-point registers.
    fn float_feature(&self) -> &'static str;

    /// The width of the widest vector register under these features of LLVM's.
    fn vector_bits(&self, features: &BTreeSet<&str>) -> u64;

    /// The feature without which `asm!` refuses vector registers of this width, if there is one.
    fn register_feature(&self, vector_bits: u64) -> Option<&'static str>;

    /// `features` with the settings that every shim is compiled with.
    fn machine_features(&self, features: &str, vector_bits: u64) -> String;

    /// Every register that LLVM can allocate, outside [`Bank::Other`].
    fn registers(&self, vector_bits: u64) -> Vec<Register>;

    /// The register that a word of assembly names, and the modifier of `asm!` that prints an
    /// operand so. There is none for a form that not every register has.
    fn register(&self, word: &str) -> Option<(Register, Option<char>)>;

    /// The name of a register in `asm!` and in LLVM's constraints, for a value of this width.
    fn name(&self, register: Register, bits: u64) -> String;

    /// The name in LLVM's constraints of a register's lowest 32 bits, or of all of a general one.
    fn low_name(&self, register: Register) -> String {
        self.name(register, 32)
    }

    /// The names in `asm!` of all of [`Bank::Other`].
    fn other_registers(&self) -> Vec<String>;

    /// What must follow code that has used [`Bank::Other`].
    fn after_other_registers(&self) -> Option<&'static str> {
        None
    }

    fn stack_pointer(&self) -> Register;

    /// The registers that `asm!` can neither take as operands nor clobber, but that LLVM would use.
    fn reserved(&self) -> [Register; 2];

    /// The class for a value of this width in this bank.
    fn class(&self, bank: Bank, bits: u64) -> Class;

    /// The type of `core::arch` in which `asm!` takes a vector of this width.
    fn vector_type(&self, bits: u64) -> String;

    /// A modifier of `asm!` that suits every operand of a bank.
    fn any_modifier(&self, bank: Bank) -> char;

    /// What starts a comment.
    fn comment(&self) -> &'static str;

    /// What stands before an immediate.
    fn immediate_sign(&self) -> char;

    /// The option of `asm!` that selects LLVM's syntax, if it is not the default.
    fn syntax_option(&self) -> Option<&'static str> {
        None
    }

    /// Linux's calling convention, as Rust names it on every system.
    fn linux_abi(&self) -> &'static str;

    /// The instruction that returns.
    fn ret(&self) -> &'static str;

    fn effect(&self, mnemonic: &str) -> Option<Effect>;

    /// Whether the operand of this instruction, if it is no register, is a label or a function.
    fn is_jump(&self, mnemonic: &str) -> bool;

    /// Of the registers that an instruction names, the one where a result would go.
    fn destination(&self, mnemonic: &str, named: &[Register]) -> Option<Register>;

    /// Appends a reference to a label to the start of an instruction.
    fn push_label(&self, text: &mut String, label: &str, _: ObjectFormat) {
        text.push_str(label);
    }

    /// What follows the name of a function in a call of it.
    fn call_suffix(&self, _: ObjectFormat) -> &'static str {
        ""
    }

    /// Whether a function of the runtime is called in this format as it is on Linux.
    fn calls_as_on_linux(&self, function: &str, format: ObjectFormat) -> bool;

    /// Whether the assembler refuses the instructions of features that are off.
    fn assembler_needs_features(&self) -> bool;

    /// The directives that turn one of LLVM's features on and off for the assembler.
    fn feature_directives(&self, _feature: &str) -> Option<[String; 2]> {
        None
    }
}

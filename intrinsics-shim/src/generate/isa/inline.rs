//! What the generator asks of an architecture that has inline shims.

use super::interface::Isa;
use super::register::{Bank, Class, Members, Physical, Register};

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

/// An architecture's registers, as LLVM and `asm!` see them.
pub(crate) trait InlineIsa: Isa {
    /// The width of a general register, and of a pointer.
    fn word_bits(&self) -> u64;

    /// Every register that LLVM can allocate, outside [`Bank::Other`].
    fn registers(&self, vector_bits: u64) -> Vec<Register>;

    /// The register that a word of assembly names, and the modifier of `asm!` that prints an
    /// operand so. There is none for a form that not every register has. It is empty where `asm!`
    /// has no modifiers, and prints the [name](InlineIsa::name) for the operand's width.
    fn register(&self, word: &str) -> Option<(Register, Option<&'static str>)>;

    /// What a physical register of machine IR is. `None` if `asm!` can't account for it.
    fn physical(&self, name: &str) -> Option<Physical>;

    /// The registers of one of LLVM's classes, or of those that have a subregister of this name.
    /// `None` if `asm!` can't account for them.
    fn members(&self, class: &str) -> Option<Members>;

    /// The registers for which LLVM changes to instructions that take no others, once it has
    /// allocated them.
    fn short_forms(&self) -> Option<Members> {
        None
    }

    /// The class of `asm!` that has just these registers, if that is not a whole bank.
    fn narrow_class(&self, _: Members) -> Option<Class> {
        None
    }

    /// The least width of a vector that leaves its register's upper half in use, if that slows
    /// later code down.
    fn bits_with_upper_half(&self) -> Option<u64> {
        None
    }

    /// Whether a word of assembly names a register with that upper half.
    fn names_upper_half(&self, _word: &str) -> bool {
        false
    }

    /// The name of a register in `asm!` and in LLVM's constraints, for a value of this width.
    fn name(&self, register: Register, bits: u64) -> String;

    /// The name in LLVM's constraints of as much of a register as shows whether it is written, and
    /// a type that fills that.
    fn watched(&self, register: Register) -> (String, &'static str);

    /// Whether a `float` takes half of a register, and LLVM may put another in the other half.
    fn halves_registers(&self) -> bool {
        false
    }

    /// The names in `asm!` of all of [`Bank::Other`]. Without any, code that uses one is naked.
    fn other_registers(&self) -> Vec<String> {
        Vec::new()
    }

    /// What must follow code that has used [`Bank::Other`].
    fn after_other_registers(&self) -> Option<&'static str> {
        None
    }

    fn stack_pointer(&self) -> Register;

    /// The registers that `asm!` can neither take as operands nor clobber, but that LLVM would use.
    fn reserved(&self) -> Vec<Register>;

    /// The class for a value of this width in this bank.
    fn class(&self, bank: Bank, bits: u64) -> Class;

    /// Whether an instruction's registers must be in some order, which two trials may not show.
    fn orders_registers(&self, _mnemonic: &str, _operands: &str) -> bool {
        false
    }

    /// The type of `core::arch` in which `asm!` takes a vector of this width, if it takes any.
    fn vector_type(&self, _bits: u64) -> Option<String> {
        None
    }

    /// A modifier of `asm!` that suits every operand of a bank and a width.
    fn any_modifier(&self, _: Bank, _bits: u64) -> &'static str {
        ""
    }

    /// Whether `asm!` prints every register of a class rightly with a modifier.
    fn prints(&self, _: Class, _modifier: &str) -> bool {
        true
    }

    /// What stands before an immediate.
    fn immediate_sign(&self) -> &'static str;

    /// What stands before the number of a register that an immediate chooses, if any does.
    fn numbered_register(&self) -> Option<&'static str> {
        None
    }

    /// Whether an instruction multiplies and adds, in a form that overwrites a factor and not the sum.
    fn overwrites_factor(&self, _mnemonic: &str) -> bool {
        false
    }

    fn is_return(&self, mnemonic: &str) -> bool {
        mnemonic.starts_with("ret")
    }

    fn effect(&self, mnemonic: &str) -> Option<Effect>;

    /// Whether an instruction that names these registers may write its result to this one.
    fn may_write(&self, mnemonic: &str, named: &[Register], register: Register) -> bool;
}

//! What the generator asks of every architecture. That is enough for naked functions.

use std::collections::BTreeSet;
use std::fmt::Debug;

use intrinsics_core::live::Machine;
use intrinsics_core::{EnabledFeatures, Signature, Target};
use intrinsics_ir::LlvmMessage;

use super::condition::CfgTerm;
use super::register::{Bank, ClassMembers, Physical, Register, RegisterClass};
use crate::generate::ShimBuild;

/// The label by which a naked function's code refers to its own symbol.
pub(crate) const OWN_SYMBOL: &str = ".Lown_symbol";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum ObjectFormat {
    Elf,
    MachO,
    Coff,
}

impl ObjectFormat {
    /// LLVM's data layout says how the format spells symbols.
    pub(crate) fn of(target: &Target) -> Self {
        match target.data_layout().split('-').find_map(|entry| entry.strip_prefix("m:")) {
            Some("o") => Self::MachO,
            Some("w" | "x") => Self::Coff,
            _ => Self::Elf,
        }
    }

    /// The symbol of a C function, on a target whose shims can call one.
    pub(crate) fn symbol(self, function: &str) -> String {
        if self == Self::MachO { format!("_{function}") } else { function.to_owned() }
    }
}

/// How an assembler is brought to take the instructions of a feature that is off.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Assembler {
    /// It takes them anyway.
    Lenient,
    /// It takes them anyway, but for those that [`Isa::is_fragile`] names. They are given as numbers.
    Fragile,
    /// By directives that end by restoring the earlier state.
    Scoped,
    /// By directives that turn a feature on and off. A naked function is given as numbers.
    Toggled,
    /// As numbers.
    Rigid,
}

/// An architecture's conventions and assembly syntax. The syntax is that of LLVM's output for ELF.
pub(crate) trait Isa: Debug + Sync {
    /// The value of `target_arch`.
    fn arch(&self) -> &'static str;

    /// `None` if every shim is a naked function.
    fn inline(&self) -> Option<&dyn InlineIsa> {
        None
    }

    /// The triple that a shim is compiled for. It has the target's data layout, and always ELF, so that
    /// there is one dialect to read.
    fn triple(&self, target: &Target) -> String {
        match ObjectFormat::of(target) {
            ObjectFormat::Elf => target.llvm_triple().to_owned(),
            _ => format!("{}-unknown-none-elf", self.arch()),
        }
    }

    /// The processor and the features that a shim is compiled for.
    fn machine(&self, build: &ShimBuild, _vector_bits: u64) -> Machine {
        build.machine()
    }

    /// One of these features of LLVM's that none of the target's processors can have.
    fn impossible_feature(&self, _: &Target, _features: &BTreeSet<&str>) -> Option<&'static str> {
        None
    }

    /// The stable feature without which there are no floating-point registers, if there is one.
    fn float_feature(&self) -> Option<&'static str> {
        None
    }

    /// The features that decide in which registers floats are passed.
    fn float_abi_features(&self) -> &'static [&'static str];

    /// Whether LLVM passes floats in their own registers as soon as a feature gives it some.
    fn features_choose_float_abi(&self) -> bool {
        true
    }

    /// Whether some processors of a target have instructions that others lack.
    fn has_extensions(&self, _: &Target) -> bool {
        true
    }

    /// What else must hold on a target for code that was made for this one.
    fn conditions(&self, target: &Target) -> Vec<CfgTerm> {
        CfgTerm::features_and_abi(target)
    }

    /// The widest value that stable `asm!` takes in a floating-point or vector register, under these
    /// features. It is 0 on a target without such registers.
    fn vector_bits(&self, _: &Target, _: &EnabledFeatures) -> u64 {
        64
    }

    /// The feature without which `asm!` refuses vector registers of this width, if there is one.
    fn register_feature(&self, _vector_bits: u64) -> Option<&'static str> {
        None
    }

    /// Whether the back end may take an argument of such an intrinsic for a constant without looking.
    /// If not, no compilation need be spent on finding out.
    fn may_assume_constants(&self, _: &Signature) -> bool {
        true
    }

    /// What starts a comment.
    fn comment(&self) -> &'static str {
        "#"
    }

    /// Whether a directive inside a function only guides an unwinder or aligns a loop.
    fn is_dispensable(&self, directive: &str) -> bool {
        [".cfi_", ".p2align"].iter().any(|it| directive.starts_with(it))
    }

    /// The option of `asm!` that selects LLVM's syntax, if it is not the default.
    fn syntax_option(&self) -> Option<&'static str> {
        None
    }

    /// Linux's calling convention, as Rust names it on every system.
    fn linux_abi(&self) -> &'static str {
        "C"
    }

    /// What a naked function has in IR, beyond the attributes that all have.
    fn attributes(&self) -> &'static str {
        ""
    }

    /// Rewrites what LLVM's code for a whole function can't say in `naked_asm!`.
    fn adapt(&self, _code: &mut Vec<String>, _data: &mut [String]) {}

    /// The operand of a direct call or jump, which is a label or a function.
    fn jump_target<'a>(&self, mnemonic: &str, operands: &'a str) -> Option<&'a str>;

    /// What follows the name of a function in a call of it.
    fn call_suffix(&self, _: ObjectFormat) -> &'static str {
        ""
    }

    /// The relocation specifiers with `@` by which code reaches its own constants.
    fn local_specifiers(&self) -> &'static [&'static str] {
        &[]
    }

    /// Appends a reference to a label to the start of an instruction.
    fn push_label(&self, text: &mut String, label: &str, _: ObjectFormat) {
        text.push_str(label);
    }

    /// Whether a function of the runtime is called in this format as it is on Linux, and in the same
    /// way by every Rust.
    fn calls_as_on_linux(&self, function: &str, _: ObjectFormat) -> bool {
        !converts_narrow_floats(function)
    }

    /// LLVM's name for the calling convention of a format's systems, if that is not Linux's and a
    /// function with Linux's can call it.
    fn system_convention(&self, _: ObjectFormat) -> Option<&'static str> {
        None
    }

    /// The name and the code of each function that LLVM calls and Rust's runtime lacks.
    fn support_routines(&self) -> &'static [(&'static str, &'static str)] {
        &[]
    }

    fn assembler(&self) -> Assembler;

    /// What the assembler of a naked function may be left with. Under LTO, LLVM reads such
    /// functions with no features at all.
    fn bare_machine(&self, machine: &Machine, _vector_bits: u64) -> Machine {
        let triple = machine.triple.clone();
        Machine { triple, cpu: "generic".to_owned(), features: String::new() }
    }

    /// LLVM's name for the feature that the assembler's complaint asks for.
    fn required_feature(&self, complaint: &LlvmMessage) -> Option<String> {
        complaint.assembler_requirement()
    }

    /// The lines that turn one of LLVM's features on for the assembler, and those that undo that.
    fn feature_directives(&self, _feature: &str) -> Option<[Vec<String>; 2]> {
        None
    }

    /// Whether the assembler crashes on an instruction, or warns of it.
    fn is_fragile(&self, _mnemonic: &str, _bytes: &[u8]) -> bool {
        false
    }

    /// The directive that stands for an instruction's bytes.
    fn number(&self, bytes: &[u8], _: &Target) -> String {
        format!(".byte {}", Vec::from_iter(bytes.iter().map(|it| format!("{it:#04x}"))).join(", "))
    }

    /// Lines that fail to assemble in another instruction set than the target's own.
    fn mode_check(&self, _: &Target) -> Vec<String> {
        Vec::new()
    }
}

/// Whether a function of the runtime converts `half` or `bfloat`. Most back ends have changed the
/// registers in which they pass those.
pub(super) fn converts_narrow_floats(function: &str) -> bool {
    function.starts_with("__") && ["hf", "bf", "h2f", "2h"].iter().any(|it| function.contains(it))
}

/// What an instruction does that neither its operands nor LLVM's registers show.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum HiddenEffect {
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
    fn members(&self, class: &str) -> Option<ClassMembers>;

    /// The registers for which LLVM changes to instructions that take no others, once it has
    /// allocated them.
    fn short_forms(&self) -> Option<ClassMembers> {
        None
    }

    /// The class of `asm!` that has just these registers, if that is not a whole bank.
    fn narrow_class(&self, _: ClassMembers) -> Option<RegisterClass> {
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
    fn class(&self, bank: Bank, bits: u64) -> RegisterClass;

    /// Whether an instruction's registers must be in some order, which two trials may not show.
    fn orders_registers(&self, _mnemonic: &str, _operands: &str) -> bool {
        false
    }

    /// Whether LLVM may swap an instruction's first two operands, only because that gives it a shorter
    /// encoding with the registers at hand.
    fn may_commute(&self, _mnemonic: &str) -> bool {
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
    fn prints(&self, _: RegisterClass, _modifier: &str) -> bool {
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

    fn effect(&self, mnemonic: &str) -> Option<HiddenEffect>;

    /// Whether an instruction that names these registers may write its result to this one.
    fn may_write(&self, mnemonic: &str, named: &[Register], register: Register) -> bool;
}

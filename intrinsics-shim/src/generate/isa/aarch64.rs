//! AArch64.

use intrinsics_core::live::Machine;
use intrinsics_core::{EnabledFeatures, Signature, Target, Type};

use super::condition::CfgTerm;
use super::interface::{Assembler, Isa, ObjectFormat};
use super::interface::{HiddenEffect, InlineIsa};
use super::register::{Bank, ClassMembers, Physical, Register, RegisterClass};
use crate::generate::ShimBuild;

/// The features that `.arch_extension` knows by another name than LLVM's.
const EXTENSION_NAMES: [(&str, &str); 3] =
    [("fullfp16", "fp16"), ("rand", "rng"), ("spe", "profile")];

/// The physical registers of machine IR that are flags, modes or constants. LLVM keeps no value in
/// `ffr`, and warns if that is among the clobbers.
const STATE: [&str; 8] = ["ffr", "fpcr", "fpmr", "fpsr", "nzcv", "vg", "wzr", "xzr"];

/// A caller may have left its values in ZA, with a note in `TPIDR2_EL0` of where they are to go. A function
/// with its own ZA calls this to store them there. The note has the buffer's address, a count of slices
/// in 16 bits, and 6 bytes that must be zero. Arm's calling standard lets it change only `x14` to `x17`.
const SAVE_ZA: &str = "\
mrs x16, TPIDR2_EL0
cbz x16, .Lza_saved
ldr x14, [x16, #8]
lsr x15, x14, #16
cbnz x15, .Lza_unknown
ldr x16, [x16]
cbz x14, .Lza_saved
cbz x16, .Lza_saved
.Lza_slice:
str za[w15, 0], [x16]
addsvl x16, x16, #1
add x15, x15, #1
cmp x15, x14
b.lo .Lza_slice
.Lza_saved:
ret
.Lza_unknown:
brk #1";

/// Only an unwinder reads the vector length that this gives, and nothing unwinds through a shim.
const NO_VECTOR_LENGTH: &str = "mov x0, xzr\nret";

#[derive(Debug)]
pub(super) struct AArch64;

impl Isa for AArch64 {
    fn arch(&self) -> &'static str {
        "aarch64"
    }

    fn inline(&self) -> Option<&dyn InlineIsa> {
        Some(self)
    }

    fn machine(&self, build: &ShimBuild, vector_bits: u64) -> Machine {
        let machine = build.machine();
        // A soft-float target's specification turns only NEON off. rustc adds the rest.
        let soft_float = if vector_bits == 0 { "-fp-armv8," } else { "" };
        Machine {
            features: format!("{soft_float}{},-outline-atomics", machine.features),
            ..machine
        }
    }

    fn float_abi_features(&self) -> &'static [&'static str] {
        &["fp-armv8", "neon"]
    }

    fn float_feature(&self) -> Option<&'static str> {
        Some("neon")
    }

    fn conditions(&self, _: &Target) -> Vec<CfgTerm> {
        Vec::new()
    }

    fn vector_bits(&self, target: &Target, _: &EnabledFeatures) -> u64 {
        if target.llvm_features().contains("-neon") { 0 } else { 128 }
    }

    /// It does so with the size of `llvm.aarch64.settag`.
    fn may_assume_constants(&self, signature: &Signature) -> bool {
        signature.result == Type::Void
    }

    fn comment(&self) -> &'static str {
        "//"
    }

    fn jump_target<'a>(&self, mnemonic: &str, operands: &'a str) -> Option<&'a str> {
        ["bl", "b"].contains(&mnemonic).then_some(operands)
    }

    fn push_label(&self, text: &mut String, label: &str, format: ObjectFormat) {
        let mut part = "";
        if format == ObjectFormat::MachO {
            if let Some(before) = text.strip_suffix(":lo12:") {
                text.truncate(before.len());
                part = "@PAGEOFF";
            } else if text.starts_with("adrp ") {
                part = "@PAGE";
            }
        }
        text.extend([label, part]);
    }

    fn calls_as_on_linux(&self, _: &str, _: ObjectFormat) -> bool {
        true
    }

    fn support_routines(&self) -> &'static [(&'static str, &'static str)] {
        &[("__arm_tpidr2_save", SAVE_ZA), ("__arm_get_current_vg", NO_VECTOR_LENGTH)]
    }

    fn assembler(&self) -> Assembler {
        Assembler::Toggled
    }

    fn bare_machine(&self, machine: &Machine, vector_bits: u64) -> Machine {
        let features = if vector_bits == 0 { "-fp-armv8" } else { "" };
        Machine {
            triple: machine.triple.clone(),
            cpu: "generic".to_owned(),
            features: features.into(),
        }
    }

    fn feature_directives(&self, feature: &str) -> Option<[Vec<String>; 2]> {
        let name = EXTENSION_NAMES.iter().find(|it| it.0 == feature).map_or(feature, |it| it.1);
        Some(["", "no"].map(|prefix| vec![format!(".arch_extension {prefix}{name}")]))
    }

    fn number(&self, bytes: &[u8], _: &Target) -> String {
        let words =
            bytes.as_chunks().0.iter().map(|it| format!("{:#010x}", u32::from_le_bytes(*it)));
        format!(".inst {}", Vec::from_iter(words).join(", "))
    }
}

impl InlineIsa for AArch64 {
    fn word_bits(&self) -> u64 {
        64
    }

    fn registers(&self, vector_bits: u64) -> Vec<Register> {
        let generals = Bank::General.first(31).filter(|it| it.number != 18);
        generals.chain(Bank::Vector.first(if vector_bits == 0 { 0 } else { 32 })).collect()
    }

    fn register(&self, word: &str) -> Option<(Register, Option<&'static str>)> {
        if ["sp", "wsp"].contains(&word) {
            return Some((self.stack_pointer(), None));
        }
        let (prefix, digits) = word.split_at(word.find(|it: char| it.is_ascii_digit())?);
        let modifier =
            ["x", "w", "v", "q", "d", "s", "h", "b"].into_iter().find(|it| *it == prefix);
        let bank = match prefix {
            "x" | "w" => Bank::General,
            "p" | "pn" => Bank::Other,
            _ if modifier.is_some() || prefix == "z" => Bank::Vector,
            _ => return None,
        };
        Some((Register { bank, number: digits.parse().ok()? }, modifier))
    }

    fn physical(&self, name: &str) -> Option<Physical> {
        Some(match name {
            _ if STATE.contains(&name) => Physical::State,
            // SME's tiles keep their contents from one shim to the next.
            _ if name.starts_with("za") || name == "zt0" => Physical::State,
            "fp" => Physical::Register(Register::general(29)),
            "lr" => Physical::Register(Register::general(30)),
            _ => Physical::Register(self.register(name)?.0),
        })
    }

    fn members(&self, class: &str) -> Option<ClassMembers> {
        let starts = |stems: &[&str]| stems.iter().any(|stem| class.starts_with(stem));
        Some(match class {
            "gpr32" | "gpr32all" | "gpr32common" | "gpr32sp" => ClassMembers::Any,
            "gpr64" | "gpr64all" | "gpr64common" | "gpr64sp" => ClassMembers::Any,
            "fpr8" | "fpr16" | "fpr32" | "fpr64" | "fpr128" | "zpr" => ClassMembers::Any,
            "fpr16_lo" | "fpr64_lo" | "fpr128_lo" | "zpr_4b" => {
                ClassMembers::First(Bank::Vector, 16)
            }
            "fpr128_0to7" | "zpr_3b" => ClassMembers::First(Bank::Vector, 8),
            _ if starts(&["gpr", "matrixindexgpr", "tcgpr", "wseqpairs", "xseqpairs"]) => {
                ClassMembers::Few(Bank::General)
            }
            _ if starts(&["dd", "qq", "zpr"]) => ClassMembers::Few(Bank::Vector),
            _ if starts(&["pnr", "ppr"]) => ClassMembers::Other,
            _ => return None,
        })
    }

    fn narrow_class(&self, members: ClassMembers) -> Option<RegisterClass> {
        (members == ClassMembers::First(Bank::Vector, 16)).then_some(RegisterClass {
            name: "vreg_low16",
            constraint: "x",
            last: 15,
        })
    }

    fn name(&self, Register { bank, number }: Register, bits: u64) -> String {
        match (bank, number, bits) {
            (Bank::General, 29, _) => "fp".to_owned(),
            (Bank::General, 30, _) => "lr".to_owned(),
            (Bank::General, ..) => format!("x{number}"),
            (.., 32) => format!("s{number}"),
            (.., 64) => format!("d{number}"),
            _ => format!("q{number}"),
        }
    }

    fn watched(&self, register: Register) -> (String, &'static str) {
        (self.name(register, 32), if register.bank == Bank::General { "i64" } else { "float" })
    }

    fn other_registers(&self) -> Vec<String> {
        (0..16).map(|it| format!("p{it}")).collect()
    }

    fn stack_pointer(&self) -> Register {
        Register::general(31)
    }

    fn reserved(&self) -> Vec<Register> {
        [19, 29].map(Register::general).into()
    }

    fn class(&self, bank: Bank, _: u64) -> RegisterClass {
        match bank {
            Bank::General => RegisterClass { name: "reg", constraint: "r", last: 30 },
            _ => RegisterClass { name: "vreg", constraint: "w", last: 31 },
        }
    }

    fn vector_type(&self, _: u64) -> Option<String> {
        Some("uint64x2_t".to_owned())
    }

    fn any_modifier(&self, bank: Bank, _: u64) -> &'static str {
        if bank == Bank::Vector { "v" } else { "x" }
    }

    fn immediate_sign(&self) -> &'static str {
        "#"
    }

    fn effect(&self, mnemonic: &str) -> Option<HiddenEffect> {
        match mnemonic {
            "bl" | "blr" => Some(HiddenEffect::Stack),
            _ if self.is_return(mnemonic) => Some(HiddenEffect::Stack),
            "brk" | "hlt" | "udf" => Some(HiddenEffect::Trap),
            _ => mnemonic.starts_with("aut").then_some(HiddenEffect::Trap),
        }
    }

    fn may_write(&self, mnemonic: &str, named: &[Register], register: Register) -> bool {
        named.first() == Some(&register) && !mnemonic.starts_with("st")
    }
}

//! x86 and x86_64, in AT&T syntax.

use intrinsics_core::live::Machine;
use intrinsics_core::{EnabledFeatures, Signature, Target};

use super::condition::CfgTerm;
use super::interface::{Assembler, Isa, ObjectFormat};
use super::interface::{HiddenEffect, InlineIsa};
use super::register::{Bank, ClassMembers, Physical, Register, RegisterClass};
use crate::generate::ShimBuild;

const LEGACY: [&str; 8] = ["ax", "cx", "dx", "bx", "sp", "bp", "si", "di"];

/// The physical registers of machine IR that are flags, modes or segments.
const STATE: [&str; 12] = [
    "df", "eflags", "eip", "fpcw", "fpsw", "fs", "fs_base", "gs", "gs_base", "mxcsr", "rip", "ssp",
];

/// The processor's mode.
#[derive(Clone, Copy, Debug)]
pub(super) enum X86 {
    /// 32 bits.
    Protected,
    /// 64 bits.
    Long,
}

impl X86 {
    fn choose<T>(self, protected: T, long: T) -> T {
        match self {
            Self::Protected => protected,
            Self::Long => long,
        }
    }

    fn parse_register(self, name: &str) -> Option<(Register, Option<&'static str>)> {
        let numbered = |prefix: &str, bank| {
            Some(Register { bank, number: name.strip_prefix(prefix)?.parse().ok()? })
        };
        if let Some(first) = ["x", "y", "z"].into_iter().find(|it| name.starts_with(it)) {
            return Some((numbered(&format!("{first}mm"), Bank::Vector)?, Some(first)));
        }
        if name == "st" || numbered("mm", Bank::Other).is_some() {
            return Some((Register::OTHER, None));
        }
        if let Some(mask) = numbered("k", Bank::Mask) {
            return Some((mask, None));
        }
        let legacy = LEGACY.iter().zip(0..).find_map(|(word, number)| {
            let stem = word.trim_end_matches('x');
            let modifier = match (name.strip_suffix(word), name.strip_prefix(stem)) {
                (Some("r"), _) => Some("r"),
                (Some("e"), _) => Some("e"),
                (Some(""), _) => Some("x"),
                // With 32 bits, only four registers have a low byte.
                (_, Some("l")) => self.choose(None, Some("l")),
                (_, Some("h")) => None,
                _ => return None,
            };
            Some((Register::general(number), modifier))
        });
        legacy.or_else(|| {
            let digits = name.strip_prefix('r')?;
            let sizes = [("d", "e"), ("w", "x"), ("b", "l"), ("", "r")];
            sizes.iter().find_map(|(suffix, it)| {
                Some((Register::general(digits.strip_suffix(suffix)?.parse().ok()?), Some(*it)))
            })
        })
    }
}

impl Isa for X86 {
    fn arch(&self) -> &'static str {
        self.choose("x86", "x86_64")
    }

    fn inline(&self) -> Option<&dyn InlineIsa> {
        Some(self)
    }

    /// With 32 bits, Windows lays structs out in its own way.
    fn triple(&self, target: &Target) -> String {
        let own = target.llvm_triple();
        match ObjectFormat::of(target) {
            ObjectFormat::Elf => own.to_owned(),
            _ => self.choose(format!("{own}-elf"), "x86_64-unknown-none-elf".to_owned()),
        }
    }

    fn machine(&self, build: &ShimBuild, vector_bits: u64) -> Machine {
        let machine = build.machine();
        // No register may be in use that the proof of a shim's clobbers does not watch.
        let ceiling = if vector_bits < 512 { ",-avx512f" } else { "" };
        // Rust has no operands for APX's registers, and its own code may be using them.
        Machine { features: format!("{},-egpr{ceiling}", machine.features), ..machine }
    }

    fn float_abi_features(&self) -> &'static [&'static str] {
        &["soft-float", "sse2"]
    }

    fn float_feature(&self) -> Option<&'static str> {
        Some("sse2")
    }

    fn conditions(&self, target: &Target) -> Vec<CfgTerm> {
        self.choose(vec![CfgTerm::as_on(target, "target_vendor", "apple")], Vec::new())
    }

    fn vector_bits(&self, target: &Target, features: &EnabledFeatures) -> u64 {
        if target.llvm_features().contains("+soft-float") {
            return 0;
        }
        let has = |bits: &u64| self.register_feature(*bits).is_some_and(|it| features.has(it));
        [512, 256].into_iter().find(has).unwrap_or(128)
    }

    fn register_feature(&self, vector_bits: u64) -> Option<&'static str> {
        match vector_bits {
            512 => Some("avx512f"),
            256 => Some("avx"),
            _ => None,
        }
    }

    fn may_assume_constants(&self, _: &Signature) -> bool {
        false
    }

    fn syntax_option(&self) -> Option<&'static str> {
        Some("att_syntax")
    }

    fn linux_abi(&self) -> &'static str {
        self.choose("C", "sysv64")
    }

    /// With 32 bits, Windows and the BSDs align the stack to only 4 bytes.
    fn attributes(&self) -> &'static str {
        self.choose(r#""stackrealign""#, "")
    }

    /// With 32 bits, code finds its own address by a call, and from that the GOT. Only a call of the
    /// runtime needs the GOT, and COFF has none, so constants are reached from the first address.
    fn adapt(&self, code: &mut Vec<String>, data: &mut [String]) {
        let is_foreign = |line: &String| {
            let callee = line.strip_suffix("@PLT").and_then(|it| it.rsplit(' ').next());
            callee.is_some_and(|name| !code.contains(&format!("{name}:")))
        };
        let needs_got = code.iter().any(is_foreign);
        code.retain(|line| needs_got || !line.contains("_GLOBAL_OFFSET_TABLE_"));
        // Each function has its own address, and only the first has jump tables.
        let base_in = |line: &String| Some(format!("-{}_pb", line.strip_suffix("$pb:")?));
        let mut base = code.iter().find_map(base_in);
        for line in data.iter_mut().chain(code) {
            base = base_in(line).or(base);
            *line = line.replace("$pb", "_pb");
            if let Some(base) = base.as_ref().filter(|_| !needs_got) {
                *line = line.replace("@GOTOFF", base);
            }
        }
    }

    fn jump_target<'a>(&self, mnemonic: &str, operands: &'a str) -> Option<&'a str> {
        let is_direct = ["calll", "callq", "jmp"].contains(&mnemonic) && !operands.starts_with('*');
        is_direct.then(|| operands.trim_end_matches("@PLT"))
    }

    fn call_suffix(&self, format: ObjectFormat) -> &'static str {
        if format == ObjectFormat::Elf { "@PLT" } else { "" }
    }

    fn local_specifiers(&self) -> &'static [&'static str] {
        &["@GOTOFF"]
    }

    fn calls_as_on_linux(&self, function: &str, format: ObjectFormat) -> bool {
        let is_builtin = |stem| function.starts_with("__") && function.contains(stem);
        match format {
            // With 32 bits, the alignment of `f128` on the stack differs between LLVM's releases.
            ObjectFormat::Elf => {
                self.choose(!is_builtin("tf") && !function.ends_with("f128"), true)
            }
            // Apple's conversions pass `half` in a general register.
            ObjectFormat::MachO => !is_builtin("hf"),
            ObjectFormat::Coff => false,
        }
    }

    fn system_convention(&self, format: ObjectFormat) -> Option<&'static str> {
        self.choose(None, (format == ObjectFormat::Coff).then_some("win64cc"))
    }

    fn assembler(&self) -> Assembler {
        Assembler::Lenient
    }
}

impl InlineIsa for X86 {
    fn word_bits(&self) -> u64 {
        self.choose(32, 64)
    }

    fn registers(&self, vector_bits: u64) -> Vec<Register> {
        let (vectors, masks) = match vector_bits {
            0 => (0, 0),
            512 => (self.choose(8, 32), 8),
            _ => (self.choose(8, 16), 0),
        };
        let generals =
            Bank::General.first(self.choose(8, 16)).filter(|it| *it != self.stack_pointer());
        generals.chain(Bank::Vector.first(vectors)).chain(Bank::Mask.first(masks)).collect()
    }

    fn register(&self, word: &str) -> Option<(Register, Option<&'static str>)> {
        self.parse_register(word.strip_prefix('%')?)
    }

    fn physical(&self, name: &str) -> Option<Physical> {
        // The immediate forms of AMX keep their tiles from one shim to the next.
        if STATE.contains(&name) || name.starts_with("tmm") {
            return Some(Physical::State);
        }
        let is_x87 = matches!(name.as_bytes(), [b'f', b'p', _] | [b's', b't', _]);
        let register = if is_x87 { Register::OTHER } else { self.parse_register(name)?.0 };
        // `vzeroupper` lists 16 registers in either mode.
        let is_absent = self.choose(register.number >= 8, false);
        Some(if is_absent { Physical::State } else { Physical::Register(register) })
    }

    fn members(&self, class: &str) -> Option<ClassMembers> {
        // No operand is in the stack pointer, or in one of APX's registers.
        Some(match class.trim_end_matches("_nosp").trim_end_matches("_norex2") {
            "gr16" | "gr32" | "gr64" => ClassMembers::Any,
            "gr8" | "sub_8bit" => self.choose(ClassMembers::Few(Bank::General), ClassMembers::Any),
            "fr16x" | "fr32x" | "fr64x" | "vr128x" | "vr256x" | "vr512" => ClassMembers::Any,
            "fr16" | "fr32" | "fr64" | "vr128" | "vr256" | "vr512_0_15" => {
                ClassMembers::First(Bank::Vector, 16)
            }
            "rfp32" | "rfp64" | "rfp80" | "vr64" => ClassMembers::Other,
            masks if masks.starts_with("vk") => ClassMembers::Any,
            some if some.starts_with("gr") || some == "sub_8bit_hi" => {
                ClassMembers::Few(Bank::General)
            }
            _ => return None,
        })
    }

    fn bits_with_upper_half(&self) -> Option<u64> {
        Some(256)
    }

    fn names_upper_half(&self, word: &str) -> bool {
        word.starts_with("%ymm") || word.starts_with("%zmm")
    }

    fn name(&self, Register { bank, number }: Register, bits: u64) -> String {
        match (bank, LEGACY.get(usize::from(number))) {
            (Bank::General, Some(legacy)) => format!("{}{legacy}", self.choose('e', 'r')),
            (Bank::General, None) => format!("r{number}"),
            (Bank::Vector, _) if bits > 256 || number >= 16 => format!("zmm{number}"),
            (Bank::Vector, _) => format!("{}mm{number}", if bits > 128 { 'y' } else { 'x' }),
            _ => format!("k{number}"),
        }
    }

    /// Whatever writes a vector register writes its lowest lane, and LLVM finds that name fastest.
    fn watched(&self, register: Register) -> (String, &'static str) {
        match register.bank {
            Bank::General => (self.name(register, 32), self.choose("i32", "i64")),
            Bank::Vector => (format!("xmm{}", register.number), "float"),
            _ => (self.name(register, 32), "<16 x i1>"),
        }
    }

    fn other_registers(&self) -> Vec<String> {
        (0..8).flat_map(|it| [format!("mm{it}"), format!("st({it})")]).collect()
    }

    /// `asm!` and the calling convention want the x87 stack back empty, and MMX fills it.
    fn after_other_registers(&self) -> Option<&'static str> {
        Some("emms")
    }

    fn stack_pointer(&self) -> Register {
        Register::general(4)
    }

    fn reserved(&self) -> Vec<Register> {
        [self.choose(6, 3), 5].map(Register::general).into()
    }

    fn class(&self, bank: Bank, bits: u64) -> RegisterClass {
        let (name, constraint, last) = match (bank, bits) {
            (Bank::General, _) => ("reg", "r", 15),
            (_, 512) => ("zmm_reg", "v", 31),
            (_, 256) => ("ymm_reg", "x", 15),
            _ => ("xmm_reg", "x", 15),
        };
        RegisterClass { name, constraint, last: self.choose(7, last) }
    }

    /// A VEX prefix is a byte shorter if its first source is one of the first eight registers.
    fn may_commute(&self, mnemonic: &str) -> bool {
        mnemonic.starts_with('v')
    }

    fn vector_type(&self, bits: u64) -> Option<String> {
        Some(format!("__m{bits}i"))
    }

    fn any_modifier(&self, _: Bank, bits: u64) -> &'static str {
        if bits == 512 { "z" } else { "x" }
    }

    /// Asked for a part of `zmm16` or above, LLVM prints another register.
    fn prints(&self, class: RegisterClass, modifier: &str) -> bool {
        class.name != "zmm_reg" || modifier == "z"
    }

    fn immediate_sign(&self) -> &'static str {
        "$"
    }

    fn numbered_register(&self) -> Option<&'static str> {
        Some("%tmm")
    }

    fn overwrites_factor(&self, mnemonic: &str) -> bool {
        mnemonic.starts_with("vf") && (mnemonic.contains("132") || mnemonic.contains("213"))
    }

    fn effect(&self, mnemonic: &str) -> Option<HiddenEffect> {
        let starts = |stems: &[&str]| stems.iter().any(|stem| mnemonic.starts_with(stem));
        match mnemonic.trim_end_matches(['b', 'w', 'l', 'q']) {
            "div" | "idiv" | "int" | "int3" | "ud1" | "ud2" => Some(HiddenEffect::Trap),
            _ if starts(&["fxrstor", "xrstor", "frstor"]) => Some(HiddenEffect::LoadsRegisters),
            "popcnt" => None,
            _ => starts(&["push", "pop", "call", "ret"]).then_some(HiddenEffect::Stack),
        }
    }

    fn may_write(&self, _: &str, named: &[Register], register: Register) -> bool {
        // A write mask follows the destination, and a memory operand ends in general registers.
        named.iter().rfind(|it| it.bank != Bank::Mask) == Some(&register)
    }
}

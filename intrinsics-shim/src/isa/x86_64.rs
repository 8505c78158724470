//! x86_64, in AT&T syntax.

use std::collections::BTreeSet;

use super::interface::{Effect, Isa, ObjectFormat};
use super::register::{Bank, Class, Register};

const LEGACY: [&str; 8] = ["ax", "cx", "dx", "bx", "sp", "bp", "si", "di"];

#[derive(Debug)]
pub(super) struct X86_64;

impl Isa for X86_64 {
    fn arch(&self) -> &'static str {
        "x86_64"
    }

    fn float_feature(&self) -> &'static str {
        "sse2"
    }

    fn vector_bits(&self, features: &BTreeSet<&str>) -> u64 {
        let has = |bits: &u64| self.register_feature(*bits).is_some_and(|it| features.contains(it));
        [512, 256].into_iter().find(has).unwrap_or(128)
    }

    fn register_feature(&self, vector_bits: u64) -> Option<&'static str> {
        match vector_bits {
            512 => Some("avx512f"),
            256 => Some("avx"),
            _ => None,
        }
    }

    fn machine_features(&self, features: &str, vector_bits: u64) -> String {
        // No register may be in use that the proof of a shim's clobbers does not watch.
        let ceiling = if vector_bits < 512 { ",-avx512f" } else { "" };
        // Rust has no operands for APX's registers, and its own code may be using them.
        format!("{features},-egpr,-vzeroupper{ceiling}")
    }

    fn registers(&self, vector_bits: u64) -> Vec<Register> {
        let (vectors, masks) = match vector_bits {
            0 => (0, 0),
            512 => (32, 8),
            _ => (16, 0),
        };
        let generals = Bank::General.first(16).filter(|it| *it != self.stack_pointer());
        generals.chain(Bank::Vector.first(vectors)).chain(Bank::Mask.first(masks)).collect()
    }

    fn register(&self, word: &str) -> Option<(Register, Option<char>)> {
        parse_register(word.strip_prefix('%')?)
    }

    fn name(&self, Register { bank, number }: Register, bits: u64) -> String {
        match (bank, LEGACY.get(usize::from(number))) {
            (Bank::General, Some(legacy)) => format!("r{legacy}"),
            (Bank::General, None) => format!("r{number}"),
            (Bank::Vector, _) if bits > 256 || number >= 16 => format!("zmm{number}"),
            (Bank::Vector, _) => format!("{}mm{number}", if bits > 128 { 'y' } else { 'x' }),
            _ => format!("k{number}"),
        }
    }

    fn low_name(&self, register: Register) -> String {
        match register.bank {
            Bank::Vector => format!("xmm{}", register.number),
            _ => self.name(register, 32),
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

    fn reserved(&self) -> [Register; 2] {
        [3, 5].map(Register::general)
    }

    fn class(&self, bank: Bank, bits: u64) -> Class {
        let (name, constraint, last) = match (bank, bits) {
            (Bank::General, _) => ("reg", "r", 15),
            (_, 512) => ("zmm_reg", "v", 31),
            (_, 256) => ("ymm_reg", "x", 15),
            _ => ("xmm_reg", "x", 15),
        };
        Class { name, constraint, last }
    }

    fn vector_type(&self, bits: u64) -> String {
        format!("__m{bits}i")
    }

    fn any_modifier(&self, _: Bank) -> char {
        'x'
    }

    fn comment(&self) -> &'static str {
        "#"
    }

    fn immediate_sign(&self) -> char {
        '$'
    }

    fn syntax_option(&self) -> Option<&'static str> {
        Some("att_syntax")
    }

    fn linux_abi(&self) -> &'static str {
        "sysv64"
    }

    fn ret(&self) -> &'static str {
        "retq"
    }

    fn effect(&self, mnemonic: &str) -> Option<Effect> {
        let starts = |stems: &[&str]| stems.iter().any(|stem| mnemonic.starts_with(stem));
        match mnemonic.trim_end_matches(['b', 'w', 'l', 'q']) {
            "div" | "idiv" | "int" | "int3" | "ud1" | "ud2" => Some(Effect::Trap),
            _ if starts(&["fxrstor", "xrstor", "frstor"]) => Some(Effect::LoadsRegisters),
            "popcnt" => None,
            _ => starts(&["push", "pop", "call", "ret"]).then_some(Effect::Stack),
        }
    }

    fn is_jump(&self, mnemonic: &str) -> bool {
        ["callq", "jmp"].contains(&mnemonic)
    }

    fn destination(&self, _: &str, named: &[Register]) -> Option<Register> {
        // A write mask follows the destination, and a memory operand ends in general registers.
        named.iter().copied().rfind(|it| it.bank != Bank::Mask)
    }

    fn call_suffix(&self, format: ObjectFormat) -> &'static str {
        if format == ObjectFormat::Elf { "@PLT" } else { "" }
    }

    fn calls_as_on_linux(&self, function: &str, format: ObjectFormat) -> bool {
        match format {
            ObjectFormat::Elf => true,
            // Apple's conversions pass `half` in a general register.
            ObjectFormat::MachO => !(function.starts_with("__") && function.contains("hf")),
            ObjectFormat::Coff => false,
        }
    }

    fn assembler_needs_features(&self) -> bool {
        false
    }
}

fn parse_register(name: &str) -> Option<(Register, Option<char>)> {
    let numbered = |prefix: &str, bank| {
        Some(Register { bank, number: name.strip_prefix(prefix)?.parse().ok()? })
    };
    if let Some(first @ ('x' | 'y' | 'z')) = name.chars().next() {
        return Some((numbered(&format!("{first}mm"), Bank::Vector)?, Some(first)));
    }
    if name == "st" || numbered("mm", Bank::Other).is_some() {
        return Some((Register { bank: Bank::Other, number: 0 }, None));
    }
    if let Some(mask) = numbered("k", Bank::Mask) {
        return Some((mask, None));
    }
    let legacy = LEGACY.iter().zip(0..).find_map(|(word, number)| {
        let stem = word.trim_end_matches('x');
        let modifier = match (name.strip_suffix(word), name.strip_prefix(stem)) {
            (Some("r"), _) => Some('r'),
            (Some("e"), _) => Some('e'),
            (Some(""), _) => Some('x'),
            (_, Some("l")) => Some('l'),
            (_, Some("h")) => None,
            _ => return None,
        };
        Some((Register::general(number), modifier))
    });
    legacy.or_else(|| {
        let digits = name.strip_prefix('r')?;
        let sizes = [("d", 'e'), ("w", 'x'), ("b", 'l'), ("", 'r')];
        sizes.iter().find_map(|(suffix, it)| {
            Some((Register::general(digits.strip_suffix(suffix)?.parse().ok()?), Some(*it)))
        })
    })
}

//! AArch64.

use std::collections::BTreeSet;

use super::interface::{Effect, Isa, ObjectFormat};
use super::register::{Bank, Class, Register};

/// The features that `.arch_extension` knows by another name than LLVM's.
const EXTENSION_NAMES: [(&str, &str); 3] =
    [("fullfp16", "fp16"), ("rand", "rng"), ("spe", "profile")];

#[derive(Debug)]
pub(super) struct AArch64;

impl Isa for AArch64 {
    fn arch(&self) -> &'static str {
        "aarch64"
    }

    fn float_feature(&self) -> &'static str {
        "neon"
    }

    fn vector_bits(&self, _: &BTreeSet<&str>) -> u64 {
        128
    }

    fn register_feature(&self, _: u64) -> Option<&'static str> {
        None
    }

    fn machine_features(&self, features: &str, vector_bits: u64) -> String {
        // A soft-float target's specification turns only NEON off. rustc adds the rest.
        let soft_float = if vector_bits == 0 { "-fp-armv8," } else { "" };
        format!("{soft_float}{features},+reserve-x18,-outline-atomics")
    }

    fn registers(&self, vector_bits: u64) -> Vec<Register> {
        let generals = Bank::General.first(31).filter(|it| it.number != 18);
        generals.chain(Bank::Vector.first(if vector_bits == 0 { 0 } else { 32 })).collect()
    }

    fn register(&self, word: &str) -> Option<(Register, Option<char>)> {
        if ["sp", "wsp"].contains(&word) {
            return Some((self.stack_pointer(), None));
        }
        let (prefix, digits) = word.split_at(word.find(|it: char| it.is_ascii_digit())?);
        let (bank, modifier) = match prefix {
            "x" | "w" => (Bank::General, prefix.chars().next()),
            "v" | "q" | "d" | "s" | "h" | "b" => (Bank::Vector, prefix.chars().next()),
            "z" => (Bank::Vector, None),
            "p" | "pn" => (Bank::Other, None),
            _ => return None,
        };
        Some((Register { bank, number: digits.parse().ok()? }, modifier))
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

    /// LLVM keeps no value in `ffr`, and warns if that is among the clobbers.
    fn other_registers(&self) -> Vec<String> {
        (0..16).map(|it| format!("p{it}")).collect()
    }

    fn stack_pointer(&self) -> Register {
        Register::general(31)
    }

    fn reserved(&self) -> [Register; 2] {
        [19, 29].map(Register::general)
    }

    fn class(&self, bank: Bank, _: u64) -> Class {
        match bank {
            Bank::General => Class { name: "reg", constraint: "r", last: 30 },
            _ => Class { name: "vreg", constraint: "w", last: 31 },
        }
    }

    fn vector_type(&self, _: u64) -> String {
        "uint64x2_t".to_owned()
    }

    fn any_modifier(&self, bank: Bank) -> char {
        if bank == Bank::Vector { 'v' } else { 'x' }
    }

    fn comment(&self) -> &'static str {
        "//"
    }

    fn immediate_sign(&self) -> char {
        '#'
    }

    fn linux_abi(&self) -> &'static str {
        "C"
    }

    fn ret(&self) -> &'static str {
        "ret"
    }

    fn effect(&self, mnemonic: &str) -> Option<Effect> {
        match mnemonic {
            "bl" | "blr" => Some(Effect::Stack),
            _ if mnemonic.starts_with("ret") => Some(Effect::Stack),
            "brk" | "hlt" | "udf" => Some(Effect::Trap),
            _ => mnemonic.starts_with("aut").then_some(Effect::Trap),
        }
    }

    fn is_jump(&self, mnemonic: &str) -> bool {
        ["bl", "b"].contains(&mnemonic)
    }

    fn destination(&self, mnemonic: &str, named: &[Register]) -> Option<Register> {
        named.first().copied().filter(|_| !mnemonic.starts_with("st"))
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

    fn assembler_needs_features(&self) -> bool {
        true
    }

    fn feature_directives(&self, feature: &str) -> Option<[String; 2]> {
        let name = EXTENSION_NAMES.iter().find(|it| it.0 == feature).map_or(feature, |it| it.1);
        Some(["", "no"].map(|prefix| format!(".arch_extension {prefix}{name}")))
    }
}

//! Registers, as LLVM prints them and as `asm!` names them.

use super::{Isa, Processor};

const X86_LEGACY: [&str; 8] = ["ax", "cx", "dx", "bx", "sp", "bp", "si", "di"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Bank {
    General,
    Vector,
    /// AVX-512's masks.
    Mask,
    /// MMX and x87 registers, or SVE's predicates. A shim that uses one clobbers them all.
    Other,
}

/// A whole register, whichever part of it an instruction names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Register {
    pub(crate) bank: Bank,
    pub(crate) number: u8,
}

const fn general(number: u8) -> Register {
    Register { bank: Bank::General, number }
}

impl Isa {
    /// The register that a word of assembly names, and the modifier of `asm!` that prints an
    /// operand so. There is none for a form that not every register has.
    pub(crate) fn register(self, word: &str) -> Option<(Register, Option<char>)> {
        match self {
            Self::X86 => x86_register(word.strip_prefix('%')?),
            Self::AArch64 => aarch64_register(word),
        }
    }

    pub(crate) fn stack_pointer(self) -> Register {
        general(if self == Self::X86 { 4 } else { 31 })
    }

    /// Those that `asm!` can neither take as operands nor clobber, but that LLVM would use.
    pub(crate) fn reserved(self) -> [Register; 2] {
        if self == Self::X86 { [3, 5] } else { [19, 29] }.map(general)
    }

    /// The name of a register in `asm!` and in LLVM's constraints, for a value of this width.
    pub(crate) fn name(self, Register { bank, number }: Register, bits: u64) -> String {
        match (self, bank) {
            (Self::X86, Bank::General) => X86_LEGACY
                .get(usize::from(number))
                .map_or_else(|| format!("r{number}"), |it| format!("r{it}")),
            (Self::X86, Bank::Vector) if bits > 256 || number >= 16 => format!("zmm{number}"),
            (Self::X86, Bank::Vector) => {
                format!("{}mm{number}", if bits > 128 { 'y' } else { 'x' })
            }
            (Self::X86, _) => format!("k{number}"),
            (Self::AArch64, Bank::General) if number == 29 => "fp".to_owned(),
            (Self::AArch64, Bank::General) if number == 30 => "lr".to_owned(),
            (Self::AArch64, Bank::General) => format!("x{number}"),
            (Self::AArch64, _) if bits == 32 => format!("s{number}"),
            (Self::AArch64, _) => format!("{}{number}", if bits == 64 { 'd' } else { 'q' }),
        }
    }

    /// The names of all of [`Bank::Other`].
    pub(crate) fn other_registers(self) -> Vec<String> {
        match self {
            Self::X86 => (0..8).flat_map(|it| [format!("mm{it}"), format!("st({it})")]).collect(),
            Self::AArch64 => (0..16).map(|it| format!("p{it}")).chain(["ffr".to_owned()]).collect(),
        }
    }
}

impl Processor {
    /// Every register that LLVM can allocate, outside [`Bank::Other`].
    pub(crate) fn registers(&self) -> impl Iterator<Item = Register> {
        let is_x86 = self.isa == Isa::X86;
        let (generals, fixed) = if is_x86 { (16, 4) } else { (31, 18) };
        let (vectors, masks) = match self.vector_bits {
            0 => (0, 0),
            512 => (32, 8),
            _ => (if is_x86 { 16 } else { 32 }, 0),
        };
        let bank = |bank, count: u8| (0..count).map(move |number| Register { bank, number });
        let generals = bank(Bank::General, generals).filter(move |it| it.number != fixed);
        generals.chain(bank(Bank::Vector, vectors)).chain(bank(Bank::Mask, masks))
    }
}

fn x86_register(name: &str) -> Option<(Register, Option<char>)> {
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
    let legacy = X86_LEGACY.iter().zip(0..).find_map(|(word, number)| {
        let stem = word.trim_end_matches('x');
        let modifier = match (name.strip_suffix(word), name.strip_prefix(stem)) {
            (Some("r"), _) => Some('r'),
            (Some("e"), _) => Some('e'),
            (Some(""), _) => Some('x'),
            (_, Some("l")) => Some('l'),
            (_, Some("h")) => None,
            _ => return None,
        };
        Some((general(number), modifier))
    });
    legacy.or_else(|| {
        let digits = name.strip_prefix('r')?;
        let sizes = [("d", 'e'), ("w", 'x'), ("b", 'l'), ("", 'r')];
        sizes.iter().find_map(|(suffix, it)| {
            Some((general(digits.strip_suffix(suffix)?.parse().ok()?), Some(*it)))
        })
    })
}

fn aarch64_register(word: &str) -> Option<(Register, Option<char>)> {
    if ["sp", "wsp"].contains(&word) {
        return Some((Isa::AArch64.stack_pointer(), None));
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

//! Reading the assembly that LLVM prints.

use std::collections::BTreeSet;

use crate::Error;
use crate::isa::{Isa, Register};

/// Comments that a trial puts around the shim's code. Each is followed by registers.
pub(super) const BEGIN: &str = "shim-begin";
pub(super) const END: &str = "shim-end";

/// Directives that only describe a function to the linker or a debugger.
const DESCRIPTIVE: [&str; 9] = [
    ".addrsig",
    ".cfi_",
    ".file",
    ".globl",
    ".p2align",
    ".prefalign",
    ".size",
    ".type",
    ".variant_pcs",
];

/// The lines of a module, without comments and with single spaces.
#[derive(Default)]
pub(super) struct Listing {
    /// Labels, instructions and markers.
    pub(super) code: Vec<String>,
    /// Constant pools and jump tables.
    pub(super) data: Vec<String>,
}

impl Listing {
    pub(super) fn parse(text: &str, isa: Isa) -> Result<Self, Error> {
        let comment = if isa == Isa::X86 { "#" } else { "//" };
        let (mut listing, mut section) = (Self::default(), ".text");
        for line in text.lines() {
            let (statement, remark) = line.split_once(comment).unwrap_or((line, ""));
            let is_marker = [BEGIN, END].iter().any(|it| remark.trim_start().starts_with(it));
            let statement = if is_marker { remark } else { statement }.trim();
            if let Some(name) =
                statement.strip_prefix(".section").or((statement == ".text").then_some(statement))
            {
                section = name.trim_start();
                continue;
            }
            let lines = match section {
                _ if statement.is_empty() || statement.starts_with(".Lfunc_") => continue,
                _ if section.starts_with(".rodata") => &mut listing.data,
                _ if DESCRIPTIVE.iter().any(|it| statement.starts_with(it)) => continue,
                ".text" => &mut listing.code,
                _ => return Err(Error::Refused(format!("its code needs the section `{section}`"))),
            };
            lines.push(statement.replace('\t', " "));
        }
        Ok(listing)
    }
}

/// Splits a line into words and the text between them. A word is a name, a register or a number.
pub(super) fn pieces(line: &str) -> impl Iterator<Item = &str> {
    let is_letter = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_';
    let mut rest = line;
    std::iter::from_fn(move || {
        let (first, later) = rest.as_bytes().split_first()?;
        let starts_word = is_letter(*first) || *first == b'%' || rest.starts_with(".L");
        let length = match starts_word {
            true => 1 + later.iter().take_while(|byte| is_letter(**byte)).count(),
            false => rest.chars().next()?.len_utf8(),
        };
        let piece;
        (piece, rest) = rest.split_at(length);
        Some(piece)
    })
}

/// The operands of a line. A mnemonic, such as AArch64's `b`, may look like a register.
pub(super) fn operands(line: &str) -> &str {
    line.split_once(' ').map_or("", |(_, operands)| operands)
}

pub(super) fn registers_in(line: &str, isa: Isa) -> impl Iterator<Item = Register> {
    pieces(operands(line)).filter_map(move |word| isa.register(word)).map(|(register, _)| register)
}

pub(super) fn registers(lines: &[String], isa: Isa) -> BTreeSet<Register> {
    lines.iter().flat_map(|line| registers_in(line, isa)).collect()
}

//! Assembly as the text of `asm!`, which may be copied many times into one object file.

use std::collections::BTreeSet;

use super::assembler::Aid;
use super::listing::{FunctionListing, mnemonic, operands, pieces};
use crate::generate::isa::{HiddenEffect, InlineIsa, OWN_SYMBOL, ObjectFormat, Register};
use crate::generate::processor::Processor;
use crate::refusal::Reason;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Template {
    /// With braces escaped, operands in braces, and labels as numbers.
    pub(crate) lines: Vec<String>,
    /// The functions of the C runtime that it calls.
    pub(crate) callees: BTreeSet<String>,
    /// Whether it has a section of constants, which each object format names in its own way.
    pub(crate) has_constants: bool,
    pub(crate) may_trap: bool,
}

/// The relocations by which code reaches what is not its own.
const GLOBAL: [&str; 8] = [":got", ":tls", ":tprel", "@", "%got", "%tls", "%tprel", "(GOT"];

/// The name of the operand that stands for a register, if one does.
pub(super) type Renaming<'a> = &'a dyn Fn(Register) -> Option<String>;

impl Template {
    /// `None` if an operand's register is used in a form that `asm!` can't print.
    pub(super) fn new(
        FunctionListing { code, data }: &FunctionListing,
        processor: &Processor,
        renaming: Renaming<'_>,
    ) -> Result<Option<Self>, Reason> {
        let section = match processor.format {
            ObjectFormat::Elf => ".pushsection .rodata.llvm_intrinsics,\"a\"",
            ObjectFormat::MachO => ".pushsection __TEXT,__const",
            ObjectFormat::Coff => ".pushsection .rdata,\"dr\"",
        };
        let mut all: Vec<&str> = code.iter().map(String::as_str).collect();
        if !data.is_empty() {
            all.extend(
                [section].into_iter().chain(data.iter().map(String::as_str)).chain([".popsection"]),
            );
        }
        let labels = all
            .iter()
            .enumerate()
            .filter_map(|(index, line)| Some((line.strip_suffix(':')?, index)));
        let mut writer =
            Writer { processor, renaming, labels: labels.collect(), callees: BTreeSet::new() };
        let lines = all.iter().enumerate().map(|(index, line)| writer.line(line, index));
        let lines = lines.collect::<Result<Option<_>, _>>()?;
        let traps = |isa: &dyn InlineIsa| {
            code.iter().any(|line| isa.effect(mnemonic(line)) == Some(HiddenEffect::Trap))
        };
        Ok(lines.map(|lines| Self {
            lines,
            callees: writer.callees,
            has_constants: !data.is_empty(),
            may_trap: processor.isa.inline().is_none_or(traps),
        }))
    }

    /// Whether it has the same instructions as another, of which LLVM may have commuted some.
    pub(super) fn is_like(&self, other: &Self, isa: &dyn InlineIsa) -> bool {
        let is_commuted = |one: &str, other: &str| {
            let [ones, others] =
                [one, other].map(|line| Vec::from_iter(operands(line).split(", ")));
            mnemonic(one) == mnemonic(other)
                && isa.may_commute(mnemonic(one))
                && matches!(ones[..], [a, b, result] if others == [b, a, result])
        };
        self.lines.len() == other.lines.len()
            && self
                .lines
                .iter()
                .zip(&other.lines)
                .all(|(one, other)| one == other || is_commuted(one, other))
    }

    /// The aid is for the listing that this was made from, whose code has the same lines.
    pub(super) fn apply(&mut self, Aid { before, after, numbers }: Aid) {
        numbers.into_iter().for_each(|(index, number)| self.lines[index] = number);
        self.lines.splice(..0, before);
        self.lines.extend(after);
    }

    /// Puts the operand `{name}` wherever `value` stands as an immediate. For that value, the text
    /// that the assembler sees is unchanged.
    pub(crate) fn abstract_over(&mut self, name: &str, value: i64, isa: &dyn InlineIsa) {
        for sign in [isa.immediate_sign()].into_iter().chain(isa.numbered_register()) {
            self.abstract_after(sign, name, value);
        }
    }

    fn abstract_after(&mut self, sign: &str, name: &str, value: i64) {
        let written = format!("{sign}{value}");
        for line in &mut self.lines {
            let is_whole = |at: &usize| {
                line[at + written.len()..].chars().next().is_none_or(|it| ", ]".contains(it))
            };
            if let Some(at) = line.match_indices(&written).map(|(at, _)| at).find(is_whole) {
                line.replace_range(at + sign.len()..at + written.len(), &format!("{{{name}}}"));
            }
        }
    }
}

struct Writer<'a> {
    processor: &'a Processor,
    renaming: Renaming<'a>,
    /// Each with the index of its line.
    labels: Vec<(&'a str, usize)>,
    callees: BTreeSet<String>,
}

impl Writer<'_> {
    fn line(&mut self, line: &str, index: usize) -> Result<Option<String>, Reason> {
        if line.ends_with(':') {
            return Ok(Some(format!("{}:", label_number(index))));
        }
        let Processor { isa, format, .. } = *self.processor;
        let (mnemonic, operands) = (mnemonic(line), operands(line));
        let register = |word| isa.inline()?.register(word);
        let is_name = |it: &&str| pieces(it).count() == 1;
        if let Some(name) = isa.jump_target(mnemonic, operands).filter(is_name)
            && let Some((before, after)) = line.rsplit_once(name)
        {
            let after = after.trim_start_matches("@PLT");
            return Ok(Some(format!("{before}{}{after}", self.destination(name, index)?)));
        }
        let without = |text: String, specifier: &&str| text.replace(specifier, "");
        let foreign = isa.local_specifiers().iter().fold(operands.to_owned(), without);
        if GLOBAL.iter().any(|it| foreign.contains(it)) {
            return Err(Reason::Unsupported(format!("its code refers to a global, in `{line}`")));
        }
        let mut text = escaped(&line[..line.len() - operands.len()]);
        for piece in pieces(operands) {
            let renamed =
                register(piece).and_then(|(it, modifier)| Some(((self.renaming)(it)?, modifier)));
            match (renamed, self.label(piece, index)) {
                (Some((_, None)), _) => return Ok(None),
                (Some((operand, Some(modifier))), _) => text += &placeholder(&operand, modifier),
                _ if piece == OWN_SYMBOL => text += "{own}",
                (_, Some(label)) => isa.push_label(&mut text, &label, format),
                _ if piece.starts_with(".L") => {
                    return Err(Reason::Unsupported(format!(
                        "its code leaves the shim, in `{line}`"
                    )));
                }
                _ => text += &escaped(piece),
            }
        }
        Ok(Some(text))
    }

    fn label(&self, name: &str, from: usize) -> Option<String> {
        let (_, index) = self.labels.iter().find(|(label, _)| *label == name)?;
        Some(format!("{}{}", label_number(*index), if *index > from { 'f' } else { 'b' }))
    }

    fn destination(&mut self, name: &str, from: usize) -> Result<String, Reason> {
        if let Some(label) = self.label(name, from) {
            return Ok(label);
        }
        if name.starts_with(".L") {
            return Err(Reason::Unsupported(format!("its code leaves the shim, for `{name}`")));
        }
        self.callees.insert(name.to_owned());
        // A `sym` operand would need a declaration, with which the user's own could clash.
        let Processor { isa, format, .. } = *self.processor;
        Ok(format.symbol(name) + isa.call_suffix(format))
    }
}

/// A label of only zeros and ones would be read as a binary number.
fn label_number(line: usize) -> String {
    format!("2{line}")
}

/// An operand as a template writes it.
pub(crate) fn placeholder(operand: &str, modifier: &str) -> String {
    if modifier.is_empty() { format!("{{{operand}}}") } else { format!("{{{operand}:{modifier}}}") }
}

fn escaped(text: &str) -> String {
    text.replace('{', "{{").replace('}', "}}")
}

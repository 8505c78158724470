//! Reading the assembly that LLVM prints.
//!
//! A function is what stands between its label and the label of its end, and its data is what it
//! refers to. Nothing else in a module is looked at, so a new directive there changes nothing.

use std::collections::{BTreeMap, BTreeSet};

use super::data;
use crate::generate::isa::{InlineIsa, Isa, Register};

/// Comments that a trial puts around the shim's code. Each is followed by registers.
pub(super) const BEGIN: &str = "shim-begin";
pub(super) const END: &str = "shim-end";

/// The start of the labels that LLVM puts around a function, and of the one that follows it.
const FUNCTION_LABEL: &str = ".Lfunc_";
const FUNCTION_END: &str = ".Lfunc_end";

/// Directives that put bytes among the instructions.
const EMITTING: [&str; 13] = [
    ".byte", ".fill", ".hword", ".inst", ".inst.n", ".inst.w", ".insn", ".long", ".quad", ".short",
    ".word", ".xword", ".zero",
];

/// Directives that describe a symbol, and put nothing into its section.
const DESCRIBING: [&str; 2] = [".size", ".type"];

/// The functions and constants of a module, as lines without comments and with single spaces.
#[derive(Default)]
pub(super) struct ModuleListing {
    functions: BTreeMap<String, Vec<String>>,
    /// Each constant by its label: any alignment, the label, and the values.
    constants: BTreeMap<String, Vec<String>>,
}

/// Some code, and the data that it refers to.
#[derive(Clone, Default)]
pub(super) struct FunctionListing {
    /// Labels, instructions, markers, and the directives among them.
    pub(super) code: Vec<String>,
    /// Constant pools and jump tables.
    pub(super) data: Vec<String>,
}

impl ModuleListing {
    pub(super) fn parse(text: &str, isa: &dyn Isa) -> Self {
        let (mut assembly, mut section) = (Self::default(), ".text".to_owned());
        let (mut function, mut constant, mut alignment) = (None, None, None);
        let statements = text.lines().filter_map(|line| statement(line, isa));
        for line in data::with_plain_labels(statements.collect()) {
            let label = line.strip_suffix(':').map(str::to_owned);
            if let Some(name) = section_name(&line) {
                (section, constant) = (name.to_owned(), None);
            } else if section.starts_with(".text") {
                match (&function, label) {
                    (_, Some(label)) if label.starts_with(FUNCTION_END) => function = None,
                    (None, Some(label)) if !label.starts_with(".L") => function = Some(label),
                    (Some(name), _) if !is_dispensable(&line, name, isa) => {
                        assembly.functions.entry(name.clone()).or_default().push(line);
                    }
                    _ => {}
                }
            } else if !section.starts_with(".rodata") {
                // Code that refers to another section is refused when it becomes a template.
            } else if mnemonic(&line) == ".p2align" {
                alignment = Some(line);
            } else if let Some(label) = label {
                // LLVM aligns only the first constant of a section, and pads between the others.
                let lines = alignment.iter().cloned().chain([line]).collect();
                assembly.constants.insert(constant.insert(label).clone(), lines);
            } else if let Some(lines) =
                constant.as_ref().and_then(|it| assembly.constants.get_mut(it))
                && !DESCRIBING.contains(&mnemonic(&line))
            {
                lines.push(line);
            }
        }
        assembly
    }

    /// A function, followed by those of the module that it reaches.
    pub(super) fn listing(&self, function: &str) -> FunctionListing {
        let mut listing = FunctionListing::default();
        listing.code.extend(self.functions.get(function).into_iter().flatten().cloned());
        let mut others =
            Vec::from_iter(self.functions.iter().filter(|(name, _)| *name != function));
        while let Some(index) = others.iter().position(|(name, _)| mentions(&listing.code, name)) {
            let (name, code) = others.remove(index);
            listing.append(name, code.iter().cloned());
        }
        let used = self.constants.iter().filter(|(label, _)| mentions(&listing.code, label));
        listing.data = used.flat_map(|(_, lines)| lines).cloned().collect();
        listing
    }
}

impl FunctionListing {
    /// Adds a function after its code.
    pub(super) fn append(&mut self, name: &str, code: impl IntoIterator<Item = String>) {
        self.code.push(format!("{name}:"));
        self.code.extend(code);
    }

    /// How many of its lines become machine code.
    pub(super) fn instructions(&self) -> usize {
        self.code.iter().filter(|line| is_instruction(line)).count()
    }
}

fn statement(line: &str, isa: &dyn Isa) -> Option<String> {
    if let Some(bytes) = data::string_as_bytes(line) {
        return Some(bytes);
    }
    let (statement, remark) = line.split_once(isa.comment()).unwrap_or((line, ""));
    let is_marker = [BEGIN, END].iter().any(|it| remark.trim_start().starts_with(it));
    let statement = if is_marker { remark } else { statement }.trim();
    (!statement.is_empty()).then(|| statement.replace('\t', " "))
}

fn section_name(line: &str) -> Option<&str> {
    match mnemonic(line) {
        ".section" => Some(operands(line).trim_start_matches('"')),
        name @ (".text" | ".data" | ".bss") => Some(name),
        _ => None,
    }
}

/// Whether a line of a function only describes it. Any other directive stays with its code.
fn is_dispensable(line: &str, function: &str, isa: &dyn Isa) -> bool {
    let is_about_it = |word: &str| word == function || word.starts_with(FUNCTION_LABEL);
    isa.is_dispensable(line)
        || line.starts_with('.') && !is_instruction(line) && pieces(line).any(is_about_it)
}

pub(crate) fn is_instruction(line: &str) -> bool {
    !line.ends_with(':') && (!line.starts_with('.') || EMITTING.contains(&mnemonic(line)))
}

fn mentions(lines: &[String], label: &str) -> bool {
    lines
        .iter()
        .filter(|line| is_instruction(line))
        .any(|line| line.contains(label) && pieces(operands(line)).any(|it| it == label))
}

pub(super) fn mnemonic(line: &str) -> &str {
    line.split(' ').next().unwrap_or_default()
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

pub(crate) fn registers_in(line: &str, isa: &dyn InlineIsa) -> Vec<Register> {
    pieces(operands(line)).filter_map(|word| Some(isa.register(word)?.0)).collect()
}

pub(super) fn registers(lines: &[String], isa: &dyn InlineIsa) -> BTreeSet<Register> {
    lines.iter().flat_map(|line| registers_in(line, isa)).collect()
}

#[cfg(test)]
mod tests {
    use intrinsics_core::Target;

    use super::*;

    const MODULE: &str = "\t.section\t.rodata.cst16,\"aM\",@progbits,16\n\t.p2align\t4, 0x0\n\
        .LCPI0_0:\n\t.quad\t1 # one\n.LCPI0_1:\n\t.quad\t2\n\t.text\n\t.globl\tf\nf:\n\
        \t.cfi_startproc\n\tpand\t.LCPI0_1(%rip), %xmm0\n\tretq\n.Lfunc_end0:\n\
        \t.size\tf, .Lfunc_end0-f\ng:\n\tpor\t.LCPI0_0(%rip), %xmm1\n.Lfunc_end1:\n";

    fn read(text: &str, function: &str) -> FunctionListing {
        let isa = crate::generate::isa::of(&Target::builtin("x86_64-unknown-linux-gnu").unwrap())
            .unwrap();
        ModuleListing::parse(text, isa).listing(function)
    }

    #[test]
    fn each_function_gets_its_own_code_and_constants() {
        let (f, g) = (read(MODULE, "f"), read(MODULE, "g"));
        assert_eq!(f.code, ["pand .LCPI0_1(%rip), %xmm0", "retq"]);
        assert_eq!(f.data, [".p2align 4, 0x0", ".LCPI0_1:", ".quad 2"]);
        assert_eq!((g.code.len(), &g.data[2]), (1, &".quad 1".to_owned()));
    }

    #[test]
    fn a_new_directive_anywhere_adds_no_instruction() {
        let lines: Vec<_> = MODULE.lines().collect();
        for directive in [".novel", ".novel 4, .Lfunc_end0, nop", ".novel f"] {
            for at in 0..=lines.len() {
                let text = [&lines[..at], &[directive], &lines[at..]].concat().join("\n");
                let counts = ["f", "g"].map(|function| read(&text, function).instructions());
                assert_eq!(counts, [2, 1], "{text}");
            }
        }
    }
}

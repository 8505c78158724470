//! A function of IR that has been read, and writing it out for a shim.

use std::collections::BTreeSet;
use std::ops::Range;

use intrinsics_db::{Signature, Type};
use intrinsics_ir::Global;
use intrinsics_rules::StableHash;

use super::call::IrCall;
use super::error::IrError;
use super::library::LibraryCall;
use super::origin::Origin;
use super::parts::{globals_in, likely_entries};
use super::stated::Stated;

/// A function of IR with its helpers and its constants, and with values for its const parameters.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct IrFunction {
    /// The signature of the entry.
    pub signature: Signature,
    /// The line of the entry's `define`.
    pub line: usize,
    /// The calls of intrinsics, function by function.
    pub calls: Vec<IrCall>,
    /// The calls of the C library.
    pub library_calls: Vec<LibraryCall>,
    /// The attributes that change the code of any of its functions.
    pub attributes: Vec<Stated>,
    /// Those that a function must have if the entry is inlined into it, as a `define` lists them.
    pub wrapper_attributes: String,
    /// Whether the entry runs in a mode of SME or has a state of it, and so can't be inlined.
    pub changes_mode: bool,
    /// What it was compiled for.
    pub origin: Origin,
    /// The line of the first instruction with a scalable vector.
    pub scalable_line: Option<usize>,
    /// Its `target datalayout`, if it has one.
    pub data_layout: Option<Stated>,
    /// The first instruction whose syntax is not known. LLVM's parser has better words for a slip, so
    /// it is asked first. The function must be refused even if that accepts it.
    pub unknown_syntax: Option<IrError>,
    pub(super) text: String,
    /// The changes that [`IrFunction::definition`] makes to `text`, sorted by their start.
    pub(super) edits: Vec<(Range<usize>, IrEdit)>,
}

/// What is done to a stretch of the text.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum IrEdit {
    Remove,
    Replace(String),
    /// It is the name of a function of the C library, and gets this one.
    Respell(String),
    /// It runs from the entry's `define` to its name, and gets another linkage and name.
    Head,
    /// It is the name of the part at this index, and gets one that can't clash.
    Name(usize),
    /// It lies between a function's parameters and its body, and gets other attributes beside its `own`.
    Attributes {
        own: String,
        is_entry: bool,
    },
    /// It is the number of a metadata node, and gets another.
    Node(u32),
    /// It is the call at this index, which may be skipped.
    Call(usize),
}

/// How [`IrFunction::definition`] writes a function.
#[derive(Clone, Copy)]
pub struct Naming<'a> {
    /// The entry's linkage. All other parts are internal.
    pub linkage: &'a str,
    /// The entry's name, with which those of the other parts start.
    pub name: &'a str,
    /// What each function gets.
    pub attributes: &'a str,
    /// Whether the helpers must be inlined, like the entry.
    pub inlines_helpers: bool,
}

impl IrFunction {
    /// The name of a text's entry, with its `@`. It stands in messages where a link name would.
    pub fn name_in(text: &str, entry: Option<&str>) -> String {
        let name = entry.or_else(|| likely_entries(text).first().copied()).unwrap_or_default();
        let is_unprintable = |letter: char| !letter.is_ascii_graphic() || "\"'\\".contains(letter);
        format!("@{}", name.replace(is_unprintable, ""))
    }

    /// The globals that a text names, without their `@`.
    pub fn callees_in(text: &str) -> impl Iterator<Item = &str> {
        globals_in(text)
    }

    /// The function under another name and with more attributes, and what it refers to.
    ///
    /// The first `skipped` calls are replaced by loads, which shows whether LLVM fails on one of them.
    pub fn definition(&self, naming: Naming<'_>, skipped: usize) -> String {
        let Naming { linkage, name, attributes, inlines_helpers } = naming;
        let (mut text, mut copied) = (String::new(), 0);
        for (range, edit) in &self.edits {
            let is_inside_earlier_edit = range.start < copied;
            if is_inside_earlier_edit {
                continue;
            }
            let replacement = match edit {
                IrEdit::Remove => " ".to_owned(),
                IrEdit::Replace(other) => format!(" {other} "),
                IrEdit::Head => {
                    format!("define {linkage} {} {}", self.signature.result, Global(name))
                }
                IrEdit::Respell(other) => other.clone(),
                IrEdit::Name(0) => Global(name).to_string(),
                IrEdit::Name(index) => Global(&format!("{name}.{index}")).to_string(),
                IrEdit::Attributes { own, is_entry } => {
                    let inlining = match is_entry {
                        true if self.changes_mode => "noinline",
                        false if !inlines_helpers => "",
                        _ => "alwaysinline",
                    };
                    format!(" {inlining} {attributes} {own} ")
                }
                IrEdit::Node(number) => format!("!{}", own_node_number(name, *number)),
                IrEdit::Call(index) if *index < skipped => stand_in(&self.calls[*index]),
                IrEdit::Call(_) => continue,
            };
            text.extend([&self.text[copied..range.start], &replacement]);
            text.extend(self.text[range.clone()].matches('\n'));
            copied = range.end;
        }
        text += &self.text[copied..];
        for declaration in
            BTreeSet::from_iter(self.library_calls.iter().map(LibraryCall::declaration))
        {
            text.extend([" ", &declaration]);
        }
        text
    }
}

/// Several functions may share a module, so the name of each chooses its range of numbers.
fn own_node_number(function: &str, number: u32) -> u32 {
    let hash = StableHash::of(function.as_bytes()).value() as u32;
    hash % 40_000 * 100_000 + number % 100_000
}

/// An instruction with the result type of a call, which the optimiser can't take away.
fn stand_in(call: &IrCall) -> String {
    match call.signature.as_ref().map(|signature| &signature.result) {
        None | Some(Type::Void) => "fence seq_cst".to_owned(),
        Some(result) => format!("load volatile {result}, ptr null"),
    }
}

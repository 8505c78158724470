//! A function of IR that has been read, and writing it out for a shim.

use std::ops::Range;

use intrinsics_db::{Signature, Type};
use intrinsics_ir::{Global, IrTokenKind, tokens};
use intrinsics_rules::StableHash;

use super::call::IrCall;
use super::error::IrError;

/// One function of IR, with values for its const parameters.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct IrFunction {
    /// The signature of the `define`.
    pub signature: Signature,
    /// The line of the `define`.
    pub line: usize,
    /// Its calls, in the order of the text.
    pub calls: Vec<IrCall>,
    /// The attributes that change its code, which a function that it is inlined into must have too.
    pub attributes: Vec<Stated>,
    /// The target features by which it forbids something, such as `strict-align`.
    pub restrictions: Vec<String>,
    /// Its `target datalayout`, if it has one.
    pub data_layout: Option<Stated>,
    /// The first instruction whose syntax is not known. LLVM's parser has better words for a slip, so
    /// it is asked first. The function must be refused even if that accepts it.
    pub unknown_syntax: Option<IrError>,
    pub(super) text: String,
    /// The changes that [`IrFunction::definition`] makes to `text`, sorted by their start.
    pub(super) edits: Vec<(Range<usize>, IrEdit)>,
}

/// Something that the text says, and where.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Stated {
    /// What it says, as IR.
    pub text: String,
    /// The line, from 1.
    pub line: usize,
}

/// What is done to a stretch of the text.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum IrEdit {
    Remove,
    Replace(String),
    /// It runs from `define` to the name, and gets another linkage and name.
    Head,
    /// It lies between the parameters and the body, and gets other attributes.
    Attributes,
    /// It is the number of a metadata node, and gets another.
    Node(u32),
    /// It is the call at this index, which may be skipped.
    Call(usize),
}

impl IrFunction {
    /// The name that a text defines, with its `@`. It stands in messages where a link name would.
    pub fn name_in(text: &str) -> String {
        let mut from_define = tokens(text).skip_while(|token| !token.is("define"));
        let name = from_define.find(|token| token.kind == IrTokenKind::Global);
        let is_unprintable = |letter: char| !letter.is_ascii_graphic() || "\"'\\".contains(letter);
        name.map_or("@", |token| token.text).replace(is_unprintable, "")
    }

    /// The globals that a text names, without their `@`.
    pub fn callees_in(text: &str) -> impl Iterator<Item = &str> {
        tokens(text).filter(|token| token.kind == IrTokenKind::Global).map(|token| token.name())
    }

    /// Its [attributes](IrFunction::attributes), as a `define` lists them.
    pub fn attribute_list(&self) -> String {
        Vec::from_iter(self.attributes.iter().map(|it| it.text.as_str())).join(" ")
    }

    /// The function under another name and with more attributes, and what it refers to.
    ///
    /// The first `skipped` calls are replaced by loads, which shows whether LLVM fails on one of them.
    pub fn definition(
        &self,
        linkage: &str,
        name: &str,
        attributes: &str,
        skipped: usize,
    ) -> String {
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
                IrEdit::Attributes => format!(" {attributes} {} ", self.attribute_list()),
                IrEdit::Node(number) => format!("!{}", own_node_number(name, *number)),
                IrEdit::Call(index) if *index < skipped => stand_in(&self.calls[*index]),
                IrEdit::Call(_) => continue,
            };
            text.extend([&self.text[copied..range.start], &replacement]);
            text.extend(self.text[range.clone()].matches('\n'));
            copied = range.end;
        }
        text + &self.text[copied..]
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

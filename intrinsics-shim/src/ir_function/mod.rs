//! The function of `#[llvm_intrinsic(ir = "define ...")]`.
//!
//! It is read without LLVM, because a build from `Intrinsics.lock` has none. That finds its
//! signature and calls, refuses what a shim can't have, and takes out what the text claims of its own
//! effects. The rest is left to LLVM's parser, with every line where it was.

mod attributes;
mod layout;
mod lexer;
mod reader;
#[cfg(test)]
mod tests;

use std::fmt::{self, Write};
use std::ops::Range;

use intrinsics_core::text::without_byte_order_mark;
use intrinsics_core::{Checker, Report, Target};
use intrinsics_db::{Lanes, Signature, Type};
use intrinsics_rules::StableHash;

pub use self::layout::LayoutDifference;
use self::lexer::{Kind, tokens};
use intrinsics_ir::Global;

/// One function of IR, with values for its const parameters.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct IrFunction {
    /// That of the `define`.
    pub signature: Signature,
    /// The line of the `define`.
    pub line: usize,
    /// In the order of the text.
    pub calls: Vec<IrCall>,
    /// The attributes that change its code, which a function that it is inlined into must have too.
    pub attributes: Vec<Stated>,
    /// The target features by which it forbids something, such as `strict-align`.
    pub restrictions: Vec<String>,
    /// Its `target datalayout`, if it has one.
    pub data_layout: Option<Stated>,
    text: String,
    /// Sorted by their start.
    edits: Vec<(Range<usize>, Edit)>,
}

/// Something that the text says, and where.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Stated {
    /// As it is written.
    pub text: String,
    /// From 1.
    pub line: usize,
}

/// A call of an intrinsic.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct IrCall {
    /// The intrinsic.
    pub link_name: String,
    /// `None` if a type is not understood.
    pub signature: Option<Signature>,
    /// Each argument that is a constant, with its type.
    pub constants: Vec<Option<String>>,
    /// From 1.
    pub line: usize,
}

/// What is wrong with the text. It prints as a clause.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct IrError {
    /// From 1.
    pub line: usize,
    /// A clause.
    pub message: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Edit {
    Remove,
    Replace(String),
    /// From `define` to the name.
    Head,
    /// Between the parameters and the body.
    Attributes,
    /// The metadata of this number.
    Node(u32),
    /// The call at this index.
    Call(usize),
}

impl IrCall {
    /// The calls of intrinsics in a module that LLVM has printed. Their lines mean nothing.
    pub fn all_in(module: &str) -> Vec<Self> {
        reader::calls(module)
    }

    /// Judges its name and its types.
    pub fn check(&self, checker: &Checker, target: &Target) -> Report {
        match &self.signature {
            Some(signature) => checker.check_ir_call(&self.link_name, signature, target),
            None => checker.check_name(&self.link_name, "a type is not understood", target),
        }
    }

    /// Whether it takes or gives a scalable vector, or a type that is not understood.
    pub fn has_scalable_vectors(&self) -> bool {
        let Some(signature) = &self.signature else { return true };
        let mut types = signature.params.iter().chain(signature.result.parts());
        types.any(|ty| ty.value().is_none_or(|ty| matches!(ty.lanes, Lanes::Scalable(_))))
    }

    /// The argument at a position, if it is an integer literal.
    pub fn integer(&self, position: usize) -> Option<i64> {
        self.constants.get(position)?.as_ref()?.split_whitespace().next_back()?.parse().ok()
    }
}

impl IrFunction {
    /// `constants` are the name and the value of each const parameter.
    pub fn parse(text: &str, constants: &[(&str, i64)]) -> Result<Self, IrError> {
        reader::read(substituted(text, constants)?)
    }

    /// The name that a text defines, with its `@`. It stands in messages where a link name would.
    pub fn name_in(text: &str) -> String {
        let mut rest = tokens(text).into_iter().skip_while(|it| !it.is("define"));
        rest.find(|it| it.kind == Kind::Global)
            .map_or("@", |it| it.text)
            .replace(|it: char| !it.is_ascii_graphic() || "\"'\\".contains(it), "")
    }

    /// The globals that a text names, without their `@`.
    pub fn callees_in(text: &str) -> impl Iterator<Item = &str> {
        let globals = tokens(text).into_iter().filter(|it| it.kind == Kind::Global);
        globals.map(|it| it.text[1..].trim_matches('"'))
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
        // Several functions may share a module, so each has its own numbers for metadata.
        let hash = StableHash::of(name.as_bytes()).value() as u32;
        let (mut text, mut done) = (String::new(), 0);
        for (range, edit) in &self.edits {
            if range.start < done || matches!(edit, Edit::Call(index) if *index >= skipped) {
                continue;
            }
            text += &self.text[done..range.start];
            _ = match *edit {
                Edit::Remove => write!(text, " "),
                Edit::Replace(ref other) => write!(text, " {other} "),
                Edit::Head => {
                    write!(text, "define {linkage} {} {}", self.signature.result, Global(name))
                }
                Edit::Attributes => write!(text, " {attributes} {} ", self.attribute_list()),
                Edit::Node(number) => {
                    write!(text, "!{}", hash % 40_000 * 100_000 + number % 100_000)
                }
                Edit::Call(index) => {
                    match self.calls[index].signature.as_ref().map(|it| &it.result) {
                        None | Some(Type::Void) => write!(text, "fence seq_cst"),
                        Some(result) => write!(text, "load volatile {result}, ptr null"),
                    }
                }
            };
            text.extend(self.text[range.clone()].matches('\n'));
            done = range.end;
        }
        text + &self.text[done..]
    }
}

/// The text with each `${NAME}` replaced, and without its comments.
fn substituted(text: &str, constants: &[(&str, i64)]) -> Result<String, IrError> {
    let (mut code, mut done) = (String::new(), 0);
    for comment in tokens(text).iter().filter(|it| it.kind == Kind::Comment) {
        code.extend(
            [&text[done..comment.start], " "].into_iter().chain(comment.text.matches('\n')),
        );
        done = comment.range().end;
    }
    code += &text[done..];
    let mut parts = code.split("${");
    let mut whole = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let (name, rest) = part.split_once('}').unwrap_or((part, ""));
        let Some((_, value)) = constants.iter().find(|it| it.0 == name) else {
            let name = name.lines().next().unwrap_or_default().escape_debug();
            let message = format!("`${{{name}}}` is not a const parameter");
            return Err(IrError { line: whole.split('\n').count(), message });
        };
        _ = write!(whole, "{value}{rest}");
    }
    Ok(whole)
}

/// The text as a request has it: the same however an editor indents it or ends its lines.
pub(crate) fn normalised(text: &str) -> String {
    let lines = without_byte_order_mark(text).trim_end().split('\n');
    Vec::from_iter(lines.map(|line| line.trim().replace('\r', " "))).join("\n")
}

/// Where a line of the IR stands in the literal or the file that it is from.
pub fn line_in_source<'s>(source: &'s str, ir: &str, line: usize) -> Option<&'s str> {
    let (mut rest, mut found) = (source, None);
    // An earlier line may have the same text, and one with an escape is not found at all.
    for wanted in ir.split('\n').take(line).map(str::trim) {
        found = rest.find(wanted).map(|at| {
            let (through, later) = rest.split_at(at + wanted.len());
            rest = later;
            &through[at..]
        });
    }
    found.filter(|it| !it.is_empty()).or_else(|| Some(source.lines().nth(line - 1)?.trim()))
}

impl fmt::Display for IrError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, at line {} of its IR", self.message, self.line)
    }
}

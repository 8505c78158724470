//! Attributes, and the other words that qualify a function, a parameter, a call or a global.

use crate::cursor::{Expected, IrCursor, Reading};
use crate::keywords::{Linkage, Opcode, is_tail_marker};
use crate::lexer::{IrToken, IrTokenKind};
use crate::value::TypedValue;

/// An attribute, or a word that stands among them, such as a linkage or a calling convention.
///
/// Every release of LLVM adds attributes, so any name is read. A caller that depends on what they
/// mean must compare them with a list of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct IrAttribute<'a> {
    /// How its name is written.
    pub kind: IrAttributeKind,
    /// Its name, without quotes or `#`.
    pub name: &'a str,
    /// What follows the name, without quotes or parentheses: `8` in `align 8`.
    pub value: Option<&'a str>,
    /// The whole attribute, as it is written.
    pub text: &'a str,
}

/// How the name of an attribute is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IrAttributeKind {
    /// `nounwind`, `align 8` or `memory(none)`
    Keyword,
    /// `"no-builtins"` or `"target-cpu"="znver4"`
    String,
    /// `#0`, which [`IrModule::expand`](crate::IrModule::expand) replaces with the group's attributes.
    Group,
}

impl<'a> IrAttribute<'a> {
    /// Whether it is the attribute with this keyword.
    pub fn is(&self, keyword: &str) -> bool {
        self.kind == IrAttributeKind::Keyword && self.name == keyword
    }

    pub(crate) fn read(cursor: &mut IrCursor<'a>) -> Reading<Self> {
        let kind = kind_of(&cursor.next).ok_or(Expected("an attribute"))?;
        let first = cursor.advance();
        let value = match kind {
            IrAttributeKind::Keyword => read_keyword_value(cursor, first.text)?,
            IrAttributeKind::String if cursor.eat("=") => Some(cursor.string()?),
            IrAttributeKind::String | IrAttributeKind::Group => None,
        };
        Ok(Self { kind, name: first.name(), value, text: cursor.since(first.start) })
    }

    /// Reads attributes up to a word for which `is_end` holds, or a token that starts none.
    pub(crate) fn read_until(
        cursor: &mut IrCursor<'a>,
        is_end: fn(&IrToken<'_>) -> bool,
    ) -> Reading<Vec<Self>> {
        let mut attributes = Vec::new();
        while kind_of(&cursor.next).is_some() && !is_end(&cursor.next) {
            attributes.push(Self::read(cursor)?);
        }
        Ok(attributes)
    }

    /// Reads the attributes at the end of a statement. A word at the start of a line ends them, so
    /// that a statement of an unknown kind is reported, and not taken for attributes.
    pub(crate) fn read_trailing(cursor: &mut IrCursor<'a>) -> Reading<Vec<Self>> {
        let mut attributes = Vec::new();
        while let Some(kind) = kind_of(&cursor.next) {
            let is_word = kind == IrAttributeKind::Keyword;
            if is_word && (cursor.is_at_line_start() || ends_attributes(cursor.next.text)) {
                break;
            }
            attributes.push(Self::read(cursor)?);
        }
        Ok(attributes)
    }
}

/// The linkage that one of these words gives, if any does.
pub(crate) fn written_linkage(words: &[IrAttribute<'_>]) -> Option<Linkage> {
    words.iter().find_map(|word| Linkage::from_keyword(word.text))
}

fn kind_of(token: &IrToken<'_>) -> Option<IrAttributeKind> {
    match token.kind {
        IrTokenKind::Word => Some(IrAttributeKind::Keyword),
        IrTokenKind::String => Some(IrAttributeKind::String),
        IrTokenKind::Group => Some(IrAttributeKind::Group),
        _ => None,
    }
}

/// Whether a word starts another statement, or the destinations of an `invoke`.
fn ends_attributes(word: &str) -> bool {
    matches!(word, "to" | "declare" | "define" | "attributes" | "target" | "source_filename")
        || matches!(word, "module" | "uselistorder")
        || word.starts_with('$')
        || is_tail_marker(word)
        || Opcode::from_keyword(word).is_some()
}

fn read_keyword_value<'a>(cursor: &mut IrCursor<'a>, keyword: &str) -> Reading<Option<&'a str>> {
    if cursor.next.is("(") {
        return cursor.skip_brackets().map(Some);
    }
    let value = match keyword {
        _ if cursor.eat("=") => cursor.name(IrTokenKind::Number, "a number")?,
        "align" | "cc" => cursor.name(IrTokenKind::Number, "a number")?,
        "section" | "partition" | "gc" | "code_model" => cursor.string()?,
        "prefix" | "prologue" | "personality" => {
            let start = cursor.next.start;
            TypedValue::read(cursor)?;
            cursor.since(start)
        }
        _ => return Ok(None),
    };
    Ok(Some(value))
}

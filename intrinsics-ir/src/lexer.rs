//! The tokens of textual IR.

use std::ops::Range;

/// What sort of token it is, as its first characters tell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IrTokenKind {
    /// A keyword, the name of a type such as `i32`, a comdat's `$name`, or `...`.
    Word,
    /// An integer or a float.
    Number,
    /// `name:`, which starts a block or a field of metadata.
    Label,
    /// `%name`
    Local,
    /// `@name`
    Global,
    /// `!name`, `!0`, `!"text"`, or the `!` before a tuple.
    Metadata,
    /// `#0`, the name of a group of attributes.
    Group,
    /// `#dbg_value` and the like.
    DebugRecord,
    /// `"text"`
    String,
    /// From `;` to the end of the line, or `/* .. */`.
    Comment,
    /// Any other character, or a quote that is never closed with all that follows it.
    Punctuation,
    /// The end of the text. [`tokens`] never gives it.
    End,
}

/// One token of textual IR.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct IrToken<'a> {
    /// Its sort.
    pub kind: IrTokenKind,
    /// The token as it is written, with its sigil and its quotes.
    pub text: &'a str,
    /// Its offset in the text that was split into tokens.
    pub start: usize,
}

impl<'a> IrToken<'a> {
    /// Whether it is written exactly so.
    pub fn is(&self, text: &str) -> bool {
        self.text == text
    }

    /// Its bytes in the text that was split into tokens.
    pub fn range(&self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }

    /// Its text without a sigil, a label's colon or quotes. Escapes stay as they are written.
    pub fn name(&self) -> &'a str {
        use IrTokenKind::{Global, Group, Label, Local, Metadata};
        let bare = match self.kind {
            Local | Global | Metadata | Group => &self.text[1..],
            Label => &self.text[..self.text.len() - 1],
            _ => self.text,
        };
        bare.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(bare)
    }
}

/// The tokens of any text, with its comments. They serve edits that don't depend on grammar.
pub fn tokens(text: &str) -> impl Iterator<Item = IrToken<'_>> {
    let mut position = 0;
    std::iter::from_fn(move || {
        let token = token_at(text, position);
        position = token.range().end;
        (token.kind != IrTokenKind::End).then_some(token)
    })
}

/// The text that a string or a name stands for. IR writes a byte as `\0A`, and a backslash as `\\`.
pub fn unescape(written: &str) -> String {
    String::from_utf8_lossy(&unescape_bytes(written)).into_owned()
}

/// The bytes that a string stands for, which need not be text.
pub fn unescape_bytes(written: &str) -> Vec<u8> {
    let digit = |byte: &u8| char::from(*byte).to_digit(16);
    let mut bytes = Vec::with_capacity(written.len());
    let mut rest = written.as_bytes();
    while let [first, later @ ..] = rest {
        rest = later;
        if *first != b'\\' {
            bytes.push(*first);
        } else if let [high, low, after @ ..] = later
            && let (Some(high), Some(low)) = (digit(high), digit(low))
        {
            bytes.push((high * 16 + low) as u8);
            rest = after;
        } else {
            bytes.push(b'\\');
            rest = later.strip_prefix(b"\\").unwrap_or(later);
        }
    }
    bytes
}

/// The first token that starts at `start` or after it.
pub(crate) fn token_at(text: &str, mut start: usize) -> IrToken<'_> {
    let bytes = text.as_bytes();
    while start < bytes.len() && matches!(bytes[start], b' ' | b'\t' | b'\n' | b'\r' | 0) {
        start += 1;
    }
    let (kind, end) = kind_and_end(text, start);
    IrToken { kind, text: &text[start..end], start }
}

fn kind_and_end(text: &str, start: usize) -> (IrTokenKind, usize) {
    use IrTokenKind::*;
    let bytes = text.as_bytes();
    let or_label = |kind, end: usize| match bytes.get(end) {
        Some(b':') => (Label, end + 1),
        _ => (kind, end),
    };
    let after_sigil = |kind| match bytes.get(start + 1) {
        Some(b'"') => {
            string_end(text, start + 1).map_or((Punctuation, text.len()), |it| (kind, it))
        }
        _ => (kind, name_end(bytes, start + 1)),
    };
    let Some(&first) = bytes.get(start) else { return (End, start) };
    match first {
        b'%' => after_sigil(Local),
        b'@' => after_sigil(Global),
        b'!' => after_sigil(Metadata),
        b'#' if bytes[start..].starts_with(b"#dbg_") => after_sigil(DebugRecord),
        b'#' => after_sigil(Group),
        b'"' => {
            string_end(text, start).map_or((Punctuation, text.len()), |it| or_label(String, it))
        }
        b'0'..=b'9' | b'-' | b'+' => or_label(Number, number_end(bytes, start)),
        _ if IS_NAME_BYTE[usize::from(first)] => or_label(Word, name_end(bytes, start)),
        _ => match comment_end(text, start) {
            Some(end) => (Comment, end),
            None => (Punctuation, start + text[start..].chars().next().map_or(1, char::len_utf8)),
        },
    }
}

/// For each byte, whether a name without quotes may hold it.
static IS_NAME_BYTE: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0_u8;
    while byte < 128 {
        table[byte as usize] =
            byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'$' | b'.' | b'_' | b'\\');
        byte += 1;
    }
    table
};

fn name_end(bytes: &[u8], mut end: usize) -> usize {
    while end < bytes.len() && IS_NAME_BYTE[usize::from(bytes[end])] {
        end += 1;
    }
    end
}

fn number_end(bytes: &[u8], start: usize) -> usize {
    let end = name_end(bytes, start + 1);
    let has_signed_exponent = matches!(bytes[end - 1..], [b'e' | b'E' | b'p' | b'P', b'+', ..]);
    if has_signed_exponent { name_end(bytes, end + 1) } else { end }
}

/// The offset after the quote that closes the one at `start`. A string has no quote inside.
fn string_end(text: &str, start: usize) -> Option<usize> {
    Some(start + text[start + 1..].find('"')? + 2)
}

/// The end of the comment at `start`, if one starts there.
fn comment_end(text: &str, start: usize) -> Option<usize> {
    let length = match text.as_bytes()[start..] {
        [b';', ..] => text[start..].find('\n'),
        [b'/', b'*', ..] => text[start + 2..].find("*/").map(|inside| inside + 4),
        _ => return None,
    };
    Some(length.map_or(text.len(), |length| start + length))
}

/// What a pair of brackets holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Bracketed {
    /// The statements of a function.
    Body,
    /// Part of one statement, so an `=` shows that the closing bracket is missing.
    List,
}

/// The offset of the bracket that closes the one at `start`, or else where the search had to stop.
///
/// Bodies and metadata are most of a module. This passes over them without making tokens.
pub(crate) fn closing_bracket(text: &str, start: usize, inside: Bracketed) -> usize {
    let bytes = text.as_bytes();
    let (open, close) = if bytes[start] == b'(' { (b'(', b')') } else { (b'{', b'}') };
    let (mut position, mut depth) = (start + 1, 1_usize);
    while position < bytes.len() {
        let byte = bytes[position];
        if !IS_NOTABLE[usize::from(byte)] {
            position += 1;
            continue;
        }
        if byte == open {
            depth += 1;
        } else if byte == close {
            depth -= 1;
        }
        if depth == 0 || (byte == b'=' && inside == Bracketed::List) {
            break;
        }
        position = match byte {
            b'"' => string_end(text, position).unwrap_or(text.len()),
            _ => comment_end(text, position).unwrap_or(position + 1),
        };
    }
    position
}

/// For each byte, whether [`closing_bracket`] has to look at it.
static IS_NOTABLE: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0_u8;
    while byte < 128 {
        table[byte as usize] =
            matches!(byte, b'(' | b')' | b'{' | b'}' | b'"' | b';' | b'/' | b'=');
        byte += 1;
    }
    table
};

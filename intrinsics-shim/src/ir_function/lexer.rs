//! The tokens of textual IR, as far as a shim's function needs them.

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// A keyword, a type or a number.
    Word,
    Label,
    /// `%name`
    Local,
    /// `@name`
    Global,
    /// `!name`, `!0`, or the `!` before a node or a string.
    Metadata,
    /// `#0`, or a debug record's `#dbg_value`.
    Hash,
    String,
    Comment,
    Punctuation,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token<'a> {
    pub(super) kind: Kind,
    pub(super) text: &'a str,
    pub(super) start: usize,
    /// From 1.
    pub(super) line: usize,
}

impl Token<'_> {
    pub(super) fn is(&self, text: &str) -> bool {
        self.text == text
    }

    pub(super) fn range(&self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }
}

pub(super) fn tokens(text: &str) -> Vec<Token<'_>> {
    let (mut tokens, mut start, mut line) = (Vec::new(), 0, 1);
    while let Some(first) = text[start..].chars().next() {
        let rest = &text[start..];
        let through = |from: usize, end: &str| {
            rest[from..].find(end).map_or(rest.len(), |at| from + at + end.len())
        };
        let name = |from: usize| match rest[from..].strip_prefix('"') {
            Some(_) => through(from + 1, "\""),
            None => rest[from..].find(|it| !is_letter(it)).map_or(rest.len(), |at| from + at),
        };
        let (kind, length) = match first {
            ';' => (Kind::Comment, rest.find('\n').unwrap_or(rest.len())),
            '/' if rest.starts_with("/*") => (Kind::Comment, through(2, "*/")),
            '"' => (Kind::String, name(0)),
            '%' => (Kind::Local, name(1)),
            '@' => (Kind::Global, name(1)),
            '!' => (Kind::Metadata, name(1)),
            '#' => (Kind::Hash, name(1)),
            _ if !is_letter(first) => (Kind::Punctuation, first.len_utf8()),
            _ if rest[name(0)..].starts_with(':') => (Kind::Label, name(0) + 1),
            _ => (Kind::Word, name(0)),
        };
        if !first.is_whitespace() {
            tokens.push(Token { kind, text: &rest[..length], start, line });
        }
        line += rest[..length].matches('\n').count();
        start += length;
    }
    tokens
}

fn is_letter(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || "-$._".contains(letter)
}

/// The length of the first token, or of the whole bracket that it opens.
pub(super) fn tree(tokens: &[Token<'_>]) -> usize {
    let mut depth = 0;
    let closes = |token: &Token<'_>| {
        match token.text {
            "(" | "[" | "{" | "<" => depth += 1,
            ")" | "]" | "}" | ">" => depth -= 1,
            _ => {}
        }
        depth <= 0
    };
    tokens.iter().position(closes).map_or(tokens.len(), |last| last + 1)
}

/// The entries of a list in brackets.
pub(super) fn entries<'t, 'a>(list: &'t [Token<'a>]) -> Vec<&'t [Token<'a>]> {
    let inside = list.get(1..list.len().saturating_sub(1)).unwrap_or_default();
    let (mut entries, mut start, mut at) = (Vec::new(), 0, 0);
    while at < inside.len() {
        if inside[at].is(",") {
            entries.push(&inside[start..at]);
            start = at + 1;
        }
        at += tree(&inside[at..]);
    }
    entries.extend(Some(&inside[start..]).filter(|last| !last.is_empty()));
    entries
}

//! Turns a file into tokens.

use super::{Delimiter, Token, TokenKind};
use crate::limits::{FILE_TOKENS, Limit};
use crate::{ReadError, SourceFile, Span, TokenFault};
use intrinsics_core::text::without_byte_order_mark;
use std::sync::Arc;

/// The ASCII bytes of identifiers. They are most of a file, and a table is the fastest test.
const IS_IN_WORD: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0_u8);
    while byte.is_ascii() {
        table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_';
        byte += 1;
    }
    table
};

/// Splits a file into tokens, whose brackets are balanced and measured.
pub(crate) fn tokenize(file: &Arc<SourceFile>) -> Result<Vec<Token>, ReadError> {
    let text = file.text();
    let mut lexer = RustLexer { text, position: preamble_length(text) };
    let mut tokens: Vec<Token> = Vec::with_capacity((text.len() / 6).min(FILE_TOKENS));
    let mut open_groups = Vec::new();
    loop {
        lexer.skip_while(|byte| byte.is_ascii_whitespace());
        let start = lexer.position;
        if start >= text.len() {
            break;
        }
        let error = |fault| {
            let length = text[start..].chars().next().map_or(0, char::len_utf8);
            ReadError::Tokens { span: Span::new(file, start..start + length), fault }
        };
        let Some(kind) = lexer.token().map_err(error)? else { continue };
        let span = Span::new(file, start..lexer.position);
        Limit::FILE_TOKENS.check(tokens.len()).map_err(|limit| limit.at(&span))?;
        match kind {
            TokenKind::Ident => {
                Limit::NAME.check(span.range().len()).map_err(|limit| limit.at(&span))?
            }
            TokenKind::Open(_) => {
                open_groups.push(tokens.len());
                Limit::NESTING.check(open_groups.len()).map_err(|limit| limit.at(&span))?;
            }
            TokenKind::Close(delimiter) => match open_groups.pop() {
                Some(open) if tokens[open].kind == TokenKind::Open(delimiter) => {
                    tokens[open].extent = (tokens.len() - open + 1) as u32
                }
                _ => return Err(error(TokenFault::UnopenedBracket)),
            },
            _ => {}
        }
        tokens.push(Token::new(span, kind));
    }
    match open_groups.pop() {
        Some(open) => Err(ReadError::Tokens {
            span: tokens[open].span.clone(),
            fault: TokenFault::UnclosedBracket,
        }),
        None => Ok(tokens),
    }
}

/// The bytes taken by a byte-order mark and a shebang line.
fn preamble_length(text: &str) -> usize {
    let rest = without_byte_order_mark(text);
    let is_attribute =
        |after: &str| ["[", "//", "/*"].iter().any(|start| after.trim_start().starts_with(start));
    match rest.strip_prefix("#!") {
        Some(after) if !is_attribute(after) => text.find('\n').unwrap_or(text.len()),
        _ => text.len() - rest.len(),
    }
}

struct RustLexer<'a> {
    text: &'a str,
    position: usize,
}

type Lexed<T> = Result<T, TokenFault>;

impl<'a> RustLexer<'a> {
    fn rest(&self) -> &'a [u8] {
        self.text.as_bytes().get(self.position..).unwrap_or_default()
    }

    fn skip_while(&mut self, accept: impl Fn(u8) -> bool) -> usize {
        let length = self.rest().iter().take_while(|&&byte| accept(byte)).count();
        self.position += length;
        length
    }

    fn take(&mut self, length: usize, kind: TokenKind) -> TokenKind {
        self.position += length;
        kind
    }

    /// Consumes a token, or returns `None` for a plain comment or unusual white space.
    fn token(&mut self) -> Lexed<Option<TokenKind>> {
        Ok(Some(match self.rest() {
            [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => self.word()?,
            [b'(', ..] => self.take(1, TokenKind::Open(Delimiter::Parenthesis)),
            [b')', ..] => self.take(1, TokenKind::Close(Delimiter::Parenthesis)),
            [b'[', ..] => self.take(1, TokenKind::Open(Delimiter::Bracket)),
            [b']', ..] => self.take(1, TokenKind::Close(Delimiter::Bracket)),
            [b'{', ..] => self.take(1, TokenKind::Open(Delimiter::Brace)),
            [b'}', ..] => self.take(1, TokenKind::Close(Delimiter::Brace)),
            [b'/', b'/' | b'*', ..] => return self.comment(),
            [b'0'..=b'9', ..] => self.number(),
            [b'"', ..] => self.quoted(b'"')?,
            [b'\'', ..] => self.character_or_lifetime()?,
            [b'.', b'.', b'.' | b'=', ..] => self.take(3, TokenKind::Punct),
            [b':', b':', ..] | [b'-' | b'=', b'>', ..] | [b'.', b'.', ..] => {
                self.take(2, TokenKind::Punct)
            }
            [byte, ..] if byte.is_ascii_punctuation() && !matches!(byte, b'\\' | b'`') => {
                self.take(1, TokenKind::Punct)
            }
            _ => match self.text[self.position..].chars().next() {
                Some(character) if is_blank(character) => {
                    self.position += character.len_utf8();
                    return Ok(None);
                }
                Some(character) if character.is_alphabetic() => self.word()?,
                _ => return Err(TokenFault::StrayCharacter),
            },
        }))
    }

    /// Consumes a comment, which is a token only if it is documentation.
    fn comment(&mut self) -> Lexed<Option<TokenKind>> {
        let kind = match self.rest() {
            [_, _, b'!', ..] => Some(TokenKind::DocComment { inner: true }),
            [_, b'/', b'/', b'/', ..] | [_, b'*', b'*', b'*' | b'/', ..] => None,
            [_, b'/', b'/', ..] | [_, b'*', b'*', ..] => {
                Some(TokenKind::DocComment { inner: false })
            }
            _ => None,
        };
        if self.rest().starts_with(b"//") {
            let line = &self.text[self.position..];
            self.position += line.find('\n').unwrap_or(line.len());
            return Ok(kind);
        }
        let mut depth = 0_usize;
        loop {
            match self.rest() {
                [b'/', b'*', ..] => (depth, self.position) = (depth + 1, self.position + 2),
                [b'*', b'/', ..] => (depth, self.position) = (depth - 1, self.position + 2),
                [] => return Err(TokenFault::UnclosedComment),
                _ => self.position += 1,
            }
            if depth == 0 {
                return Ok(kind);
            }
        }
    }

    fn skip_identifier(&mut self) {
        loop {
            self.skip_while(|byte| IS_IN_WORD[usize::from(byte)]);
            if self.rest().first().is_none_or(u8::is_ascii) {
                return;
            }
            match self.text[self.position..].chars().next() {
                Some(character) if !is_blank(character) => self.position += character.len_utf8(),
                _ => return,
            }
        }
    }

    /// An identifier, or a literal that starts with a letter.
    fn word(&mut self) -> Lexed<TokenKind> {
        let start = self.position;
        self.skip_identifier();
        match (&self.text.as_bytes()[start..self.position], self.rest()) {
            (b"b" | b"c", [b'"', ..]) => self.quoted(b'"'),
            (b"b", [b'\'', ..]) => self.quoted(b'\''),
            (b"r", [b'#', next, ..]) if !matches!(next, b'#' | b'"') => {
                self.position += 1;
                self.skip_identifier();
                Ok(TokenKind::Ident)
            }
            (b"r" | b"br" | b"cr", [b'"' | b'#', ..]) => self.raw_string(),
            _ => Ok(TokenKind::Ident),
        }
    }

    fn raw_string(&mut self) -> Lexed<TokenKind> {
        let closing = format!("\"{}", "#".repeat(self.skip_while(|byte| byte == b'#')));
        let content = self.text[self.position..].strip_prefix('"');
        let length = content
            .and_then(|content| content.find(&closing))
            .ok_or(TokenFault::UnclosedRawString)?;
        Ok(self.take(1 + length + closing.len(), TokenKind::Literal))
    }

    fn quoted(&mut self, quote: u8) -> Lexed<TokenKind> {
        self.position += 1;
        loop {
            self.skip_while(|byte| byte != quote && byte != b'\\');
            match self.rest() {
                [] => return Err(TokenFault::UnclosedLiteral),
                [b'\\', ..] => self.position += 2,
                _ => return Ok(self.take(1, TokenKind::Literal)),
            }
        }
    }

    fn character_or_lifetime(&mut self) -> Lexed<TokenKind> {
        let mut characters = self.text[self.position + 1..].chars();
        if matches!((characters.next(), characters.next()), (Some('\\'), _) | (_, Some('\''))) {
            return self.quoted(b'\'');
        }
        self.position += if self.rest().starts_with(b"'r#") { 3 } else { 1 };
        self.skip_identifier();
        Ok(TokenKind::Lifetime)
    }

    fn number(&mut self) -> TokenKind {
        let is_decimal = !self.rest().starts_with(b"0x");
        loop {
            self.skip_identifier();
            let after_exponent = is_decimal && self.text[..self.position].ends_with(['e', 'E']);
            let after_size = self.text[..self.position].ends_with("size");
            match self.rest() {
                [b'.', b'0'..=b'9', ..] => self.position += 1,
                [b'+' | b'-', b'0'..=b'9', ..] if after_exponent && !after_size => {
                    self.position += 1
                }
                [b'.', b' ' | b',' | b';' | b')' | b']' | b'}' | b'\r' | b'\n', ..] => {
                    return self.take(1, TokenKind::Literal);
                }
                _ => return TokenKind::Literal,
            }
        }
    }
}

fn is_blank(character: char) -> bool {
    character.is_whitespace() || matches!(character, '\u{200e}' | '\u{200f}')
}

//! Parses the statements of a block, and the other lists of code.
//!
//! Nothing is guessed. From the first token that is not understood, the rest of the list is
//! [`CodeKind::Unknown`].

use super::code::{Code, CodeKind, LetCode, MatchArm};
use super::{Delimiter, Fragment, Token, TokenCursor, TokenKind};
use crate::limits::NESTING;

/// An item starts with one of these words. The words of `NAMED_ITEMS` must also be followed by a name.
const ITEMS: [&str; 8] = ["enum", "extern", "impl", "mod", "struct", "trait", "type", "use"];
const NAMED_ITEMS: [&str; 5] = ["const", "fn", "macro", "static", "union"];

/// An expression that starts with one of these words and ends in braces is a whole statement.
const BLOCK_WORDS: [&str; 7] = ["const", "for", "if", "loop", "match", "unsafe", "while"];

#[derive(Default)]
pub(crate) struct CodeParser {
    /// How many expressions are open.
    depth: usize,
}

/// Consumes the outer attributes and doc comments that are next. Returns whether there were any.
pub(super) fn skip_attributes(cursor: &mut TokenCursor<'_>) -> bool {
    let before = cursor.rest.len();
    loop {
        let mut ahead = *cursor;
        let is_attribute = ahead.eat("#") && ahead.group(Delimiter::Bracket).is_some();
        if is_attribute {
            *cursor = ahead;
        } else if cursor.eat_kind(TokenKind::DocComment { inner: false }).is_none() {
            return cursor.rest.len() < before;
        }
    }
}

impl CodeParser {
    /// The statements of a block, or of a macro's expansion.
    pub(crate) fn statements<'t>(&mut self, tokens: &'t [Token]) -> Vec<Code<'t>> {
        self.list(tokens, Self::statement)
    }

    /// The arguments of a call, the elements of a tuple or an array, or the fields of a struct.
    pub(crate) fn elements<'t>(&mut self, tokens: &'t [Token]) -> Vec<Code<'t>> {
        self.list(tokens, |parser, cursor| {
            let element = parser.attributed(cursor, |parser, cursor| {
                if cursor.skipped().at(":") {
                    *cursor = cursor.skipped().skipped();
                }
                parser.expression(cursor)
            })?;
            (cursor.eat(",") || cursor.at(";") || cursor.is_empty()).then_some(element)
        })
    }

    fn list<'t>(
        &mut self,
        tokens: &'t [Token],
        entry: fn(&mut Self, &mut TokenCursor<'t>) -> Option<Code<'t>>,
    ) -> Vec<Code<'t>> {
        let (mut cursor, mut entries) = (TokenCursor::new(tokens), Vec::new());
        while !cursor.is_empty() {
            let rest = cursor.rest;
            if cursor.eat(";") {
                continue;
            }
            match entry(self, &mut cursor) {
                Some(code) => entries.push(code),
                None => {
                    entries.push(Code { tokens: rest, kind: CodeKind::Unknown });
                    break;
                }
            }
        }
        entries
    }

    /// Gives the tokens that `parse` consumes its kind. Fails if too much is open, which bounds recursion.
    pub(super) fn code<'t>(
        &mut self,
        cursor: &mut TokenCursor<'t>,
        parse: impl FnOnce(&mut Self, &mut TokenCursor<'t>) -> Option<CodeKind<'t>>,
    ) -> Option<Code<'t>> {
        let start = *cursor;
        self.depth += 1;
        let kind = if self.depth > 2 * NESTING { None } else { parse(self, cursor) };
        self.depth -= 1;
        Some(Code { kind: kind?, tokens: cursor.since(start) })
    }

    /// Parses what `inner` does, with any attributes before it.
    pub(super) fn attributed<'t>(
        &mut self,
        cursor: &mut TokenCursor<'t>,
        inner: impl FnOnce(&mut Self, &mut TokenCursor<'t>) -> Option<Code<'t>>,
    ) -> Option<Code<'t>> {
        let start = *cursor;
        if !skip_attributes(cursor) {
            return inner(self, cursor);
        }
        let kind = CodeKind::Attributed(inner(self, cursor)?.into());
        Some(Code { kind, tokens: cursor.since(start) })
    }

    fn statement<'t>(&mut self, cursor: &mut TokenCursor<'t>) -> Option<Code<'t>> {
        self.attributed(cursor, |parser, cursor| {
            let is_fragment = [Fragment::Item, Fragment::Stmt]
                .iter()
                .any(|it| cursor.at_kind(TokenKind::Open(Delimiter::Invisible(*it))));
            if is_fragment {
                return parser.code(cursor, |parser, cursor| {
                    Some(CodeKind::Parts(parser.statements(cursor.any_group()?)))
                });
            }
            if starts_item(*cursor) {
                return parser.code(cursor, |_, cursor| skip_item(cursor));
            }
            if ends_with_its_braces(*cursor) {
                return parser.block_statement(cursor);
            }
            let statement = if cursor.at("let") {
                parser.code(cursor, Self::let_statement)?
            } else {
                parser.expression(cursor)?
            };
            (cursor.at(";") || cursor.is_empty()).then_some(statement)
        })
    }

    /// Parses an expression that ends with its braces, unless a method or a `?` follows them.
    fn block_statement<'t>(&mut self, cursor: &mut TokenCursor<'t>) -> Option<Code<'t>> {
        let start = *cursor;
        let mut parts = vec![self.primary(cursor, true)?];
        if !cursor.at(".") && !cursor.at("?") {
            return parts.pop();
        }
        self.suffixes(cursor, &mut parts)?;
        Some(Code { tokens: cursor.since(start), kind: CodeKind::Parts(parts) })
            .filter(|_| cursor.at(";") || cursor.at(",") || cursor.is_empty())
    }

    fn let_statement<'t>(&mut self, cursor: &mut TokenCursor<'t>) -> Option<CodeKind<'t>> {
        cursor.eat("let");
        let pattern = cursor.until(|token| token.is(":") || token.is("=") || token.is(";"));
        let annotation = cursor.until_outside_angles(|token| token.is("="));
        let value = if cursor.eat("=") { Some(self.expression(cursor)?) } else { None };
        let otherwise = if cursor.eat("else") { Some(self.block(cursor)?) } else { None };
        Some(CodeKind::Let(LetCode { pattern, annotation, value, otherwise }.into()))
    }

    /// The arms between the braces of a `match`.
    pub(super) fn arms<'t>(&mut self, tokens: &'t [Token]) -> Option<Vec<MatchArm<'t>>> {
        let (mut cursor, mut arms) = (TokenCursor::new(tokens), Vec::new());
        while !cursor.is_empty() {
            let start = cursor;
            skip_attributes(&mut cursor);
            let pattern = cursor.until(|token| token.is("=>") || token.is("if"));
            let guard = if cursor.eat("if") { Some(self.expression(&mut cursor)?) } else { None };
            cursor.eat("=>").then_some(())?;
            let body = self.arm_body(&mut cursor)?;
            arms.push(MatchArm { tokens: cursor.since(start), pattern, guard, body });
            cursor.eat(",");
        }
        Some(arms)
    }

    fn arm_body<'t>(&mut self, cursor: &mut TokenCursor<'t>) -> Option<Code<'t>> {
        if ends_with_its_braces(*cursor) {
            return self.block_statement(cursor);
        }
        self.expression(cursor).filter(|_| cursor.at(",") || cursor.is_empty())
    }
}

/// Whether the expression that is next needs no `;` or `,` after it.
fn ends_with_its_braces(mut cursor: TokenCursor<'_>) -> bool {
    let start = cursor;
    if BLOCK_WORDS.iter().any(|word| cursor.at(word)) || cursor.at_kind(TokenKind::Lifetime) {
        return true;
    }
    if cursor.macro_call().is_none() {
        cursor.any_group();
    }
    let is_in_group = start.peek().is_some_and(|it| it.is_bracket() && !it.is_body());
    let mut visible = cursor.since(start).iter().rev().filter(|token| !token.is_invisible());
    !is_in_group && visible.next().is_some_and(|it| it.kind == TokenKind::Close(Delimiter::Brace))
}

fn starts_item(mut cursor: TokenCursor<'_>) -> bool {
    let start = cursor;
    cursor.visibility();
    if !cursor.since(start).is_empty() {
        return true;
    }
    cursor.qualifiers();
    let next = cursor.skipped();
    let is_named = next.at_kind(TokenKind::Ident) && !next.at("move") && !next.at("as");
    ITEMS.iter().any(|word| cursor.at(word))
        || is_named && NAMED_ITEMS.iter().any(|word| cursor.at(word))
        || cursor.at("macro_rules") && next.at("!")
}

fn skip_item<'t>(cursor: &mut TokenCursor<'t>) -> Option<CodeKind<'t>> {
    cursor.visibility();
    if cursor.eat("macro_rules") {
        // Its `!`, its name and its rules follow.
        *cursor = cursor.skipped().skipped().skipped();
    } else {
        cursor.item();
    }
    Some(CodeKind::Item)
}

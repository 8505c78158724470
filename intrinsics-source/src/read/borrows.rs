//! Finds the variables that an unoptimised build keeps in memory, where they are no constants.

use crate::syntax::{Delimiter, Token, TokenCursor, TokenKind};
use std::ops::Range;

/// An operator after one of these words is a prefix.
const BEFORE_OPERAND: [&str; 8] =
    ["async", "break", "if", "in", "match", "move", "return", "while"];

/// Arms of more tokens than this are taken to have a guard, so that the search takes linear time.
const MAX_ARMS: usize = 512;

/// Whether `scope`, the tokens after a `let`, may borrow or capture the variable `name`.
pub(super) fn may_borrow(scope: &[Token], name: &str) -> bool {
    // The macro call or the closure that the search is in. Either may borrow anything.
    let mut opaque = 0..0;
    scope.iter().enumerate().any(|(index, token)| {
        let (before, after) = (&scope[..index], TokenCursor::new(&scope[index + 1..]));
        if index >= opaque.end {
            let Range { start, end } = opaque_part(before, token, after);
            opaque = index + 1 + start..index + 1 + end;
        } else if index >= opaque.start
            && (token.ident() == Some(name) || is_in_format(token, name))
        {
            return true;
        }
        // A `ref` pattern borrows what it matches, and a future stores its variables.
        ["ref", "await", "yield"].iter().any(|word| token.is(word))
            || token.ident() == Some(name)
                && (after.at(".") || is_borrow(before) || is_implicit_borrow(before, after.rest))
    })
}

/// Whether the variable between `before` and `after` may be borrowed with no `&`. A guard borrows
/// what is matched, and an overloaded comparison borrows its operands.
fn is_implicit_borrow(mut before: &[Token], mut after: &[Token]) -> bool {
    while let ([outer @ .., open], [close, rest @ ..]) = (before, after)
        && matches!(open.kind, TokenKind::Open(Delimiter::Parenthesis | Delimiter::Invisible(_)))
        && matches!(close.kind, TokenKind::Close(_))
        && (open.is_invisible() || !ends_operand(outer))
    {
        (before, after) = (outer, rest);
    }
    if before.last().is_some_and(|it| it.is("match"))
        && let Some(arms) = TokenCursor::new(after).body()
    {
        return arms.len() > MAX_ARMS || arms.iter().any(|it| it.is("if"));
    }
    may_be_overloaded_comparison(after.iter()) || may_be_overloaded_comparison(before.iter().rev())
}

/// Whether the tokens that lead away from a variable compare it with more than a literal.
fn may_be_overloaded_comparison<'t>(away: impl Iterator<Item = &'t Token>) -> bool {
    let mut away = away.peekable();
    let mut operator = String::new();
    while let Some(sign) = away.next_if(|it| ["=", "!", "<", ">"].iter().any(|sign| it.is(sign))) {
        operator += sign.text();
    }
    if ["", "=", "!", "<<", ">>"].contains(&operator.as_str()) {
        return false;
    }
    let is_literal = away.next().is_some_and(|it| it.kind == TokenKind::Literal);
    let ends_there = match away.next() {
        Some(next) if next.is("&") || next.is("|") => {
            away.next().is_some_and(|it| it.is(next.text()))
        }
        Some(next) => next.kind != TokenKind::Punct || next.is(";") || next.is(","),
        None => true,
    };
    !(is_literal && ends_there)
}

/// The tokens in `after` that are a macro's arguments, a closure's body or an `async` block.
fn opaque_part(before: &[Token], token: &Token, after: TokenCursor<'_>) -> Range<usize> {
    let (mut start, mut end) = (0, after);
    if token.is("!") && ends_operand(before) && after.peek().is_some_and(Token::is_bracket) {
        end.tree();
    } else if token.is("async") || token.is("|") && is_prefix(before, "|") {
        let is_close = |it: &Token| matches!(it.kind, TokenKind::Close(_));
        if token.is("|") {
            end.until(|it| it.is("|") || is_close(it));
            start = end.since(after).len();
        }
        // A comma may be between angles, so the closure is taken to last for the whole statement.
        end.until(|it| it.is(";") || is_close(it));
    }
    start..end.since(after).len()
}

/// Whether `token` may be a format string that names the variable, such as `"{name}"`.
fn is_in_format(token: &Token, name: &str) -> bool {
    let mut words = token.text().split(|it: char| !it.is_alphanumeric() && it != '_');
    token.kind == TokenKind::Literal && token.text().contains('{') && words.any(|word| word == name)
}

/// Whether `before` ends in `&` or `&raw const`, and perhaps some opening parentheses.
fn is_borrow(mut before: &[Token]) -> bool {
    while let [rest @ .., last] = before
        && matches!(last.kind, TokenKind::Open(Delimiter::Parenthesis | Delimiter::Invisible(_)))
    {
        before = rest;
    }
    let [rest @ .., last] = before else { return false };
    last.is("const") || last.is("&") && is_prefix(rest, "&")
}

/// Whether a `sign` after `before` starts an operand, and is not a binary operator or half of one.
fn is_prefix(before: &[Token], sign: &str) -> bool {
    match before {
        [rest @ .., last] if last.is(sign) => !ends_operand(rest),
        _ => !ends_operand(before),
    }
}

fn ends_operand(tokens: &[Token]) -> bool {
    tokens.last().is_some_and(|last| match last.kind {
        TokenKind::Ident => !BEFORE_OPERAND.contains(&last.text()),
        TokenKind::Close(delimiter) => delimiter != Delimiter::Brace,
        kind => kind == TokenKind::Literal,
    })
}

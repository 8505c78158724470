//! Finds where statements, arms and arguments end, without parsing expressions.

use crate::syntax::{Delimiter, Token, TokenCursor, TokenKind, string_value, ungroup};

/// What a pair of brackets holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ListKind {
    Arms,
    Statements,
    Elements,
}

impl ListKind {
    pub(super) fn of(tokens: &[Token]) -> Self {
        let mut cursor = TokenCursor::new(tokens);
        cursor.until(|token| token.is("=>") || token.is(";"));
        cursor.peek().map_or(Self::Elements, |token| {
            if token.is(";") { Self::Statements } else { Self::Arms }
        })
    }
}

/// Consumes the statement, arm or element that an attribute applies to. If its end is unclear, more
/// is consumed.
pub(super) fn attributed<'t>(cursor: &mut TokenCursor<'t>, list: ListKind) -> &'t [Token] {
    let start = *cursor;
    if list == ListKind::Arms {
        cursor.until(|token| token.is("=>"));
    }
    if cursor.at("|") || cursor.eat("move") && cursor.at("|") {
        // The commas between a closure's parameters don't end it.
        cursor.tree();
        cursor.until(|token| token.is("|"));
    }
    let is_binding = cursor.at("let");
    while let Some([token, ..]) = cursor.tree() {
        let starts_another = cursor.at("#")
            || cursor.at_kind(TokenKind::Ident)
                && !["else", "in", "as"].iter().any(|it| cursor.at(it));
        let separator = if list == ListKind::Statements { ";" } else { "," };
        if token.is(separator) || token.is_body() && starts_another && !is_binding {
            break;
        }
    }
    cursor.since(start)
}

/// A path, and what is between the angles of its `::<..>`.
type PathExpression<'t> = (&'t [Token], &'t [Token]);

/// Consumes a path, or a macro fragment that is a path and is called.
pub(super) fn path_expression<'t>(cursor: &mut TokenCursor<'t>) -> Option<PathExpression<'t>> {
    if let Some(path) = called_fragment(*cursor) {
        cursor.tree();
        return Some(path);
    }
    let start = *cursor;
    cursor.eat_kind(TokenKind::Ident).or_else(|| cursor.eat_kind(TokenKind::DollarCrate))?;
    while cursor.at("::") && cursor.skipped().at_kind(TokenKind::Ident) {
        *cursor = cursor.skipped().skipped();
    }
    let path = cursor.since(start);
    let has_generics = cursor.at("::") && cursor.skipped().at("<") && cursor.eat("::");
    Some((path, if has_generics { cursor.angles() } else { &[] }))
}

/// The path that `$f` stands for, if `$f(..)` is next.
pub(super) fn called_fragment(mut cursor: TokenCursor<'_>) -> Option<PathExpression<'_>> {
    cursor.peek().filter(|token| token.is_invisible())?;
    let mut inside = TokenCursor::new(ungroup(cursor.tree()?));
    cursor.group(Delimiter::Parenthesis)?;
    inside.peek().filter(|token| !token.is_invisible())?;
    path_expression(&mut inside).filter(|_| inside.is_empty())
}

/// The features in `cfg!(target_feature = "..")`.
pub(super) fn tested_features(tokens: &[Token]) -> impl Iterator<Item = String> {
    let calls = tokens.windows(3).enumerate().filter(|(_, it)| it[0].is("cfg") && it[1].is("!"));
    let predicates = calls.map(|(index, it)| &tokens[index + 2..][..it[2].extent as usize]);
    let tails = predicates.flat_map(|it| (0..it.len()).map(|start| TokenCursor::new(&it[start..])));
    tails.filter_map(|mut tail| {
        (tail.eat("target_feature") && tail.eat("=")).then(|| string_value(tail.tree()?))?
    })
}

/// Splits at the commas that are not between the angles of `::<..>`.
pub(super) fn split_arguments(tokens: &[Token]) -> impl Iterator<Item = &[Token]> {
    let mut cursor = TokenCursor::new(tokens);
    std::iter::from_fn(move || {
        let start = cursor;
        while !cursor.is_empty() && !cursor.at(",") {
            if cursor.tree().is_some_and(|tree| tree[0].is("::")) {
                cursor.angles();
            }
        }
        let argument = cursor.since(start);
        cursor.tree();
        (!argument.is_empty()).then_some(argument)
    })
}

/// `+=` and the like, but not `==` or `<=`.
pub(super) fn is_compound_assignment(first: &Token, second: &Token) -> bool {
    second.is("=") && ["+", "-", "*", "/", "%", "|", "&", "^"].iter().any(|it| first.is(it))
}

/// What follows `if`, `match` or `while`, up to its braces or to the `=>` of a guarded arm.
pub(super) fn test_of_branch(mut cursor: TokenCursor<'_>) -> &[Token] {
    let start = cursor;
    while cursor
        .until(|token| token.is_body() || token.is("=>"))
        .last()
        .is_some_and(|last| last.is("const") || last.is("unsafe"))
    {
        cursor.tree();
    }
    cursor.since(start)
}

/// Whether a path may name a function, given what follows it. It may be a field's name, a module's,
/// or a pattern.
pub(super) fn may_be_function(after: TokenCursor<'_>) -> bool {
    !(after.at(":") || after.at("=>") || after.at("::") && !after.skipped().at("<"))
}

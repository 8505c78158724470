//! The expressions that name a run-time variable, and may be constant all the same.

use super::expressions::split_arguments;
use crate::syntax::{Delimiter, Token, TokenCursor, TokenKind, ungroup};

/// These functions may give a constant even for a run-time variable.
const SIZE_FUNCTIONS: [&str; 3] = ["len", "size_of_val", "align_of_val"];

/// Only so many tokens of a test are looked at, so that the time taken is linear.
const MAX_TEST: usize = 512;

/// Whether the value, or a field of it, may not depend on the run-time variables that `expression`
/// names. `is_run_time` tells whether a part names one.
pub(super) fn may_drop_variables(
    expression: &[Token],
    is_run_time: &dyn Fn(&[Token]) -> bool,
) -> bool {
    let expression = ungroup(expression);
    let is_dropping = |(index, token): (usize, &Token)| {
        let after = TokenCursor::new(&expression[index + 1..]);
        if token.is("if") || token.is("match") {
            // A constant test may choose a constant branch.
            return !is_run_time(after.within(MAX_TEST).until(Token::is_body));
        }
        if token.kind == TokenKind::Open(Delimiter::Brace) {
            let inside = &expression[index + 1..][..token.extent as usize - 2];
            return has_statements(inside);
        }
        // A branch that leaves gives no value, so the one that remains may give a constant.
        if ["return", "break", "continue"].iter().any(|word| token.is(word)) {
            return true;
        }
        SIZE_FUNCTIONS.iter().any(|word| token.is(word))
            && after.peek().is_some_and(|it| it.is_bracket() || it.is("::"))
    };
    expression.iter().enumerate().any(is_dropping)
        || fields(expression).is_some_and(|it| !split_arguments(it).all(is_run_time))
}

/// Whether the inside of a block may have a statement before its value.
fn has_statements(inside: &[Token]) -> bool {
    let mut cursor = TokenCursor::new(inside);
    while let Some([first, ..]) = cursor.tree() {
        let goes_on = !cursor.is_empty() && !cursor.at("else") && !cursor.at(",");
        if first.is(";") || first.is_body() && goes_on {
            return true;
        }
    }
    false
}

/// The inside of the tuple, array or struct that `expression` starts with.
fn fields(expression: &[Token]) -> Option<&[Token]> {
    let mut cursor = TokenCursor::new(expression);
    let is_struct = cursor.peek()?.text().starts_with(char::is_uppercase)
        && cursor.skipped().peek().is_some_and(Token::is_body);
    if is_struct {
        cursor.tree();
    }
    cursor.any_group()
}

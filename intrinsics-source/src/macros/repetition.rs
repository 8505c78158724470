//! The syntax of `$(..)*`, which both sides of a rule share.

use super::fragment;
use crate::syntax::{Token, TokenCursor, TokenKind};

/// Consumes the separator and the operator that follow `$(..)`.
pub(super) fn repetition_suffix<'a>(
    cursor: &mut TokenCursor<'a>,
) -> Option<(&'a [Token], &'a Token)> {
    let is_operator = |token: &&Token| token.is("*") || token.is("+") || token.is("?");
    let start = *cursor;
    // In `$(..)+*` the first sign is a separator.
    let doubled =
        cursor.at("+") && cursor.skipped().peek().is_some_and(|next| next.is("*") || next.is("+"));
    if doubled || cursor.peek().filter(is_operator).is_none() {
        if matches!(cursor.peek()?.kind, TokenKind::Open(_)) {
            return None;
        }
        fragment::token_tree(cursor)?;
    }
    let separator = cursor.since(start);
    Some((separator, cursor.tree()?.first().filter(is_operator)?))
}

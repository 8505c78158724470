//! Small questions about the tokens of an expression.

use crate::syntax::{Token, TokenCursor, string_value};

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

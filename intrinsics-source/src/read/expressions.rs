//! Where the parts of a function's body end, without a grammar of expressions.

use crate::syntax::{Cursor, Kind, Token, string_value};

/// Consumes the statement, arm or element that an attribute is on. In doubt it takes too much.
pub(super) fn attributed<'t>(cursor: &mut Cursor<'t>, is_among_arms: bool) -> &'t [Token] {
    let start = *cursor;
    if is_among_arms {
        cursor.until(|token| token.is("=>"));
    }
    let is_binding = cursor.at("let");
    while let Some([token, ..]) = cursor.tree() {
        let starts_another = cursor.at("#")
            || cursor.at_kind(Kind::Ident) && !["else", "in", "as"].iter().any(|it| cursor.at(it));
        let is_among_statements = || cursor.has_ahead(";");
        if token.is(";")
            || !is_binding
                && (token.is_body() && starts_another
                    || token.is(",") && (is_among_arms || !is_among_statements()))
        {
            break;
        }
    }
    cursor.since(start)
}

/// The features in `cfg!(target_feature = "..")`.
pub(super) fn tested_features(tokens: &[Token]) -> impl Iterator<Item = String> {
    let calls = tokens.windows(3).enumerate().filter(|(_, it)| it[0].is("cfg") && it[1].is("!"));
    let predicates = calls.map(|(index, it)| &tokens[index + 2..][..it[2].extent as usize]);
    let tails = predicates.flat_map(|it| (0..it.len()).map(|start| Cursor::new(&it[start..])));
    tails.filter_map(|mut tail| {
        (tail.eat("target_feature") && tail.eat("=")).then(|| string_value(tail.tree()?))?
    })
}

/// Splits at the commas that are not between the angles of `::<..>`.
pub(super) fn split_arguments(tokens: &[Token]) -> impl Iterator<Item = &[Token]> {
    let mut cursor = Cursor::new(tokens);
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

/// `=` or `+=` and the like, but not `==` or `<=`.
pub(super) fn is_assignment(first: &Token, second: &Token) -> bool {
    first.is("=") && !second.is("=")
        || second.is("=") && ["+", "-", "*", "/", "%", "|", "&", "^"].iter().any(|it| first.is(it))
}

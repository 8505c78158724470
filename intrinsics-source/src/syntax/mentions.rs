//! Finds `#[llvm_intrinsic]` on a function among tokens that are not parsed, such as a macro's rules.

use super::{ATTRIBUTE, Delimiter, Token, TokenCursor, link_name_mentions};

/// One token of each attribute that seems to ask for a shim, and has no link name to be found by.
pub(crate) fn attribute_mentions<'a>(
    tokens: &'a [Token],
    prefix: &str,
) -> impl Iterator<Item = &'a Token> {
    let starts = tokens.iter().enumerate().filter(|(_, token)| token.is("#"));
    starts.filter_map(move |(index, _)| {
        let meta = TokenCursor::new(&tokens[index + 1..]).group(Delimiter::Bracket)?;
        let asks_for_shim = |window: &&[Token]| match window {
            [word, sign, ..] if word.is("ir") => sign.is("="),
            // A macro's call or variable gives the intrinsic's name. The attribute of a block has none.
            [word, _, first, second] if word.is(ATTRIBUTE) => first.is("$") || second.is("!"),
            _ => false,
        };
        let found = meta.windows(4).find(asks_for_shim)?;
        link_name_mentions(meta, prefix).next().is_none().then_some(&found[0])
    })
}

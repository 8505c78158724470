//! Reads the `#![feature(..)]` attributes of a crate's root.

use crate::syntax::{Delimiter, Token, TokenCursor, TokenKind, predicate, span_of, split_commas};
use crate::{CfgCondition, Gate, Span};

/// The gates in the inner attributes that `tokens` start with.
pub(super) fn gates(tokens: &[Token]) -> Vec<Gate> {
    let (mut cursor, mut gates) = (TokenCursor::new(tokens), Vec::new());
    loop {
        while cursor.eat_kind(TokenKind::DocComment { inner: true }).is_some() {}
        let start = cursor;
        if !(cursor.eat("#") && cursor.eat("!")) {
            return gates;
        }
        let Some(meta) = cursor.group(Delimiter::Bracket) else { return gates };
        let Some(whole) = span_of(cursor.since(start)) else { return gates };
        add(meta, &CfgCondition::TRUE, &with_its_line(&whole), &mut gates);
    }
}

/// Adds the gates of a `feature(..)` or a `cfg_attr(..)`. To delete its only entry, `whole` is deleted.
fn add(meta: &[Token], condition: &CfgCondition, whole: &Span, gates: &mut Vec<Gate>) {
    let mut cursor = TokenCursor::new(meta);
    let (name, list) = (cursor.ident(), cursor.any_group().unwrap_or_default());
    let entries: Vec<_> = split_commas(list).filter_map(|it| Some((it, span_of(it)?))).collect();
    let (condition, entries) = match (name, &entries[..]) {
        (Some("cfg_attr"), [(first, _), rest @ ..]) => {
            (condition.and(&predicate(first, None)), rest)
        }
        (Some("feature"), all) => (condition.clone(), all),
        _ => return,
    };
    for (index, (tokens, span)) in entries.iter().enumerate() {
        let earlier = index.checked_sub(1).map(|index| &entries[index]);
        let extent = match (entries.get(index + 1), earlier) {
            (Some((_, next)), _) => Span::new(span.file(), span.range().start..next.range().start),
            (_, Some((_, last))) => Span::new(span.file(), last.range().end..span.range().end),
            _ => whole.clone(),
        };
        if name == Some("feature") {
            gates.push(Gate { name: span.clone(), condition: condition.clone(), extent });
        } else {
            add(tokens, &condition, &extent, gates);
        }
    }
}

/// The span, and the end of its line if nothing else stands there.
fn with_its_line(span: &Span) -> Span {
    let range = span.range();
    let rest = span.file().text()[range.end..].split_inclusive('\n').next().unwrap_or_default();
    let is_alone = span.line_column().1 == 1 && rest.trim().is_empty();
    let end = if is_alone { range.end + rest.len() } else { range.end };
    Span::new(span.file(), range.start..end)
}

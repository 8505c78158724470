//! How far each kind of macro variable reaches.
//!
//! Only a few tokens may follow an expression, a pattern or a statement in a rule, so their ends
//! are found without parsing them.

use crate::limits::Limit;
use crate::syntax::{
    Delimiter, Fragment, GrammarError, NoExpansion, RustAttributes, RustParser, Token, TokenCursor,
    TokenKind, ungroup,
};

/// The operators that are one token to a macro but several to our lexer, longest first.
const COMPOUND_OPERATORS: [&str; 18] = [
    "<<=", ">>=", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "+=", "-=", "*=", "/=", "%=",
    "^=", "&=", "|=",
];

/// Keywords that start neither a type nor an expression.
const ITEM_KEYWORDS: [&str; 12] =
    ["as", "else", "enum", "in", "let", "mod", "mut", "pub", "struct", "trait", "type", "where"];

pub(super) fn named(specifier: &str) -> Option<Fragment> {
    Some(match specifier {
        "block" => Fragment::Block,
        "expr" => Fragment::Expr,
        "ident" => Fragment::Ident,
        "item" => Fragment::Item,
        "lifetime" => Fragment::Lifetime,
        "literal" => Fragment::Literal,
        "meta" => Fragment::Meta,
        "pat" => Fragment::Pat,
        "pat_param" => Fragment::PatParam,
        "path" => Fragment::Path,
        "stmt" => Fragment::Stmt,
        "tt" => Fragment::Tt,
        "ty" => Fragment::Ty,
        "vis" => Fragment::Vis,
        _ => return None,
    })
}

/// Consumes a fragment, if one is next. On failure the cursor is left anywhere.
pub(super) fn consume(fragment: Fragment, cursor: &mut TokenCursor<'_>) -> Result<bool, Limit> {
    let Some(first) = cursor.peek() else { return Ok(fragment == Fragment::Vis) };
    if fragment != Fragment::Expr && cursor.group(Delimiter::Invisible(fragment)).is_some() {
        return Ok(true);
    }
    let starts_item = || ITEM_KEYWORDS.iter().any(|keyword| first.is(keyword));
    Ok(match fragment {
        Fragment::Tt => token_tree(cursor).is_some(),
        Fragment::Ident => {
            let is_name = matches!(first.kind, TokenKind::Ident | TokenKind::DollarCrate);
            is_name && !first.is("_") && cursor.tree().is_some()
        }
        Fragment::Lifetime => cursor.eat_kind(TokenKind::Lifetime).is_some(),
        Fragment::Block => cursor.group(Delimiter::Brace).is_some(),
        Fragment::Literal => literal(cursor),
        Fragment::Vis => {
            cursor.visibility();
            true
        }
        Fragment::Ty => !starts_item() && parsed(RustParser::new(&mut NoExpansion).ty(cursor))?,
        Fragment::Path => !starts_item() && parsed(RustParser::new(&mut NoExpansion).path(cursor))?,
        Fragment::Meta => {
            let has_path = parsed(RustParser::new(&mut NoExpansion).path(cursor))?;
            if cursor.peek().is_some_and(Token::is_bracket) {
                cursor.tree();
            } else if cursor.eat("=") {
                return Ok(has_path && expression(cursor));
            }
            has_path
        }
        Fragment::Expr => !starts_item() && expression(cursor),
        Fragment::Pat | Fragment::PatParam => {
            let ends = |token: &Token| {
                ["=>", ",", "=", "if", "in", ";"].iter().any(|end| token.is(end))
                    || fragment == Fragment::PatParam && token.is("|")
            };
            !cursor.until(ends).is_empty()
        }
        Fragment::Stmt => {
            !cursor.until(|token| token.is(";") || token.is(",") || token.is("=>")).is_empty()
        }
        Fragment::Item => item(cursor),
    })
}

/// Whether parsing succeeded. Only a limit is an error.
fn parsed<T>(result: Result<T, GrammarError>) -> Result<bool, Limit> {
    match result {
        Err(GrammarError::Limit(limit)) => Err(limit),
        other => Ok(other.is_ok()),
    }
}

/// Consumes what a macro sees as one `tt`: a group, a token, or an operator such as `<<=`.
pub(super) fn token_tree(cursor: &mut TokenCursor<'_>) -> Option<()> {
    let first = cursor.peek()?;
    if first.kind == TokenKind::Punct && cursor.skipped().at_kind(TokenKind::Punct) {
        for operator in COMPOUND_OPERATORS {
            if let Some(last) = cursor.rest.get(operator.len() - 1)
                && first.span.to(&last.span).text() == operator
            {
                cursor.rest = &cursor.rest[operator.len()..];
                return Some(());
            }
        }
    }
    *cursor = cursor.skipped();
    Some(())
}

fn literal(cursor: &mut TokenCursor<'_>) -> bool {
    cursor.eat("-");
    match ungroup(cursor.tree().unwrap_or_default()) {
        [token] => token.kind == TokenKind::Literal || token.is("true") || token.is("false"),
        [minus, token] => minus.is("-") && token.kind == TokenKind::Literal,
        _ => false,
    }
}

/// Consumes an expression, and returns whether there was one. It alternates between operands and
/// operators until neither can follow.
fn expression(cursor: &mut TokenCursor<'_>) -> bool {
    const PREFIXES: [&str; 17] = [
        "-", "!", "*", "&", "::", "..", "mut", "move", "unsafe", "const", "async", "loop",
        "return", "break", "let", "ref", "raw",
    ];
    let start = *cursor;
    let mut after_operand = false;
    while let Some(token) = cursor.peek() {
        let is_any = |texts: &[&str]| texts.iter().any(|text| token.is(text));
        if is_any(&[",", ";", "=>"]) {
            break;
        } else if after_operand {
            if cursor.eat("as") {
                if RustParser::new(&mut NoExpansion).ty(cursor).is_err() {
                    return false;
                }
                continue;
            }
            if token.kind != TokenKind::Punct && !token.is_bracket() && !token.is("else")
                || is_any(&[":", "#", "@", "$", "->"])
            {
                break;
            }
            after_operand = token.is_bracket() || token.is("?");
            token_tree(cursor);
        } else if is_any(&["if", "while", "match", "for"]) {
            cursor.until(|token| token.kind == TokenKind::Open(Delimiter::Brace));
        } else if cursor.eat("|") {
            cursor.until(|token| token.is("|"));
            cursor.tree();
            if cursor.at("->") {
                cursor.until(|token| token.kind == TokenKind::Open(Delimiter::Brace));
            }
        } else if token.is("<") {
            after_operand = !cursor.angles().is_empty();
        } else if token.kind == TokenKind::Lifetime || token.is("#") {
            *cursor = cursor.skipped().skipped();
        } else if token.kind == TokenKind::Punct && !is_any(&PREFIXES)
            || token.kind == TokenKind::Open(Delimiter::Invisible(Fragment::Ty))
                && !cursor.skipped().at("::")
        {
            return false;
        } else {
            after_operand = !is_any(&PREFIXES);
            cursor.tree();
        }
    }
    !cursor.since(start).is_empty()
}

fn item(cursor: &mut TokenCursor<'_>) -> bool {
    const STARTS: [&str; 17] = [
        "async",
        "const",
        "default",
        "enum",
        "extern",
        "fn",
        "impl",
        "macro_rules",
        "mod",
        "safe",
        "static",
        "struct",
        "trait",
        "type",
        "union",
        "unsafe",
        "use",
    ];
    RustAttributes::outer(cursor, None);
    cursor.visibility();
    if cursor.group(Delimiter::Invisible(Fragment::Item)).is_some() {
        return true;
    }
    let is_item = STARTS.iter().any(|start| cursor.at(start)) || cursor.at_macro_call();
    is_item && !cursor.item().is_empty()
}

//! Parses integer and `bool` constants: array lengths, arguments, discriminants and assertions.

use super::literal::{integer_type, integer_value};
use super::parser::{GrammarResult, require};
use super::{
    Comparator, Delimiter, Expr, Fragment, GrammarError, Operator, RustParser, Token, TokenCursor,
    TokenKind, TypeExpr, render,
};
use crate::Unresolved;
use crate::limits::Limit;

#[derive(Clone, Copy)]
enum Infix {
    Either,
    Both,
    Compare(Comparator),
    Integer(Operator),
}

/// Each operator's spelling, meaning and precedence. `<<` comes before `<`, so that it is tried first.
const OPERATORS: [(&[&str], Infix, u8); 18] = [
    (&["|", "|"], Infix::Either, 1),
    (&["&", "&"], Infix::Both, 2),
    (&["<", "<"], Infix::Integer(Operator::ShiftLeft), 7),
    (&[">", ">"], Infix::Integer(Operator::ShiftRight), 7),
    (&["=", "="], Infix::Compare(Comparator::Equal), 3),
    (&["!", "="], Infix::Compare(Comparator::Unequal), 3),
    (&["<", "="], Infix::Compare(Comparator::AtMost), 3),
    (&[">", "="], Infix::Compare(Comparator::AtLeast), 3),
    (&["<"], Infix::Compare(Comparator::Less), 3),
    (&[">"], Infix::Compare(Comparator::Greater), 3),
    (&["|"], Infix::Integer(Operator::Or), 4),
    (&["^"], Infix::Integer(Operator::Xor), 5),
    (&["&"], Infix::Integer(Operator::And), 6),
    (&["+"], Infix::Integer(Operator::Add), 8),
    (&["-"], Infix::Integer(Operator::Subtract), 8),
    (&["*"], Infix::Integer(Operator::Multiply), 9),
    (&["/"], Infix::Integer(Operator::Divide), 9),
    (&["%"], Infix::Integer(Operator::Remainder), 9),
];

impl Infix {
    fn of(self, left: Expr, right: Expr) -> Expr {
        match self {
            Self::Either => Expr::If([left, Expr::Bool(true), right].into()),
            Self::Both => Expr::If([left, right, Expr::Bool(false)].into()),
            Self::Compare(comparison) => Expr::Compare(comparison, left.into(), right.into()),
            Self::Integer(operator) => Expr::Binary(operator, left.into(), right.into()),
        }
    }
}

/// If an operator is next: the cursor after it, its meaning and its precedence.
fn next_operator(cursor: TokenCursor<'_>) -> Option<(TokenCursor<'_>, Infix, u8)> {
    for (spelling, operator, precedence) in OPERATORS {
        let mut ahead = cursor;
        if spelling.iter().all(|sign| ahead.eat(sign)) {
            return Some((ahead, operator, precedence));
        }
    }
    None
}

/// A message quotes at most this many tokens of an expression.
const QUOTED_TOKENS: usize = 24;

impl RustParser<'_> {
    /// Parses all of `tokens`. Unknown syntax gives `Expr::Unresolved`, since no type uses most
    /// constants.
    pub(crate) fn whole_expression(&mut self, tokens: &[Token]) -> Expr {
        self.expression(tokens).unwrap_or_else(|error| {
            let text = render(&tokens[..tokens.len().min(QUOTED_TOKENS)]);
            Expr::Unresolved(match error {
                GrammarError::Syntax => {
                    Unresolved::unsupported(text, "is not a simple integer constant")
                }
                GrammarError::Limit(limit) => Unresolved::limit(text, limit),
            })
        })
    }

    pub(super) fn expression(&mut self, tokens: &[Token]) -> GrammarResult<Expr> {
        self.whole(tokens, |parser, cursor| parser.binary(cursor, 0))
    }

    /// Parses operands that are joined by operators of a higher precedence than `tighter_than`.
    fn binary(&mut self, cursor: &mut TokenCursor<'_>, tighter_than: u8) -> GrammarResult<Expr> {
        self.nested(|parser| {
            let mut left = parser.operand(cursor)?;
            loop {
                let next =
                    next_operator(*cursor).filter(|(.., precedence)| *precedence > tighter_than);
                if cursor.eat("as") {
                    left = Expr::Cast(left.into(), parser.cast_target(cursor)?);
                } else if let Some((ahead, operator, precedence)) = next {
                    *cursor = ahead;
                    left = operator.of(left, parser.binary(cursor, precedence)?);
                } else {
                    return Ok(left);
                }
                // A chain such as `1 + 1 + 1` deepens the tree, so each operator counts as nesting.
                parser.depth += 1;
                Limit::NESTING.check(parser.depth)?;
            }
        })
    }

    fn cast_target(&mut self, cursor: &mut TokenCursor<'_>) -> GrammarResult<TypeExpr> {
        self.path_with(cursor, false).map(TypeExpr::Path)
    }

    fn operand(&mut self, cursor: &mut TokenCursor<'_>) -> GrammarResult<Expr> {
        if cursor.eat("-") {
            return Ok(match self.nested(|parser| parser.operand(cursor))? {
                Expr::Literal(value, ty) if value >= 0 => Expr::Literal(-value, ty),
                other => Expr::Negate(other.into()),
            });
        }
        if cursor.eat("!") {
            return Ok(Expr::Not(self.nested(|parser| parser.operand(cursor))?.into()));
        }
        if let Some(test) = self.contains(cursor)? {
            return Ok(test);
        }
        let value = self.primary(cursor)?;
        if !cursor.eat(".") {
            return Ok(value);
        }
        let is_signed = cursor.eat("cast_signed");
        require(is_signed || cursor.eat("cast_unsigned"))?;
        require(cursor.group(Delimiter::Parenthesis).is_some())?;
        Ok(Expr::CastSign(value.into(), is_signed))
    }

    fn primary(&mut self, cursor: &mut TokenCursor<'_>) -> GrammarResult<Expr> {
        let first = cursor.peek().ok_or(GrammarError::Syntax)?;
        if let Some((path, arguments)) = cursor.macro_call() {
            if path.last().is_some_and(|name| name.is("matches")) {
                return self.matches(arguments);
            }
            let constant = |parser: &mut Self, tokens: &[Token]| {
                Ok(TypeExpr::Const(parser.whole_expression(tokens).into()))
            };
            return self.expanded(path, arguments, constant).map(Expr::Named);
        }
        match first.kind {
            TokenKind::Literal => {
                cursor.tree();
                let integer = |value| Expr::Literal(value, integer_type(first));
                Ok(integer_value(first).map_or(Expr::OtherLiteral, integer))
            }
            TokenKind::Open(Delimiter::Bracket) => Err(GrammarError::Syntax),
            TokenKind::Open(Delimiter::Invisible(Fragment::Stmt)) => {
                self.variable(cursor.any_group().unwrap_or_default())
            }
            TokenKind::Open(_) => self.expression(cursor.any_group().unwrap_or_default()),
            _ if cursor.eat("const") => {
                let inside = cursor.body().ok_or(GrammarError::Syntax)?;
                Ok(Expr::Const(self.whole_expression(inside).into()))
            }
            _ if cursor.eat("if") => self.nested(|parser| parser.branches(cursor)),
            _ if cursor.eat("true") || cursor.eat("false") => Ok(Expr::Bool(first.is("true"))),
            _ if first.is("<") => self.named(cursor).map(Expr::Named),
            _ => Ok(Expr::Named(TypeExpr::Path(self.path_with(cursor, false)?))),
        }
    }

    /// Parses what the reader substitutes for a variable: `value`, or `value: Type`.
    fn variable(&mut self, tokens: &[Token]) -> GrammarResult<Expr> {
        self.whole(tokens, |parser, cursor| {
            let value = parser.binary(cursor, 0)?.into();
            Ok(if cursor.eat(":") {
                Expr::Typed(value, parser.ty(cursor)?)
            } else {
                Expr::Variable(value)
            })
        })
    }

    /// Parses what follows `if`.
    fn branches(&mut self, cursor: &mut TokenCursor<'_>) -> GrammarResult<Expr> {
        let test = self.binary(cursor, 0)?;
        let then = self.expression(cursor.body().ok_or(GrammarError::Syntax)?)?;
        require(cursor.eat("else"))?;
        Ok(Expr::If([test, then, self.primary(cursor)?].into()))
    }
}

//! Parses the integer constants of array lengths, generic arguments and discriminants.

use super::literal::{integer_type, integer_value};
use super::parser::Parsed;
use super::{Cursor, Delimiter, Expr, Kind, Operator, ParseError, Parser, Token, TypeExpr, render};
use crate::Unresolved;
use crate::limits::Limit;

/// Spelling, meaning and precedence.
const OPERATORS: [(&[&str], Operator, u8); 10] = [
    (&["|"], Operator::Or, 1),
    (&["^"], Operator::Xor, 2),
    (&["&"], Operator::And, 3),
    (&["<", "<"], Operator::ShiftLeft, 4),
    (&[">", ">"], Operator::ShiftRight, 4),
    (&["+"], Operator::Add, 5),
    (&["-"], Operator::Subtract, 5),
    (&["*"], Operator::Multiply, 6),
    (&["/"], Operator::Divide, 6),
    (&["%"], Operator::Remainder, 6),
];

/// A message quotes at most this many tokens of an expression.
const QUOTED_TOKENS: usize = 24;

impl Parser<'_> {
    /// Parses all of `tokens`. Unknown syntax gives `Expr::Unresolved`, since no type uses most
    /// constants.
    pub(crate) fn whole_expression(&mut self, tokens: &[Token]) -> Expr {
        self.whole(tokens, |parser, cursor| parser.binary(cursor, 0)).unwrap_or_else(|error| {
            let text = render(&tokens[..tokens.len().min(QUOTED_TOKENS)]);
            Expr::Unresolved(match error {
                ParseError::Syntax => {
                    Unresolved::unsupported(text, "is not a simple integer constant")
                }
                ParseError::Limit(limit) => Unresolved::limit(text, limit),
            })
        })
    }

    fn binary(&mut self, cursor: &mut Cursor<'_>, tighter_than: u8) -> Parsed<Expr> {
        self.nested(|parser| {
            let mut left = parser.operand(cursor)?;
            loop {
                let next = OPERATORS.iter().find_map(|&(spelling, operator, precedence)| {
                    let mut ahead = *cursor;
                    (precedence > tighter_than && spelling.iter().all(|part| ahead.eat(part)))
                        .then_some((ahead, operator, precedence))
                });
                if cursor.eat("as") {
                    left = Expr::Cast(left.into(), parser.cast_target(cursor)?);
                } else if let Some((ahead, operator, precedence)) = next {
                    *cursor = ahead;
                    left = Expr::Binary(
                        operator,
                        left.into(),
                        parser.binary(cursor, precedence)?.into(),
                    );
                } else {
                    return Ok(left);
                }
                // A chain such as `1 + 1 + 1` deepens the tree, so each operator counts as nesting.
                parser.depth += 1;
                Limit::NESTING.check(parser.depth)?;
            }
        })
    }

    fn cast_target(&mut self, cursor: &mut Cursor<'_>) -> Parsed<TypeExpr> {
        self.path_with(cursor, false).map(TypeExpr::Path)
    }

    fn operand(&mut self, cursor: &mut Cursor<'_>) -> Parsed<Expr> {
        if cursor.skipped().peek().is_some_and(Token::is_body) {
            cursor.eat("const");
        }
        let first = cursor.peek().ok_or(ParseError::Syntax)?;
        if cursor.eat("-") {
            return Ok(match self.nested(|parser| parser.operand(cursor))? {
                Expr::Literal(value, ty) if value >= 0 => Expr::Literal(-value, ty),
                other => {
                    Expr::Binary(Operator::Subtract, Expr::Literal(0, None).into(), other.into())
                }
            });
        }
        if cursor.eat("!") {
            return Ok(Expr::Not(self.nested(|parser| parser.operand(cursor))?.into()));
        }
        if let Some((path, arguments)) = cursor.macro_call() {
            let constant = |parser: &mut Self, tokens: &[Token]| {
                Ok(TypeExpr::Const(parser.whole_expression(tokens).into()))
            };
            return self.expanded(path, arguments, constant).map(Expr::Named);
        }
        match first.kind {
            Kind::Literal => {
                cursor.tree();
                Ok(Expr::Literal(
                    integer_value(first).ok_or(ParseError::Syntax)?,
                    integer_type(first),
                ))
            }
            Kind::Open(Delimiter::Bracket) => Err(ParseError::Syntax),
            Kind::Open(_) => self
                .whole(cursor.any_group().unwrap_or_default(), |parser, inside| {
                    parser.binary(inside, 0)
                }),
            _ if first.is("<") => self.named(cursor).map(Expr::Named),
            _ => Ok(Expr::Named(TypeExpr::Path(self.path_with(cursor, false)?))),
        }
    }
}

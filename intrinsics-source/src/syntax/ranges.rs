//! Parses the tests of whether a constant is in some ranges: `matches!` and `contains`.

use super::parser::{GrammarResult, require};
use super::{Delimiter, Expr, RustParser, Token, TokenCursor, split_commas, ungroup};
use std::ops::Bound;

type ConstRange = (Bound<Expr>, Bound<Expr>);

impl RustParser<'_> {
    /// Parses the arguments of `matches!`.
    pub(super) fn matches(&mut self, arguments: &[Token]) -> GrammarResult<Expr> {
        let mut arguments = split_commas(arguments);
        let value = self.expression(arguments.next().unwrap_or_default())?;
        let mut cursor = TokenCursor::new(arguments.next().unwrap_or_default());
        let ranges = self.alternatives(cursor.until(|token| token.is("if")))?;
        let test = Expr::Within(value.into(), ranges);
        if !cursor.eat("if") {
            return Ok(test);
        }
        Ok(Expr::If([test, self.expression(cursor.rest)?, Expr::Bool(false)].into()))
    }

    /// Consumes `(a..b).contains(&value)` or `[a, b].contains(&value)` if it is next.
    pub(super) fn contains(&mut self, cursor: &mut TokenCursor<'_>) -> GrammarResult<Option<Expr>> {
        let mut ahead = cursor.skipped();
        if !(ahead.eat(".") && ahead.eat("contains")) {
            return Ok(None);
        }
        let mut receiver = TokenCursor::new(ungroup(cursor.tree().unwrap_or_default()));
        let ranges = match receiver.group(Delimiter::Bracket) {
            Some(list) => {
                split_commas(list).map(|it| self.range(it)).collect::<GrammarResult<_>>()?
            }
            None => {
                let range =
                    ungroup(receiver.group(Delimiter::Parenthesis).unwrap_or(receiver.rest));
                require(range.iter().any(is_range_operator))?;
                vec![self.range(range)?]
            }
        };
        let mut argument =
            TokenCursor::new(ahead.group(Delimiter::Parenthesis).unwrap_or_default());
        require(argument.eat("&"))?;
        *cursor = ahead;
        Ok(Some(Expr::Within(self.expression(argument.rest)?.into(), ranges)))
    }

    fn alternatives(&mut self, pattern: &[Token]) -> GrammarResult<Vec<ConstRange>> {
        let (mut cursor, mut ranges) = (TokenCursor::new(ungroup(pattern)), Vec::new());
        cursor.eat("|");
        while !cursor.is_empty() {
            ranges.push(self.range(cursor.until(|token| token.is("|")))?);
            cursor.eat("|");
        }
        Ok(ranges)
    }

    /// Parses a range, or a value as the range that holds only it.
    fn range(&mut self, tokens: &[Token]) -> GrammarResult<ConstRange> {
        let mut cursor = TokenCursor::new(ungroup(tokens));
        let start = match cursor.until(is_range_operator) {
            [] => Bound::Unbounded,
            start => Bound::Included(self.expression(start)?),
        };
        let end = match cursor.tree() {
            None => start.clone(),
            Some(_) if cursor.is_empty() => Bound::Unbounded,
            Some([operator]) if operator.is("..") => Bound::Excluded(self.expression(cursor.rest)?),
            Some(_) => Bound::Included(self.expression(cursor.rest)?),
        };
        Ok((start, end))
    }
}

fn is_range_operator(token: &Token) -> bool {
    token.is("..") || token.is("..=")
}

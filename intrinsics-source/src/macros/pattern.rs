//! The left side of a macro rule.

use super::repetition::repetition_suffix;
use super::{Budget, fragment};
use crate::Edition;
use crate::limits::Limit;
use crate::syntax::{Delimiter, Fragment, Token, TokenCursor, TokenKind};
use std::ops::RangeInclusive;

pub(super) struct MacroPattern {
    parts: Vec<PatternPart>,
    /// The names of the variables, in the order of their captures.
    pub(super) variables: Vec<String>,
}

enum PatternPart {
    Token(Token),
    Group(Delimiter, Vec<PatternPart>),
    Variable(Fragment),
    /// An `expr` as it was before edition 2024, which starts with neither `_` nor `const`.
    OldExpr,
    Repetition(Repetition),
}

struct Repetition {
    parts: Vec<PatternPart>,
    separator: Vec<PatternPart>,
    times: RangeInclusive<usize>,
    /// How many variables `parts` have.
    variables: usize,
}

pub(super) enum Capture<'a> {
    One(Fragment, &'a [Token]),
    Many(Vec<Capture<'a>>),
}

impl MacroPattern {
    pub(super) fn parse(tokens: &[Token], edition: Edition) -> Option<Self> {
        let mut variables = Vec::new();
        Some(Self { parts: parse_parts(tokens, edition, &mut variables)?, variables })
    }

    /// What each variable captures, or `None` if the arguments don't match.
    pub(super) fn captures<'a>(
        &self,
        arguments: &'a [Token],
        budget: &mut Budget,
    ) -> Result<Option<Vec<Capture<'a>>>, Limit> {
        let mut matcher = Matcher { captures: Vec::new(), budget };
        Ok(matcher.whole(&self.parts, arguments)?.then_some(matcher.captures))
    }
}

fn parse_parts(
    tokens: &[Token],
    edition: Edition,
    variables: &mut Vec<String>,
) -> Option<Vec<PatternPart>> {
    let mut cursor = TokenCursor::new(tokens);
    let mut parts = Vec::new();
    while let Some(token) = cursor.peek() {
        parts.push(if let TokenKind::Open(delimiter) = token.kind {
            PatternPart::Group(delimiter, parse_parts(cursor.any_group()?, edition, variables)?)
        } else if !cursor.eat("$") {
            PatternPart::Token(cursor.tree()?[0].clone())
        } else if let Some(repeated) = cursor.group(Delimiter::Parenthesis) {
            let before = variables.len();
            let parts = parse_parts(repeated, edition, variables)?;
            let (separator, operator) = repetition_suffix(&mut cursor)?;
            let times = match operator.text() {
                "?" => 0..=1,
                "+" => 1..=usize::MAX,
                _ => 0..=usize::MAX,
            };
            let separator = separator.iter().cloned().map(PatternPart::Token).collect();
            PatternPart::Repetition(Repetition {
                parts,
                separator,
                times,
                variables: variables.len() - before,
            })
        } else if let Some(name) = cursor.ident() {
            variables.push(name.to_owned());
            if !cursor.eat(":") {
                return None;
            }
            match cursor.ident()? {
                "expr_2021" => PatternPart::OldExpr,
                "expr" if edition < Edition::E2024 => PatternPart::OldExpr,
                "pat" if edition < Edition::E2021 => PatternPart::Variable(Fragment::PatParam),
                specifier => PatternPart::Variable(fragment::named(specifier)?),
            }
        } else {
            PatternPart::Token(token.clone())
        });
    }
    Some(parts)
}

struct Matcher<'a, 'b> {
    captures: Vec<Capture<'a>>,
    budget: &'b mut Budget,
}

impl<'a> Matcher<'a, '_> {
    fn whole(&mut self, parts: &[PatternPart], tokens: &'a [Token]) -> Result<bool, Limit> {
        let mut cursor = TokenCursor::new(tokens);
        Ok(self.sequence(parts, &mut cursor)? && cursor.is_empty())
    }

    fn sequence(
        &mut self,
        parts: &[PatternPart],
        cursor: &mut TokenCursor<'a>,
    ) -> Result<bool, Limit> {
        for part in parts {
            self.budget.spend(1)?;
            let matched = match part {
                PatternPart::Token(token) => {
                    cursor.eat_kind(token.kind).is_some_and(|found| found[0].text() == token.text())
                }
                PatternPart::Group(delimiter, parts) => match cursor.group(*delimiter) {
                    Some(inside) => self.whole(parts, inside)?,
                    None => false,
                },
                PatternPart::Variable(fragment) => self.variable(*fragment, cursor)?,
                PatternPart::OldExpr => {
                    !cursor.at("_")
                        && !cursor.at("const")
                        && self.variable(Fragment::Expr, cursor)?
                }
                PatternPart::Repetition(repetition) => self.repeat(repetition, cursor)?,
            };
            if !matched {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn variable(
        &mut self,
        fragment: Fragment,
        cursor: &mut TokenCursor<'a>,
    ) -> Result<bool, Limit> {
        let start = *cursor;
        let matched = fragment::consume(fragment, cursor)?;
        self.captures.push(Capture::One(fragment, cursor.since(start)));
        Ok(matched)
    }

    /// Matches greedily. rustc rejects nearly every rule that would need backtracking.
    fn repeat(
        &mut self,
        repetition: &Repetition,
        cursor: &mut TokenCursor<'a>,
    ) -> Result<bool, Limit> {
        let before = self.captures.len();
        // For each variable, what it captured in each round.
        let mut columns: Vec<Vec<Capture<'a>>> =
            (0..repetition.variables).map(|_| Vec::new()).collect();
        let mut times = 0;
        while !cursor.is_empty() && times < *repetition.times.end() {
            let mut ahead = *cursor;
            let separated = times == 0 || self.sequence(&repetition.separator, &mut ahead)?;
            if !(separated && self.sequence(&repetition.parts, &mut ahead)?)
                || ahead.since(*cursor).is_empty()
            {
                self.captures.truncate(before);
                break;
            }
            for (column, capture) in columns.iter_mut().zip(self.captures.drain(before..)) {
                column.push(capture);
            }
            *cursor = ahead;
            times += 1;
        }
        self.captures.extend(columns.into_iter().map(Capture::Many));
        Ok(repetition.times.contains(&times))
    }
}

//! The right side of a macro rule.

use super::Budget;
use super::error::{ExpandError, InvalidCall};
use super::pattern::Capture;
use super::repetition::repetition_suffix;
use crate::Span;
use crate::limits::Limit;
use crate::syntax::{Delimiter, Fragment, Token, TokenCursor, TokenKind, measure_groups, ungroup};

pub(super) struct MacroTemplate(Vec<TemplatePart>);

enum TemplatePart {
    Token(Token),
    Variable {
        index: usize,
        span: Span,
    },
    Repetition {
        parts: Vec<TemplatePart>,
        separator: Vec<Token>,
        variables: Vec<usize>,
    },
    /// `${ignore($x)}`, which only makes its repetition follow `$x`.
    Ignored(Vec<usize>),
    /// Any other `${..}`.
    Unsupported,
}

impl MacroTemplate {
    pub(super) fn parse(tokens: &[Token], variables: &[String]) -> Self {
        Self(parse_parts(tokens, variables))
    }

    pub(super) fn transcribe(
        &self,
        captures: &[Capture<'_>],
        budget: &mut Budget,
    ) -> Result<Vec<Token>, ExpandError> {
        let (current, mark) = (captures.iter().collect(), budget.next_mark());
        let mut transcriber = Transcriber { current, output: Vec::new(), mark, budget };
        transcriber.emit(&self.0)?;
        Limit::NESTING.check(measure_groups(&mut transcriber.output))?;
        Ok(transcriber.output)
    }
}

fn parse_parts(tokens: &[Token], variables: &[String]) -> Vec<TemplatePart> {
    let mut parts = Vec::new();
    let mut rest = tokens;
    while let [token, after @ ..] = rest {
        let mut cursor = TokenCursor::new(after);
        if token.is("$")
            && let Some(part) = substitution(token, &mut cursor, variables)
        {
            parts.push(part);
            rest = cursor.rest;
        } else {
            // Any other `$` is kept too, since it may belong to a macro that this one defines.
            parts.push(TemplatePart::Token(token.clone()));
            rest = after;
        }
    }
    parts
}

/// Consumes what follows a `$`, if it means something in this macro.
fn substitution(
    dollar: &Token,
    cursor: &mut TokenCursor<'_>,
    variables: &[String],
) -> Option<TemplatePart> {
    let next = cursor.peek()?;
    if cursor.eat("$") {
        Some(TemplatePart::Token(next.clone()))
    } else if cursor.eat("crate") {
        Some(TemplatePart::Token(Token { kind: TokenKind::DollarCrate, ..next.clone() }))
    } else if let Some(expression) = cursor.group(Delimiter::Brace) {
        let ignored = || TemplatePart::Ignored(used_variables(&parse_parts(expression, variables)));
        Some(if TokenCursor::new(expression).at("ignore") {
            ignored()
        } else {
            TemplatePart::Unsupported
        })
    } else if let Some(repeated) = cursor.group(Delimiter::Parenthesis) {
        let separator = repetition_suffix(cursor)?.0.to_vec();
        let parts = parse_parts(repeated, variables);
        Some(TemplatePart::Repetition { variables: used_variables(&parts), parts, separator })
    } else {
        let name = cursor.ident()?;
        Some(TemplatePart::Variable {
            index: variables.iter().position(|variable| variable == name)?,
            span: dollar.span.to(&next.span),
        })
    }
}

fn used_variables(parts: &[TemplatePart]) -> Vec<usize> {
    let mut used = Vec::new();
    for part in parts {
        match part {
            TemplatePart::Variable { index, .. } => used.push(*index),
            TemplatePart::Repetition { variables, .. } | TemplatePart::Ignored(variables) => {
                used.extend(variables)
            }
            TemplatePart::Token(_) | TemplatePart::Unsupported => {}
        }
    }
    used.sort_unstable();
    used.dedup();
    used
}

struct Transcriber<'a, 'b> {
    /// What each variable stands for in the current round of every repetition.
    current: Vec<&'a Capture<'a>>,
    output: Vec<Token>,
    mark: u16,
    budget: &'b mut Budget,
}

const BAD_REPETITION: ExpandError = ExpandError::Invalid(InvalidCall::BadRepetition);

impl Transcriber<'_, '_> {
    fn emit(&mut self, parts: &[TemplatePart]) -> Result<(), ExpandError> {
        for part in parts {
            match part {
                TemplatePart::Token(token) => {
                    self.push(&[Token { mark: self.mark, ..token.clone() }])?
                }
                TemplatePart::Variable { index, span } => match *self.current[*index] {
                    Capture::One(Fragment::Tt | Fragment::Ident | Fragment::Lifetime, tokens) => {
                        self.push(tokens)?
                    }
                    Capture::One(fragment, tokens) => {
                        let marker = |kind| [Token::new(span.clone(), kind)];
                        self.push(&marker(TokenKind::Open(Delimiter::Invisible(fragment))))?;
                        self.push(ungroup(tokens))?;
                        self.push(&marker(TokenKind::Close(Delimiter::Invisible(fragment))))?;
                    }
                    Capture::Many(_) => return Err(BAD_REPETITION),
                },
                TemplatePart::Repetition { parts, separator, variables } => {
                    self.repeat(parts, separator, variables)?
                }
                TemplatePart::Ignored(_) => {}
                TemplatePart::Unsupported => {
                    return Err(ExpandError::Invalid(InvalidCall::UnsupportedExpression));
                }
            }
        }
        Ok(())
    }

    fn repeat(
        &mut self,
        parts: &[TemplatePart],
        separator: &[Token],
        variables: &[usize],
    ) -> Result<(), ExpandError> {
        let mut repeating = Vec::new();
        for &index in variables {
            if let outer @ Capture::Many(rounds) = self.current[index] {
                repeating.push((index, outer, rounds));
            }
        }
        let (_, _, first_rounds) = repeating.first().ok_or(BAD_REPETITION)?;
        let times = first_rounds.len();
        self.budget.spend(times + 1)?;
        for round in 0..times {
            for &(index, _, rounds) in &repeating {
                self.current[index] = rounds.get(round).ok_or(BAD_REPETITION)?;
            }
            if round > 0 {
                self.push(separator)?;
            }
            self.emit(parts)?;
        }
        for (index, outer, _) in repeating {
            self.current[index] = outer;
        }
        Ok(())
    }

    fn push(&mut self, tokens: &[Token]) -> Result<(), Limit> {
        Limit::EXPANSION.check(self.output.len() + tokens.len())?;
        self.budget.spend(tokens.len())?;
        self.output.extend_from_slice(tokens);
        Ok(())
    }
}

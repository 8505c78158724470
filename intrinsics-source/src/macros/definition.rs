//! A macro's rules, and the expansion of one call.

use super::Budget;
use super::error::{ExpandError, InvalidCall};
use super::pattern::{Capture, MacroPattern};
use super::template::MacroTemplate;
use crate::limits::Limit;
use crate::syntax::{Token, TokenCursor, TokenKind, measure_groups, tokenize};
use crate::unit_id::UnitId;
use crate::{Edition, SourceFile};
use std::borrow::Cow;
use std::sync::{LazyLock, OnceLock};

/// A macro call counts as this many tokens, so that many tiny calls also reach the token limit.
const COST_OF_CALL: usize = 64;

type Rule = (MacroPattern, MacroTemplate);

pub(crate) struct Macro {
    pub(crate) body: Vec<Token>,
    edition: Edition,
    /// The rules, parsed at the first call. They are `None` if they are malformed.
    rules: OnceLock<Option<Vec<Rule>>>,
    /// The rules as edition 2018 reads them. They are kept only if the edition is a guess.
    old_rules: Option<OnceLock<Vec<Rule>>>,
}

impl Macro {
    pub(crate) fn new(body: &[Token], edition: Edition, is_edition_known: bool) -> Self {
        let old_rules = (!is_edition_known).then(OnceLock::new);
        Self { body: body.to_vec(), edition, rules: OnceLock::new(), old_rules }
    }

    pub(crate) fn expand(
        &self,
        arguments: &[Token],
        budget: &mut Budget,
    ) -> Result<Vec<Token>, ExpandError> {
        let rules = self.rules.get_or_init(|| parse_rules(&self.body, self.edition));
        let rules = rules.as_ref().ok_or(ExpandError::Invalid(InvalidCall::MalformedRules))?;
        budget.spend(arguments.len() + COST_OF_CALL)?;
        let arguments = desugar_doc_comments(arguments);
        let (index, captures) = first_rule(rules, &arguments, budget)?
            .ok_or(ExpandError::Invalid(InvalidCall::NoMatchingRule))?;
        if let Some(old_rules) = &self.old_rules
            && arguments.iter().any(|token| token.is("_") || token.is("const") || token.is("|"))
        {
            let parse = || parse_rules(&self.body, Edition::E2018).unwrap_or_default();
            let old = first_rule(old_rules.get_or_init(parse), &arguments, budget)?;
            if old.is_some_and(|(other, _)| other != index) {
                return Err(ExpandError::Invalid(InvalidCall::DependsOnEdition));
            }
        }
        rules[index].1.transcribe(&captures, budget)
    }
}

/// The index of the first rule that matches, and what it captures.
fn first_rule<'a>(
    rules: &[Rule],
    arguments: &'a [Token],
    budget: &mut Budget,
) -> Result<Option<(usize, Vec<Capture<'a>>)>, Limit> {
    for (index, (pattern, _)) in rules.iter().enumerate() {
        if let Some(captures) = pattern.captures(arguments, budget)? {
            return Ok(Some((index, captures)));
        }
    }
    Ok(None)
}

fn parse_rules(body: &[Token], edition: Edition) -> Option<Vec<Rule>> {
    let mut cursor = TokenCursor::new(body);
    let mut rules = Vec::new();
    while !cursor.is_empty() {
        let pattern = MacroPattern::parse(&desugar_doc_comments(cursor.any_group()?), edition)?;
        // A `macro` item with one rule has no arrow, and one with several uses commas.
        cursor.eat("=>");
        let template = MacroTemplate::parse(cursor.any_group()?, &pattern.variables);
        rules.push((pattern, template));
        cursor.until(|token| !token.is(";") && !token.is(","));
    }
    Some(rules)
}

/// Macros see a doc comment as an attribute. Its text is never needed.
fn desugar_doc_comments(tokens: &[Token]) -> Cow<'_, [Token]> {
    static ATTRIBUTES: LazyLock<[Vec<Token>; 2]> = LazyLock::new(|| {
        [r#"#[doc = ""]"#, r#"#![doc = ""]"#].map(|text| {
            tokenize(&SourceFile::new("<doc comment>".into(), text.into(), UnitId::LIBRARY))
                .unwrap_or_default()
        })
    });
    if !tokens.iter().any(|token| matches!(token.kind, TokenKind::DocComment { .. })) {
        return Cow::Borrowed(tokens);
    }
    let mut desugared = Vec::with_capacity(tokens.len());
    for token in tokens {
        match token.kind {
            TokenKind::DocComment { inner } => {
                desugared.extend_from_slice(&ATTRIBUTES[usize::from(inner)])
            }
            _ => desugared.push(token.clone()),
        }
    }
    measure_groups(&mut desugared);
    Cow::Owned(desugared)
}

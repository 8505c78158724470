//! Macros by example.

mod fragment;
mod pattern;
mod template;

use crate::SourceFile;
use crate::limits::Limit;
use crate::syntax::{Cursor, Kind, Token, tokenize};
use crate::unit::UnitId;
use pattern::Pattern;
use std::borrow::Cow;
use std::sync::{LazyLock, OnceLock};
use template::Template;

/// In tokens, towards the limit on their total, so that a flood of tiny calls ends as quickly.
const COST_OF_CALL: usize = 64;

pub(crate) struct Macro {
    pub(crate) body: Vec<Token>,
    /// Parsed at the first call; `None` if they are malformed.
    rules: OnceLock<Option<Vec<(Pattern, Template)>>>,
}

pub(crate) enum Failure {
    /// Worded to follow the macro's name.
    Invalid(&'static str),
    Limit(Limit),
}

impl From<Limit> for Failure {
    fn from(limit: Limit) -> Self {
        Self::Limit(limit)
    }
}

/// What has been handled so far for one crate.
#[derive(Default)]
pub(crate) struct Budget {
    tokens: usize,
    expansions: u16,
}

impl Budget {
    pub(crate) fn spend(&mut self, tokens: usize) -> Result<(), Limit> {
        self.tokens += tokens;
        Limit::TOKENS.check(self.tokens)
    }

    /// Marks repeat, but only those within one function are ever compared.
    fn next_mark(&mut self) -> u16 {
        self.expansions = self.expansions.checked_add(1).unwrap_or(1);
        self.expansions
    }
}

impl Macro {
    pub(crate) fn new(body: &[Token]) -> Self {
        Self { body: body.to_vec(), rules: OnceLock::new() }
    }

    pub(crate) fn expand(
        &self,
        arguments: &[Token],
        budget: &mut Budget,
    ) -> Result<Vec<Token>, Failure> {
        let rules = self.rules.get_or_init(|| parse_rules(&self.body));
        let rules = rules.as_ref().ok_or(Failure::Invalid("has rules that could not be parsed"))?;
        budget.spend(arguments.len() + COST_OF_CALL)?;
        let arguments = desugar_doc_comments(arguments);
        for (pattern, template) in rules {
            if let Some(captures) = pattern.captures(&arguments, budget)? {
                return template.transcribe(&captures, budget);
            }
        }
        Err(Failure::Invalid("has no rule that matches this call"))
    }
}

fn parse_rules(body: &[Token]) -> Option<Vec<(Pattern, Template)>> {
    let mut cursor = Cursor::new(body);
    let mut rules = Vec::new();
    while !cursor.is_empty() {
        let pattern = Pattern::parse(&desugar_doc_comments(cursor.any_group()?))?;
        // A `macro` item with one rule has no arrow, and one with several uses commas.
        cursor.eat("=>");
        let template = Template::parse(cursor.any_group()?, &pattern.variables);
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
    if !tokens.iter().any(|token| matches!(token.kind, Kind::DocComment { .. })) {
        return Cow::Borrowed(tokens);
    }
    let mut desugared = Vec::with_capacity(tokens.len());
    for token in tokens {
        match token.kind {
            Kind::DocComment { inner } => {
                desugared.extend_from_slice(&ATTRIBUTES[usize::from(inner)])
            }
            _ => desugared.push(token.clone()),
        }
    }
    measure_groups(&mut desugared);
    Cow::Owned(desugared)
}

/// Sets the extent of every group, and returns how deeply they nest.
pub(crate) fn measure_groups(tokens: &mut [Token]) -> usize {
    let mut open_groups = Vec::new();
    let mut deepest = 0;
    for index in 0..tokens.len() {
        if let Kind::Open(_) = tokens[index].kind {
            open_groups.push(index);
            deepest = deepest.max(open_groups.len());
        } else if let Kind::Close(_) = tokens[index].kind
            && let Some(open) = open_groups.pop()
        {
            tokens[open].extent = (index - open + 1) as u32;
        }
    }
    deepest
}

/// Consumes the separator and the operator that follow `$(..)`.
fn repetition_suffix<'a>(cursor: &mut Cursor<'a>) -> Option<(&'a [Token], &'a Token)> {
    let is_operator = |token: &&Token| token.is("*") || token.is("+") || token.is("?");
    let start = *cursor;
    // In `$(..)+*` the first sign is a separator.
    let doubled =
        cursor.at("+") && cursor.skipped().peek().is_some_and(|next| next.is("*") || next.is("+"));
    if doubled || cursor.peek().filter(is_operator).is_none() {
        cursor.peek().filter(|token| !matches!(token.kind, Kind::Open(_)))?;
        fragment::token_tree(cursor)?;
    }
    let separator = cursor.since(start);
    Some((separator, cursor.tree()?.first().filter(is_operator)?))
}

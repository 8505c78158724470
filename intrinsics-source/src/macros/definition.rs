//! A macro's rules, and the expansion of one call.

use super::pattern::Pattern;
use super::template::Template;
use super::{Budget, ExpandError};
use crate::SourceFile;
use crate::syntax::{Cursor, Kind, Token, measure_groups, tokenize};
use crate::unit_id::UnitId;
use std::borrow::Cow;
use std::sync::{LazyLock, OnceLock};

/// A macro call counts as this many tokens, so that many tiny calls also reach the token limit.
const COST_OF_CALL: usize = 64;

pub(crate) struct Macro {
    pub(crate) body: Vec<Token>,
    /// The rules, parsed at the first call. They are `None` if they are malformed.
    rules: OnceLock<Option<Vec<(Pattern, Template)>>>,
}

impl Macro {
    pub(crate) fn new(body: &[Token]) -> Self {
        Self { body: body.to_vec(), rules: OnceLock::new() }
    }

    pub(crate) fn expand(
        &self,
        arguments: &[Token],
        budget: &mut Budget,
    ) -> Result<Vec<Token>, ExpandError> {
        let rules = self.rules.get_or_init(|| parse_rules(&self.body));
        let rules =
            rules.as_ref().ok_or(ExpandError::Invalid("has rules that could not be parsed"))?;
        budget.spend(arguments.len() + COST_OF_CALL)?;
        let arguments = desugar_doc_comments(arguments);
        for (pattern, template) in rules {
            if let Some(captures) = pattern.captures(&arguments, budget)? {
                return template.transcribe(&captures, budget);
            }
        }
        Err(ExpandError::Invalid("has no rule that matches this call"))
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

//! Evaluates the strings of link names and paths.

use super::Reader;
use super::context::Context;
use super::expansion::macro_name;
use crate::condition::Choices;
use crate::limits::Limit;
use crate::resolve::Reach;
use crate::syntax::{Cursor, Token, literal_text, render, split_commas, ungroup};
use crate::{Cfg, Condition, Unresolved};

/// A string, or as much of its start as could be worked out.
#[derive(Clone, Default)]
pub(super) struct Text {
    pub(super) known: String,
    /// Why the rest is unknown.
    pub(super) obstacle: Option<Unresolved>,
}

impl Text {
    fn known(known: String) -> Self {
        Self { known, obstacle: None }
    }

    fn unknown(reason: Unresolved) -> Self {
        Self { known: String::new(), obstacle: Some(reason) }
    }

    fn followed_by(&self, next: &Self) -> Self {
        match self.obstacle {
            Some(_) => self.clone(),
            None => Self {
                known: format!("{}{}", self.known, next.known),
                obstacle: next.obstacle.clone(),
            },
        }
    }

    pub(super) fn may_start_with(&self, prefix: &str) -> bool {
        self.known.starts_with(prefix) || self.obstacle.is_some() && prefix.starts_with(&self.known)
    }
}

impl Reader<'_> {
    /// Every value that the expression may have, with conditions that exclude one another.
    pub(super) fn strings(
        &mut self,
        tokens: &[Token],
        context: &Context,
    ) -> Result<Choices<Text>, Limit> {
        self.strings_at(split_commas(tokens).next().unwrap_or_default(), context, 0)
    }

    fn strings_at(
        &mut self,
        tokens: &[Token],
        context: &Context,
        depth: usize,
    ) -> Result<Choices<Text>, Limit> {
        Limit::RECURSION.check(depth)?;
        let mut cursor = Cursor::new(ungroup(tokens));
        let Some((path, arguments)) = cursor.macro_call() else {
            let unsupported = || {
                Text::unknown(Unresolved::unsupported(
                    render(tokens),
                    "is not a literal or a macro call",
                ))
            };
            return always(literal_text(tokens).map_or_else(unsupported, Text::known));
        };
        let mut values = Vec::new();
        match macro_name(path) {
            "stringify" => return always(Text::known(render(arguments))),
            "concat" => return self.concatenate(arguments, context, depth + 1),
            "env" => {
                let name = split_commas(arguments).next().unwrap_or_default();
                for (condition, name) in self.strings_at(name, context, depth + 1)? {
                    values.push((condition, self.variable(name)));
                }
            }
            _ => {
                for (outer, expansion) in
                    self.expand_inline(path, arguments, Reach::Everywhere, context)?
                {
                    let inner = match expansion {
                        Ok(tokens) => self.strings_at(&tokens, context, depth + 1)?,
                        Err(reason) => always(Text::unknown(reason))?,
                    };
                    values.extend(
                        inner.into_iter().map(|(condition, text)| (outer.and(&condition), text)),
                    );
                    Limit::VARIANTS.check(values.len())?;
                }
            }
        }
        Ok(values)
    }

    fn variable(&self, name: Text) -> Text {
        if let Some(reason) = name.obstacle {
            return Text::unknown(reason);
        }
        let unknown = || {
            Text::unknown(Unresolved::unknown(
                format!("env!({:?})", name.known),
                "has no known value",
            ))
        };
        self.found
            .unit
            .dependencies
            .environment
            .variable(&name.known)
            .map_or_else(unknown, Text::known)
    }

    fn concatenate(
        &mut self,
        arguments: &[Token],
        context: &Context,
        depth: usize,
    ) -> Result<Choices<Text>, Limit> {
        let mut values = always(Text::default())?;
        for argument in split_commas(arguments) {
            let endings = self.strings_at(argument, context, depth)?;
            let mut longer = Vec::new();
            for (first, start) in &values {
                for (second, ending) in &endings {
                    let (both, text) = (first.and(second), start.followed_by(ending));
                    Limit::NAME.check(text.known.len())?;
                    if both.is_true() || both.may_hold(&Cfg::new()) {
                        longer.push((both, text));
                    }
                }
            }
            Limit::VARIANTS.check(longer.len())?;
            self.budget.spend(values.len() * endings.len())?;
            values = longer;
        }
        Ok(values)
    }
}

fn always(text: Text) -> Result<Choices<Text>, Limit> {
    Limit::NAME.check(text.known.len())?;
    Ok(vec![(Condition::TRUE, text)])
}

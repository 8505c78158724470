//! Evaluates the strings of link names and paths.

use super::context::Context;
use super::macro_paths::macro_name;
use super::reader::Reader;
use crate::condition::Choices;
use crate::limits::Limit;
use crate::names::LoadDeps;
use crate::syntax::{Cursor, Token, literal_text, render, split_commas, ungroup};
use crate::{Cfg, Condition, Unresolved};
use intrinsics_core::internal::{StringMacro, may_start_with};

/// A string, or as much of its start as could be worked out.
#[derive(Clone, Default)]
pub(super) struct PartialString {
    pub(super) known: String,
    /// Why the rest is unknown.
    pub(super) unresolved: Option<Unresolved>,
}

impl PartialString {
    fn known(known: String) -> Self {
        Self { known, unresolved: None }
    }

    fn unknown(reason: Unresolved) -> Self {
        Self { known: String::new(), unresolved: Some(reason) }
    }

    fn followed_by(&self, next: &Self) -> Self {
        match self.unresolved {
            Some(_) => self.clone(),
            None => Self {
                known: format!("{}{}", self.known, next.known),
                unresolved: next.unresolved.clone(),
            },
        }
    }

    pub(super) fn may_start_with(&self, prefix: &str) -> bool {
        may_start_with(&self.known, self.unresolved.is_none(), prefix)
    }
}

impl Reader<'_> {
    /// Every value that the expression may have, with conditions that exclude one another.
    pub(super) fn strings(
        &mut self,
        tokens: &[Token],
        context: &Context,
    ) -> Result<Choices<PartialString>, Limit> {
        self.strings_at(split_commas(tokens).next().unwrap_or_default(), context, 0)
    }

    fn strings_at(
        &mut self,
        tokens: &[Token],
        context: &Context,
        depth: usize,
    ) -> Result<Choices<PartialString>, Limit> {
        Limit::RECURSION.check(depth)?;
        let mut cursor = Cursor::new(ungroup(tokens));
        let Some((path, arguments)) = cursor.macro_call() else {
            let unsupported = || {
                PartialString::unknown(Unresolved::unsupported(
                    render(tokens),
                    "is not a literal or a macro call",
                ))
            };
            return always(literal_text(tokens).map_or_else(unsupported, PartialString::known));
        };
        let mut values = Vec::new();
        match StringMacro::named(macro_name(path)) {
            Some(StringMacro::Stringify) => return always(PartialString::known(render(arguments))),
            Some(StringMacro::Concat) => return self.concatenate(arguments, context, depth + 1),
            Some(StringMacro::Env) => {
                let name = split_commas(arguments).next().unwrap_or_default();
                for (condition, name) in self.strings_at(name, context, depth + 1)? {
                    values.push((condition, self.variable(name)));
                }
            }
            _ => {
                for (outer, expansion) in
                    self.expand_inline(path, arguments, LoadDeps::All, context)?
                {
                    let inner = match expansion {
                        Ok(tokens) => self.strings_at(&tokens, context, depth + 1)?,
                        Err(reason) => always(PartialString::unknown(reason))?,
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

    fn variable(&self, name: PartialString) -> PartialString {
        if let Some(reason) = name.unresolved {
            return PartialString::unknown(reason);
        }
        let unknown = || {
            PartialString::unknown(Unresolved::unknown(
                format!("env!({:?})", name.known),
                "has no known value",
            ))
        };
        self.found.unit.environment.variable(&name.known).map_or_else(unknown, PartialString::known)
    }

    fn concatenate(
        &mut self,
        arguments: &[Token],
        context: &Context,
        depth: usize,
    ) -> Result<Choices<PartialString>, Limit> {
        let mut values = always(PartialString::default())?;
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

fn always(text: PartialString) -> Result<Choices<PartialString>, Limit> {
    Limit::NAME.check(text.known.len())?;
    Ok(vec![(Condition::TRUE, text)])
}

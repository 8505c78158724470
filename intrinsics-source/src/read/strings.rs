//! Evaluates the strings of link names, paths and functions of IR.

use super::context::ItemContext;
use super::included_text::check_attribute_finds;
use super::macro_paths::macro_name;
use super::reader::CrateReader;
use crate::condition::Choices;
use crate::limits::Limit;
use crate::names::LoadDeps;
use crate::syntax::{Token, TokenCursor, literal_text, render, split_commas, ungroup};
use crate::{Cfg, CfgCondition, Span, Unresolved};
use intrinsics_core::attribute::{StringMacro, may_start_with};

/// This many bytes of a string count as one token towards the token limit.
const BYTES_PER_TOKEN: usize = 64;

/// What a string is for.
#[derive(Clone, Copy)]
pub(super) enum Purpose<'a> {
    /// A link name or a path.
    Name,
    /// The `ir` of this function, which the attribute has to evaluate without rustc's help.
    Ir { item: &'a [Token] },
}

impl Purpose<'_> {
    fn max_length(self) -> Limit {
        match self {
            Self::Name => Limit::NAME,
            Self::Ir { .. } => Limit::FILE_SIZE,
        }
    }
}

/// A string, or as much of its start as could be worked out.
#[derive(Clone, Default)]
pub(super) struct PartialString {
    pub(super) known: String,
    /// Why the rest is unknown.
    pub(super) unresolved: Option<Unresolved>,
    /// The file, if the whole string is one `include_str!`.
    pub(super) file: Option<Span>,
}

impl PartialString {
    fn known(known: String) -> Self {
        Self { known, ..Self::default() }
    }

    fn unknown(reason: Unresolved) -> Self {
        Self { unresolved: Some(reason), ..Self::default() }
    }

    fn followed_by(&self, next: &Self) -> Self {
        match self.unresolved {
            Some(_) => self.clone(),
            None => Self {
                known: format!("{}{}", self.known, next.known),
                unresolved: next.unresolved.clone(),
                file: None,
            },
        }
    }

    pub(super) fn may_start_with(&self, prefix: &str) -> bool {
        may_start_with(&self.known, self.unresolved.is_none(), prefix)
    }
}

impl CrateReader<'_> {
    /// Every value that the expression may have, with conditions that exclude one another.
    pub(super) fn strings(
        &mut self,
        tokens: &[Token],
        purpose: Purpose<'_>,
        context: &ItemContext,
    ) -> Result<Choices<PartialString>, Limit> {
        self.strings_at(split_commas(tokens).next().unwrap_or_default(), purpose, context, 0)
    }

    fn strings_at(
        &mut self,
        tokens: &[Token],
        purpose: Purpose<'_>,
        context: &ItemContext,
        depth: usize,
    ) -> Result<Choices<PartialString>, Limit> {
        Limit::RECURSION.check(depth)?;
        let always = |text: PartialString| {
            purpose.max_length().check(text.known.len()).map(|()| vec![(CfgCondition::TRUE, text)])
        };
        let mut cursor = TokenCursor::new(ungroup(tokens));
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
        let first = split_commas(arguments).next().unwrap_or_default();
        let named = StringMacro::named(macro_name(path));
        if named.is_none() && matches!(purpose, Purpose::Ir { .. }) {
            let reason = "can't be expanded by the attribute";
            return always(PartialString::unknown(Unresolved::unsupported(
                render(path) + "!",
                reason,
            )));
        }
        match named.filter(|_| !self.is_own_macro(path, context)) {
            Some(StringMacro::Stringify) => return always(PartialString::known(render(arguments))),
            Some(StringMacro::Concat) => {
                return self.concatenate(arguments, purpose, context, depth + 1);
            }
            Some(StringMacro::Env) => {
                for (condition, name) in self.strings_at(first, purpose, context, depth + 1)? {
                    values.push((condition, self.variable(name)));
                }
            }
            Some(StringMacro::IncludeStr) => {
                for (condition, name) in self.strings_at(first, purpose, context, depth + 1)? {
                    let text = self.file_text(name, &path[0], purpose, context);
                    let text = text.unwrap_or_else(PartialString::unknown);
                    purpose.max_length().check(text.known.len())?;
                    self.budget.spend(text.known.len() / BYTES_PER_TOKEN)?;
                    values.push((condition, text));
                }
            }
            None => {
                for (outer, expansion) in
                    self.expand_inline(path, arguments, LoadDeps::All, context)?
                {
                    let inner = match expansion {
                        Ok(tokens) => self.strings_at(&tokens, purpose, context, depth + 1)?,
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

    /// Whether the crate has a macro of its own that `path` names, in place of the standard library's.
    fn is_own_macro(&self, path: &[Token], context: &ItemContext) -> bool {
        let may_be_imported = self.found.unit.bound_names.contains_key(macro_name(path));
        !self.definitions(path, may_be_imported.then_some(LoadDeps::Never), context).is_empty()
    }

    /// The value of `include_str!(name)`, whose first token is `call`.
    fn file_text(
        &mut self,
        name: PartialString,
        call: &Token,
        purpose: Purpose<'_>,
        context: &ItemContext,
    ) -> Result<PartialString, Unresolved> {
        if let Some(reason) = name.unresolved {
            return Err(reason);
        }
        let file = self.included_text(&name.known, context)?;
        if let Purpose::Ir { item } = purpose {
            check_attribute_finds(&file, &name.known, call, item, context)?;
        }
        Ok(PartialString { known: file.text().to_owned(), unresolved: None, file: Some(file) })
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
        purpose: Purpose<'_>,
        context: &ItemContext,
        depth: usize,
    ) -> Result<Choices<PartialString>, Limit> {
        let mut values = vec![(CfgCondition::TRUE, PartialString::default())];
        for argument in split_commas(arguments) {
            let endings = self.strings_at(argument, purpose, context, depth)?;
            let mut longer = Vec::new();
            for (first, start) in &values {
                for (second, ending) in &endings {
                    let (both, text) = (first.and(second), start.followed_by(ending));
                    purpose.max_length().check(text.known.len())?;
                    self.budget.spend(text.known.len() / BYTES_PER_TOKEN)?;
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

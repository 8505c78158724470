//! `macro` items, whose names mean what they do where the macro is defined.

use super::context::ItemContext;
use super::expansion::Expansions;
use super::reader::CrateReader;
use crate::Unresolved;
use crate::condition::Choices;
use crate::limits::Limit;
use crate::macros::Macro;
use crate::names::{ScopeRef, means_the_same};
use crate::syntax::{Token, render};
use std::collections::BTreeSet;
use std::sync::Arc;

/// Comparing the meanings of a name counts as this many tokens towards the token limit.
const COST_OF_NAME: usize = 16;

impl CrateReader<'_> {
    /// Like `expand`, but refuses an expansion that would be misread in the caller's scope.
    pub(super) fn expand_hygienic(
        &mut self,
        definitions: Choices<Arc<Macro>>,
        path: &[Token],
        arguments: &[Token],
        context: &ItemContext,
    ) -> Result<Expansions, Limit> {
        let mut shadowed = None;
        for (_, definition) in &definitions {
            shadowed = shadowed.or(self.name_of_another_scope(definition, context)?);
        }
        let mut expansions = self.expand(definitions, path, arguments, context)?;
        if let Some(name) = shadowed {
            let reason = format!("names `{name}`, which means something else where it is called");
            for (_, expansion) in &mut expansions {
                *expansion = Err(Unresolved::unsupported(render(path) + "!", &reason));
            }
        }
        Ok(expansions)
    }

    fn name_of_another_scope(
        &mut self,
        definition: &Arc<Macro>,
        context: &ItemContext,
    ) -> Result<Option<String>, Limit> {
        let root = &self.found.unit;
        let unit = definition.body.first().and_then(|token| root.find(token.span.file().unit));
        let home = unit.and_then(|unit| Some(ScopeRef { unit, scope: unit.home(definition)? }));
        let Some(home) = home else { return Ok(None) };
        let starts_path = |window: &&[Token]| {
            !["$", "::", ".", "fn"].iter().any(|it| window[0].is(it))
                && !window[2].is(":")
                && (!window[1].is("self") || window[2].is("::"))
        };
        let starts = definition.body.windows(3).filter(starts_path);
        let names: BTreeSet<_> = starts.filter_map(|window| window[1].ident()).collect();
        self.budget.spend(names.len() * COST_OF_NAME)?;
        let scopes = [home, ScopeRef { unit: root, scope: context.scope }];
        Ok(names.into_iter().find(|name| !means_the_same(root, scopes, name)).map(str::to_owned))
    }
}

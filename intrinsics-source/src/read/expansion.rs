//! What a macro call expands to, in any position.

use super::context::{Container, ItemContext};
use super::macro_paths::macro_name;
use super::reader::CrateReader;
use crate::condition::{Choices, first_match};
use crate::limits::Limit;
use crate::macros::{ExpandError, Macro};
use crate::names::{LoadDeps, find_macro};
use crate::syntax::{Expander, NoExpansion, RustParser, Token, render, ungroup};
use crate::{Cfg, CfgCondition, Unresolved};
use std::sync::Arc;

pub(super) type Expansions = Choices<Result<Vec<Token>, Unresolved>>;

impl CrateReader<'_> {
    /// The definitions that `path` may mean. With no `load_deps`, only textual scope is searched.
    pub(super) fn definitions(
        &self,
        path: &[Token],
        load_deps: Option<LoadDeps>,
        context: &ItemContext,
    ) -> Choices<Arc<Macro>> {
        let unit = &self.found.unit;
        let mut definitions = match ungroup(path) {
            [_] => self.macros.visible(macro_name(path), context, unit),
            _ => Vec::new(),
        };
        if let Some(load_deps) = load_deps
            && !definitions.iter().any(|(condition, _)| condition.is_true())
            && let Ok(path) = RustParser::new(&mut NoExpansion).whole(path, RustParser::path)
        {
            definitions.extend(find_macro(unit, context.scope, &path, load_deps));
        }
        definitions
    }

    pub(super) fn expand(
        &mut self,
        definitions: Choices<Arc<Macro>>,
        path: &[Token],
        arguments: &[Token],
        context: &ItemContext,
    ) -> Result<Expansions, Limit> {
        self.budget.spend(definitions.len().pow(2))?;
        let mut expansions = Vec::new();
        for (condition, definition) in first_match(definitions) {
            if !condition.is_true() && !context.condition.and(&condition).may_hold(&Cfg::new()) {
                continue;
            }
            let expansion = match definition.expand(arguments, &mut self.budget) {
                Ok(tokens) => Ok(tokens),
                Err(ExpandError::Invalid(fault)) => {
                    Err(Unresolved::unsupported(render(path) + "!", fault.reason()))
                }
                Err(ExpandError::Limit(limit)) => return Err(limit),
            };
            expansions.push((condition, expansion));
        }
        Ok(expansions)
    }

    /// Expands a call that stands for a type or a value.
    pub(super) fn expand_inline(
        &mut self,
        path: &[Token],
        arguments: &[Token],
        load_deps: LoadDeps,
        context: &ItemContext,
    ) -> Result<Expansions, Limit> {
        if let Some(arms) = self.cfg_arms(path, arguments)? {
            return Ok(arms
                .into_iter()
                .map(|(condition, arm)| (condition, Ok(arm.to_vec())))
                .collect());
        }
        let definitions = self.definitions(path, Some(load_deps), context);
        if definitions.is_empty() {
            let unknown =
                Unresolved::unknown(render(path) + "!", "is a procedural macro, or was not found");
            return Ok(vec![(CfgCondition::TRUE, Err(unknown))]);
        }
        self.expand_hygienic(definitions, path, arguments, context)
    }
}

/// Lets the parser expand the macros in types and constants.
pub(super) struct InContext<'r, 'a> {
    pub(super) reader: &'r mut CrateReader<'a>,
    pub(super) context: &'r ItemContext,
}

impl Expander for InContext<'_, '_> {
    fn expand(&mut self, path: &[Token], arguments: &[Token]) -> Result<Expansions, Limit> {
        // Dependencies are read only for a declaration's types, since other types may never be
        // needed.
        let is_needed = matches!(self.context.container, Container::Extern(_))
            || self.context.intrinsic.is_some();
        self.reader.expand_inline(
            path,
            arguments,
            if is_needed { LoadDeps::All } else { LoadDeps::Never },
            self.context,
        )
    }
}

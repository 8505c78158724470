//! Macro definitions, and calls that stand for items or statements.

use super::context::{Container, Context};
use super::deferred::MacroCall;
use super::expansion::macro_name;
use super::items::Item;
use super::macro_table::STD_MACROS;
use super::reader::Reader;
use crate::condition::Choices;
use crate::macros::Macro;
use crate::model::{Binding, Definition, ScopeId, Visibility};
use crate::names::LoadDeps;
use crate::syntax::{Token, render};
use crate::{Error, Span, Unresolved};
use intrinsics_core::RustType;
use std::sync::Arc;

/// Looking up a macro counts as this many tokens towards the token limit.
const COST_OF_LOOKUP: usize = 16;

fn call_span(path: &[Token]) -> Span {
    path[0].span.to(&path[path.len() - 1].span)
}

/// Whether the macro's file mentions `link_name`. If so, the macro or a helper of it may declare a
/// function.
fn file_has_link_name(definition: &Macro) -> bool {
    definition.body.first().is_some_and(|token| token.span.file().text().contains("link_name"))
}

impl Reader<'_> {
    pub(super) fn macro_rules(&mut self, mut item: Item<'_>) -> Result<(), Error> {
        item.rest.eat("!");
        let (Some(name), Some(body)) = (item.rest.ident(), item.rest.any_group()) else {
            return self.unknown_item(item);
        };
        let definition = Arc::new(Macro::new(body));
        if item.attributes.has("macro_export") {
            let binding = Binding {
                condition: item.context.condition.clone(),
                visibility: Visibility::Public,
                definition: Definition::Macro(definition.clone()),
            };
            self.found.unit.bind(ScopeId::ROOT, name.into(), binding);
        }
        self.macros.define(name, definition, item.context);
        Ok(())
    }

    pub(super) fn macro_item(&mut self, mut item: Item<'_>) -> Result<(), Error> {
        let name = item.rest.ident().unwrap_or_default();
        let rules = item.rest.body().unwrap_or(item.rest.rest);
        self.bind(name, Definition::Macro(Arc::new(Macro::new(rules))), &item);
        Ok(())
    }

    pub(super) fn call(
        &mut self,
        path: &[Token],
        arguments: &[Token],
        context: &Context,
    ) -> Result<(), Error> {
        if let Some(arms) =
            self.cfg_arms(path, arguments).map_err(|limit| limit.at(&call_span(path)))?
        {
            return arms
                .iter()
                .try_for_each(|(condition, arm)| self.contents(arm, &context.when(condition)));
        }
        let definitions = self.definitions(path, None, context);
        match macro_name(path) {
            _ if !definitions.is_empty() => {
                let definitions = self.definitions(path, Some(LoadDeps::Never), context);
                self.expand_items(definitions, path, arguments, context)
            }
            "include" => self.include(arguments, &call_span(path), context),
            "stringify" => Ok(()),
            "compile_error" => {
                self.required_features.extend(context.local_condition.values_of("target_feature"));
                Ok(())
            }
            name if STD_MACROS.contains(&name) => self.block(arguments, context),
            _ => {
                let context = Context {
                    macros_before: Some(self.macros.macros_before(context)),
                    ..context.clone()
                };
                self.postponed.push(MacroCall {
                    path: path.to_vec(),
                    arguments: arguments.to_vec(),
                    context,
                });
                Ok(())
            }
        }
    }

    fn expand_items(
        &mut self,
        definitions: Choices<Arc<Macro>>,
        path: &[Token],
        arguments: &[Token],
        context: &Context,
    ) -> Result<(), Error> {
        let span = call_span(path);
        for (condition, expansion) in self
            .expand(definitions.clone(), path, arguments, context)
            .map_err(|limit| limit.at(&span))?
        {
            let mut context = context.when(&condition);
            match expansion {
                Ok(tokens) => {
                    context.call_site.get_or_insert_with(|| span.clone());
                    self.contents(&tokens, &context)?;
                }
                Err(reason)
                    if definitions.iter().any(|(_, definition)| {
                        !self.possible_link_names(&definition.body).is_empty()
                    }) =>
                {
                    self.report_unreadable(&span, reason, &context);
                }
                Err(reason) => self.report_link_names(
                    arguments,
                    &format!("could not be read: {reason}"),
                    &context,
                ),
            }
        }
        Ok(())
    }

    /// Expands the calls whose macro is named by a path, now that the whole crate is known.
    pub(super) fn expand_postponed(&mut self) -> Result<(), Error> {
        while self.expand_round(LoadDeps::Never)? || self.expand_round(LoadDeps::All)? {}
        for MacroCall { path, arguments, context } in std::mem::take(&mut self.postponed) {
            let name = render(&path) + "!";
            self.found.unit.note_unread(context.scope, format!("`{name}` was not expanded"));
            let mut names = arguments.iter().filter_map(Token::ident);
            let may_declare = matches!(context.container, Container::Extern(_))
                || self.prefix().is_some() && names.any(|name| self.macros.has_link_name(name));
            if may_declare && self.possible_link_names(&arguments).is_empty() {
                let reason = Unresolved::unknown(name, "is a procedural macro, or was not found");
                self.report_unreadable(&call_span(&path), reason, &context);
            } else {
                self.report_link_names(
                    &arguments,
                    &format!("is inside `{name}`, which is a procedural macro or was not found"),
                    &context,
                );
            }
        }
        Ok(())
    }

    /// Returns whether any call was expanded.
    fn expand_round(&mut self, load_deps: LoadDeps) -> Result<bool, Error> {
        let mut progressed = false;
        for call in std::mem::take(&mut self.postponed) {
            self.budget
                .spend(call.arguments.len() + COST_OF_LOOKUP)
                .map_err(|limit| limit.at(&call_span(&call.path)))?;
            let is_needed = load_deps == LoadDeps::Never || self.is_needed(&call);
            let mut definitions = Vec::new();
            if is_needed || self.prefix().is_some() {
                definitions = self.definitions(&call.path, Some(load_deps), &call.context);
            }
            // Other macros of dependencies are skipped, because few declare anything and some
            // expand to many tokens.
            if !is_needed && !definitions.iter().any(|(_, it)| file_has_link_name(it)) {
                definitions.clear();
            }
            if definitions.is_empty() {
                self.postponed.push(call);
            } else {
                progressed = true;
                self.expand_items(definitions, &call.path, &call.arguments, &call.context)?;
            }
        }
        Ok(progressed)
    }

    /// Whether a call seems to declare a function, or to define a type that is otherwise missing.
    fn is_needed(&self, call: &MacroCall) -> bool {
        let is_missing_type = |name: &str| {
            self.type_names.contains(name)
                && !self.found.unit.bound_names.contains(name)
                && RustType::primitive(name).is_none()
        };
        let has_signature = || {
            let is_typed = call.arguments.iter().any(|token| token.is("fn") || token.is("->"));
            is_typed && !call.arguments.iter().any(Token::is_body)
        };
        match call.context.container {
            Container::Extern(_) => true,
            _ if !self.possible_link_names(&call.arguments).is_empty() => true,
            Container::Module => {
                has_signature()
                    || call.arguments.iter().filter_map(Token::ident).any(is_missing_type)
            }
            Container::Block | Container::Associated(_) => false,
        }
    }
}

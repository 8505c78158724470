//! Macro definitions, and calls that stand for items or statements.

use super::context::{Container, ItemContext};
use super::deferred::MacroCall;
use super::defined_names::DefinedName;
use super::items::Item;
use super::macro_paths::{call_span, is_std, macro_name, may_be_std};
use super::reader::CrateReader;
use super::wanted::SearchFor;
use crate::condition::Choices;
use crate::macros::Macro;
use crate::model::{Binding, ItemDefinition, ScopeId, Visibility};
use crate::names::LoadDeps;
use crate::syntax::{Token, render};
use crate::{Cfg, CfgCondition, Doubt, ReadError, Unresolved};
use intrinsics_core::RustType;
use std::sync::Arc;

/// Looking up a macro counts as this many tokens towards the token limit.
const COST_OF_LOOKUP: usize = 16;

impl CrateReader<'_> {
    pub(super) fn macro_rules(&mut self, mut item: Item<'_>) -> Result<(), ReadError> {
        item.rest.eat("!");
        let (Some(name), Some(body)) = (item.rest.ident(), item.rest.any_group()) else {
            return self.unknown_item(item);
        };
        let definition = self.new_macro(body);
        if item.attributes.has("macro_export") {
            let binding = Binding {
                condition: item.context.condition.and(&item.attributes.when_has("macro_export")),
                visibility: Visibility::Public,
                definition: ItemDefinition::Macro(definition.clone()),
            };
            self.found.unit.bind(ScopeId::ROOT, name.into(), binding);
            self.exported_macros.push((definition.clone(), item.context.clone()));
        }
        self.macros.define(name, definition, item.context);
        Ok(())
    }

    pub(super) fn macro_item(&mut self, mut item: Item<'_>) -> Result<(), ReadError> {
        let name = item.rest.ident().unwrap_or_default();
        let rules = item.rest.body().unwrap_or(item.rest.rest);
        let definition = self.new_macro(rules);
        self.macros.add_item(name, definition.clone());
        if matches!(item.visibility, Visibility::Public) {
            self.exported_macros.push((definition.clone(), item.context.clone()));
        }
        self.found.unit.set_home(&definition, item.context.scope);
        self.bind(name, ItemDefinition::Macro(definition), &item);
        Ok(())
    }

    /// A macro has the edition of the crate that wrote its rules.
    fn new_macro(&self, rules: &[Token]) -> Arc<Macro> {
        let unit = &self.found.unit;
        let home = rules.first().and_then(|token| unit.find(token.span.file().unit));
        let home = home.unwrap_or(unit);
        let is_edition_known =
            self.prefix().is_none() || home.depth > 0 || home.environment.is_edition_known();
        Arc::new(Macro::new(rules, home.edition, is_edition_known))
    }

    /// Reads a macro call that stands for items or statements, or postpones it.
    pub(super) fn call(
        &mut self,
        path: &[Token],
        arguments: &[Token],
        context: &ItemContext,
    ) -> Result<(), ReadError> {
        if let Some(arms) =
            self.cfg_arms(path, arguments).map_err(|limit| limit.at(&call_span(path)))?
        {
            return arms
                .iter()
                .try_for_each(|(condition, arm)| self.contents(arm, &context.when(condition)));
        }
        let may_shadow_std =
            is_std(path) && self.found.unit.bound_names.contains_key(macro_name(path));
        let definitions =
            self.definitions(path, may_shadow_std.then_some(LoadDeps::Never), context);
        match macro_name(path) {
            _ if !definitions.is_empty() => {
                let definitions = self.definitions(path, Some(LoadDeps::Never), context);
                let none =
                    CfgCondition::all(definitions.iter().map(|(condition, _)| condition.not()));
                if none != CfgCondition::FALSE && context.condition.and(&none).may_hold(&Cfg::new())
                {
                    self.postpone(path, arguments, &context.when(&none), true);
                }
                self.expand_items(definitions, path, arguments, context)
            }
            "include" if may_be_std(path) => self.include(arguments, &call_span(path), context),
            "stringify" if is_std(path) => Ok(()),
            "compile_error" if is_std(path) => {
                let features = context.local_condition.values_of("target_feature");
                if !features.is_empty() {
                    self.refusals.push(context.condition.clone());
                }
                self.required_features.extend(features);
                self.errors.push(context.condition.clone());
                Ok(())
            }
            _ if is_std(path) => {
                let first_scope = self.found.unit.next_scope();
                self.block(arguments, context)?;
                // In a block, the walk over the function comes to the call.
                if !matches!(context.container, Container::Block) {
                    let (name, doubt) = (call_span(path), Doubt::OutsideFunction);
                    self.keep_outside(&name, arguments, first_scope, context, doubt);
                }
                Ok(())
            }
            _ => {
                self.postpone(path, arguments, context, false);
                Ok(())
            }
        }
    }

    fn postpone(
        &mut self,
        path: &[Token],
        arguments: &[Token],
        context: &ItemContext,
        is_remainder: bool,
    ) {
        let macros_before = Some(self.macros.macros_before(context));
        self.postponed.push(MacroCall {
            path: path.to_vec(),
            arguments: arguments.to_vec(),
            context: ItemContext { macros_before, ..context.clone() },
            is_remainder,
        });
    }

    /// Expands a call by each of its definitions, and reads the items of each expansion.
    fn expand_items(
        &mut self,
        definitions: Choices<Arc<Macro>>,
        path: &[Token],
        arguments: &[Token],
        context: &ItemContext,
    ) -> Result<(), ReadError> {
        let span = call_span(path);
        if is_std(path) {
            self.expanded_std.insert(span.clone());
        }
        for (condition, expansion) in self
            .expand_hygienic(definitions.clone(), path, arguments, context)
            .map_err(|limit| limit.at(&span))?
        {
            let mut context = context.when(&condition);
            match expansion {
                Ok(tokens) => {
                    context.enter_macro(Some(span.clone()), arguments);
                    self.contents(&tokens, &context)?;
                }
                Err(reason) => {
                    let definitions = definitions.iter().map(|(_, it)| it.clone()).collect();
                    let place = format!("could not be read: {reason}");
                    self.give_up((path, arguments), definitions, (reason, &place), &context)?;
                }
            }
        }
        Ok(())
    }

    /// Expands the calls whose macro is named by a path, and reads the items whose attributes may be
    /// renamed, now that the whole crate is known.
    pub(super) fn expand_postponed(&mut self) -> Result<(), ReadError> {
        while self.expand_round(LoadDeps::Never)?
            || self.expand_round(LoadDeps::All)?
            || self.read_aliased()?
        {}
        // A remainder with no definition is a configuration in which the crate doesn't compile.
        self.postponed.retain(|call| !call.is_remainder);
        for MacroCall { path, arguments, context, .. } in std::mem::take(&mut self.postponed) {
            let name = render(&path) + "!";
            self.found.unit.note_unread(context.scope, format!("`{name}` was not expanded"));
            let place = format!("is inside `{name}`, which is a procedural macro or was not found");
            let reason = Unresolved::unknown(name, "is a procedural macro, or was not found");
            self.give_up((&path, &arguments), Vec::new(), (reason, &place), &context)?;
        }
        Ok(())
    }

    /// Expands the postponed calls whose macro can now be found. Returns whether there was one.
    fn expand_round(&mut self, load_deps: LoadDeps) -> Result<bool, ReadError> {
        let mut progressed = false;
        let has_use = load_deps == LoadDeps::All && !self.postponed.is_empty();
        let wanted = has_use.then(|| self.search_for_declarations());
        for call in std::mem::take(&mut self.postponed) {
            self.budget
                .spend(call.arguments.len() + COST_OF_LOOKUP)
                .map_err(|limit| limit.at(&call_span(&call.path)))?;
            let is_needed = wanted.as_ref().is_none_or(|wanted| self.is_needed(&call, wanted));
            let mut definitions = Vec::new();
            if is_needed || self.prefix().is_some() {
                definitions = self.definitions(&call.path, Some(load_deps), &call.context);
            }
            if call.is_remainder {
                definitions.retain(|(it, _)| call.context.condition.and(it).may_hold(&Cfg::new()));
            }
            // Other macros of dependencies are skipped, because few declare anything and some
            // expand to many tokens.
            if !is_needed
                && !definitions.is_empty()
                && !self.leads_somewhere(&call, &definitions)?
            {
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

    /// Whether a call of `definitions` may lead to a link name or another file, or define a type that
    /// is used.
    fn leads_somewhere(
        &mut self,
        call: &MacroCall,
        definitions: &Choices<Arc<Macro>>,
    ) -> Result<bool, ReadError> {
        let definitions = definitions.iter().map(|(_, it)| it.clone()).collect();
        let reached = self.reachable(definitions, &call.arguments, call.context.scope);
        let reached = reached.map_err(|limit| limit.at(&call_span(&call.path)))?;
        let may_declare = |it: &Arc<Macro>| {
            it.body.iter().any(|token| token.is("link_name"))
                || it.body.windows(3).any(|it| it[0].is("mod") && it[1].is("$"))
                || it.body.windows(2).any(|it| it[0].is("include") && it[1].is("!"))
        };
        Ok(self.has_link_name(&reached)
            || reached.iter().any(may_declare)
            || self.may_shadow(call, &reached))
    }

    /// Whether a call may define a name that is in use, and that its scope doesn't bind yet.
    fn may_shadow(&self, call: &MacroCall, reached: &[Arc<Macro>]) -> bool {
        let unit = &self.found.unit;
        let is_in_use = |DefinedName { name, .. }: &DefinedName| {
            (self.type_names.contains(name) || unit.bound_names.contains_key(&**name))
                && !unit.scope(call.context.scope).bindings.contains_key(&**name)
                && RustType::primitive(name).is_none()
        };
        Self::may_define(&call.arguments, reached, &call.context).iter().any(is_in_use)
    }

    /// Whether a call seems to hold a module, to declare or call a function that is `wanted`, or to
    /// define a type that is otherwise missing.
    fn is_needed(&self, call: &MacroCall, wanted: &SearchFor) -> bool {
        let is_missing_type = |name: &str| {
            self.type_names.contains(name)
                && !self.found.unit.bound_names.contains_key(name)
                && RustType::primitive(name).is_none()
        };
        let has_signature = || {
            let is_typed = call.arguments.iter().any(|token| token.is("fn") || token.is("->"));
            is_typed && !call.arguments.iter().any(Token::is_body)
        };
        match call.context.container {
            Container::Extern(_) => true,
            _ if !self.possible_link_names(&call.arguments).is_empty() => true,
            _ if wanted.is_in(&call.path) || wanted.is_in(&call.arguments) => true,
            _ if self.prefix().is_some() && call.arguments.iter().any(holds_more_code) => true,
            _ if self.may_shadow(call, &[]) => true,
            Container::Module => {
                has_signature()
                    || call.arguments.iter().filter_map(Token::ident).any(is_missing_type)
            }
            Container::Block | Container::Impl(_) | Container::Trait => false,
        }
    }
}

/// Whether a word may bring in another file, or define a macro.
fn holds_more_code(token: &Token) -> bool {
    token.is("mod") || token.is("include") || token.is("macro_rules")
}

//! Follows the macro calls in a function's body that may hold a call or an assertion.

use super::context::ItemContext;
use super::expressions::tested_features;
use super::macro_paths::{is_std, macro_name};
use super::route::{Onward, Route};
use super::walk::CallVisitor;
use super::wanted::Sought;
use crate::CfgCondition;
use crate::condition::Choices;
use crate::macros::Macro;
use crate::names::LoadDeps;
use crate::syntax::{CodeKind, CodeParser, Token, span_of};
use std::sync::Arc;

/// The standard library's macros that never return.
const PANICS: [&str; 4] = ["panic", "todo", "unimplemented", "unreachable"];

/// The standard library's macros whose arguments are no code.
const WITHOUT_CODE: [&str; 4] = ["cfg", "compile_error", "offset_of", "stringify"];

impl CallVisitor<'_, '_> {
    pub(super) fn macro_call(
        &mut self,
        path: &[Token],
        arguments: &[Token],
        route: &Route,
    ) -> Onward {
        let (name, search_for, context) = (macro_name(path), self.search_for, &*route.context);
        self.ledger.strike(path);
        self.note_call(name, route);
        if search_for.exiting_macros.contains(name) {
            self.note_exit(route);
        }
        let has_wanted = search_for.is_in(arguments) || search_for.macros.contains(name);
        let is_relevant = has_wanted || search_for.feature_testing_macros.contains(name);
        if !is_relevant && !PANICS.contains(&name) && !self.may_assert(name, arguments) {
            return Onward::ALWAYS;
        }
        if let Ok(Some(arms)) = self.reader.cfg_arms(path, arguments) {
            let arms = arms.iter().map(|(when, arm)| (when, *arm, context.when(when)));
            return self.alternatives(arms, route);
        }
        let load_deps = if is_std(path) {
            self.reader.found.unit.bound_names.contains_key(name).then_some(LoadDeps::Never)
        } else if has_wanted && search_for.sought == Sought::Declarations {
            Some(LoadDeps::All)
        } else {
            Some(LoadDeps::Never)
        };
        let definitions = self.reader.definitions(path, load_deps, context);
        if definitions.is_empty() && is_std(path) {
            return self.std_macro(name, arguments, route);
        }
        // What becomes of the arguments is accounted for in the expansion, or else as a doubt.
        self.ledger.strike(arguments);
        if self.record_foreign_rules(&definitions, path, context) && !search_for.is_in(arguments) {
            self.constraints.restrict_named(arguments, &self.locals, context);
            return Onward::ALWAYS;
        }
        // A macro that is expanded only for its assertions says nothing of run-time checks.
        let may_have_exited = self.may_have_exited;
        let onward = self.expand(definitions, path, arguments, route);
        if !is_relevant {
            self.may_have_exited = may_have_exited;
        }
        onward
    }

    fn std_macro(&mut self, name: &str, arguments: &[Token], route: &Route) -> Onward {
        self.constraints.assert(name, arguments, &self.locals, route);
        if WITHOUT_CODE.contains(&name) {
            self.ledger.strike(arguments);
        } else if self.search_for.is_in(arguments) {
            let mut parser = CodeParser::default();
            let parts = match name {
                "thread_local" => parser.statements(arguments),
                _ => parser.elements(arguments),
            };
            // In `format!`, what stands before `=` names an argument.
            let parts = parts.into_iter().map(|part| match part.kind {
                CodeKind::Assignment { sides, is_compound: false } => {
                    let [label, value] = *sides;
                    if label.tokens.len() == 1 {
                        self.explain(label.tokens);
                    }
                    value
                }
                _ => part,
            });
            let parts = Vec::from_iter(parts);
            self.parts(&parts, route);
        }
        if PANICS.contains(&name) { Onward::NEVER } else { Onward::ALWAYS }
    }

    fn expand(
        &mut self,
        definitions: Choices<Arc<Macro>>,
        path: &[Token],
        arguments: &[Token],
        route: &Route,
    ) -> Onward {
        let context = &*route.context;
        let expansions =
            self.reader.expand(definitions, path, arguments, context).unwrap_or_default();
        if expansions.is_empty() {
            self.unexpanded(path, arguments, context);
        }
        let mut alternatives = Vec::new();
        for (condition, expansion) in &expansions {
            let mut context = context.when(condition);
            context.enter_macro(span_of(path), arguments);
            match expansion {
                Ok(tokens) => {
                    self.note_tested_features(tokens);
                    self.enter_mentions(tokens);
                    alternatives.push((condition, &tokens[..], context));
                }
                Err(_) => self.unexpanded(path, arguments, &context),
            }
        }
        self.alternatives(alternatives, route)
    }

    /// Walks lists of statements, of which `cfg` chooses one.
    fn alternatives<'t>(
        &mut self,
        alternatives: impl IntoIterator<Item = (&'t CfgCondition, &'t [Token], ItemContext)>,
        route: &Route,
    ) -> Onward {
        let mut onward = Onward::ALWAYS;
        for (condition, tokens, context) in alternatives {
            let (outer_locals, route) = (self.locals.count(), route.within(context));
            let own = self.statements(&CodeParser::default().statements(tokens), tokens, &route);
            self.settle(tokens, &route);
            onward = onward.then(&own.only_if(condition));
            self.locals.mark_uncertain_since(outer_locals);
        }
        onward
    }

    fn note_tested_features(&mut self, expansion: &[Token]) {
        let is_new = |name: &String| !self.tested_features.contains(name);
        let tested = Vec::from_iter(tested_features(expansion).filter(is_new));
        if !tested.is_empty() {
            self.tested_features = [&self.tested_features[..], &tested].concat().into();
        }
    }

    /// Whether a macro call may restrict a const parameter. Its rules may name one themselves.
    fn may_assert(&self, name: &str, arguments: &[Token]) -> bool {
        self.constraints.are_wanted
            && (self.search_for.asserting_macros.contains(name)
                || !self.locals.parameters_in(arguments).is_empty()
                || !self.locals.parameters_in_self(arguments).is_empty())
    }

    /// Records the names in the `macro` items of other modules, where they mean what they do in that
    /// module. Returns whether there is such an item.
    fn record_foreign_rules(
        &mut self,
        definitions: &Choices<Arc<Macro>>,
        path: &[Token],
        context: &ItemContext,
    ) -> bool {
        let mut is_any_foreign = false;
        for (_, definition) in definitions {
            let unit = &self.reader.found.unit;
            let is_foreign = |home: &_| unit.module_of(*home) != unit.module_of(context.scope);
            if let Some(scope) = unit.home(definition).filter(is_foreign) {
                let call_site = context.call_site.clone().or_else(|| span_of(path));
                self.record_unexpanded(
                    &definition.body,
                    &ItemContext { scope, call_site, ..context.clone() },
                );
                is_any_foreign = true;
            }
        }
        is_any_foreign
    }

    /// Notes what a macro that can't be expanded may do.
    fn unexpanded(&mut self, path: &[Token], arguments: &[Token], context: &ItemContext) {
        self.constraints.restrict_named(arguments, &self.locals, context);
        self.record_unexpanded(&[path, arguments].concat(), context);
    }
}

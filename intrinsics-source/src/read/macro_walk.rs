//! Follows the macro calls in a function's body that may hold a call or an assertion.

use super::context::ItemContext;
use super::expressions::tested_features;
use super::macro_paths::{is_std, macro_name};
use super::walk::CallVisitor;
use crate::condition::Choices;
use crate::macros::Macro;
use crate::names::LoadDeps;
use crate::syntax::{Token, span_of};
use std::mem;
use std::sync::Arc;

impl CallVisitor<'_, '_> {
    pub(super) fn macro_call(
        &mut self,
        path: &[Token],
        arguments: &[Token],
        context: &ItemContext,
        is_branch: bool,
        depth: usize,
    ) {
        let (name, search_for, outer_locals) =
            (macro_name(path), self.search_for, self.locals.count());
        self.note_exit(search_for.exiting_macros.contains(name), context);
        let has_wanted = arguments.iter().filter_map(Token::ident).any(|it| search_for.matches(it));
        let is_relevant = has_wanted
            || search_for.macros.contains(name)
            || search_for.feature_testing_macros.contains(name);
        if !is_relevant && !self.may_assert(name, arguments) {
            return;
        }
        if let Ok(Some(arms)) = self.reader.cfg_arms(path, arguments) {
            for (condition, arm) in &arms {
                self.sequence(arm, &context.when(condition), is_branch, depth);
                self.locals.mark_unknown_since(outer_locals);
            }
            return;
        }
        let may_be_imported =
            !is_std(path) || self.reader.found.unit.bound_names.contains_key(name);
        let definitions =
            self.reader.definitions(path, may_be_imported.then_some(LoadDeps::Never), context);
        if definitions.is_empty() && is_std(path) {
            self.constraints.assert(name, arguments, self.is_in_const_block, &self.locals, context);
            if has_wanted && name != "stringify" {
                self.group(arguments, context, is_branch, depth);
            }
            return;
        }
        if self.record_foreign_rules(&definitions, path, context) && !has_wanted {
            return self.constraints.restrict_named(arguments, &self.locals, context);
        }
        let expansions =
            self.reader.expand(definitions, path, arguments, context).unwrap_or_default();
        if expansions.is_empty() {
            self.unexpanded(path, arguments, context);
        }
        // A macro that is expanded only for its assertions says nothing of run-time checks.
        let may_have_exited = self.may_have_exited;
        for (condition, expansion) in expansions {
            let mut context = context.when(&condition);
            context.enter_macro(span_of(path), arguments);
            let Ok(expansion) = expansion else {
                self.unexpanded(path, arguments, &context);
                continue;
            };
            let tested: Vec<_> = tested_features(&expansion)
                .filter(|it| !self.tested_features.contains(it))
                .collect();
            if !tested.is_empty() {
                self.tested_features = [&self.tested_features[..], &tested].concat().into();
            }
            let outer = mem::replace(&mut self.is_in_expansion, true);
            self.sequence(&expansion, &context, is_branch, depth);
            self.is_in_expansion = outer;
            // The macro's variables become unknown, because `cfg` may choose another definition of
            // it.
            self.locals.mark_unknown_since(outer_locals);
        }
        if !is_relevant {
            self.may_have_exited = may_have_exited;
        }
    }

    /// Whether a macro call may restrict a const parameter. Its rules may name one themselves.
    fn may_assert(&self, name: &str, arguments: &[Token]) -> bool {
        self.constraints.are_wanted
            && (self.search_for.asserting_macros.contains(name)
                || !self.locals.parameters_in(arguments).is_empty())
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

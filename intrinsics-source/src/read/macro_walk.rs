//! Follows the macro calls in a function's body that may hold a call or an assertion.

use super::context::Context;
use super::expressions::tested_features;
use super::macro_paths::{is_std, macro_name};
use super::walk::CallVisitor;
use crate::names::LoadDeps;
use crate::syntax::{Token, span_of};

impl CallVisitor<'_, '_> {
    pub(super) fn macro_call(
        &mut self,
        path: &[Token],
        arguments: &[Token],
        context: &Context,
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
            self.constraints.assert(name, arguments, &self.locals, context);
            if has_wanted && name != "stringify" {
                self.group(arguments, context, is_branch, depth);
            }
            return;
        }
        let expansions =
            self.reader.expand(definitions, path, arguments, context).unwrap_or_default();
        if expansions.is_empty() {
            self.unexpanded(arguments, context);
        }
        // A macro that is expanded only for its assertions says nothing of run-time checks.
        let may_have_exited = self.may_have_exited;
        for (condition, expansion) in expansions {
            let mut context = context.when(&condition);
            context.call_site = context.call_site.or_else(|| span_of(path));
            let Ok(expansion) = expansion else {
                self.unexpanded(arguments, &context);
                continue;
            };
            let tested: Vec<_> = tested_features(&expansion)
                .filter(|it| !self.tested_features.contains(it))
                .collect();
            if !tested.is_empty() {
                self.tested_features = [&self.tested_features[..], &tested].concat().into();
            }
            self.sequence(&expansion, &context, is_branch, depth);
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

    /// Notes what a macro that can't be expanded may do with its arguments.
    fn unexpanded(&mut self, arguments: &[Token], context: &Context) {
        self.constraints.restrict_named(arguments, &self.locals, context);
    }
}

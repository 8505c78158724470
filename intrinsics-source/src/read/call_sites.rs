//! Records the calls that the walk finds, with what is known of their arguments.

use super::context::ItemContext;
use super::deferred::UnresolvedCall;
use super::expressions::split_arguments;
use super::locals::LocalValue;
use super::walk::CallVisitor;
use crate::model::{ArgumentExpr, Generics};
use crate::syntax::{NoExpansion, RustParser, Token, span_of};
use crate::{CalledItem, Doubt, WrittenArgument, WrittenCall};
use std::sync::Arc;

impl CallVisitor<'_, '_> {
    /// Whether a path ends in a wanted name, and is no variable.
    pub(super) fn is_wanted(&self, path: &[Token]) -> bool {
        let name = &path[path.len() - 1];
        name.ident().is_some_and(|word| self.search_for.names.contains(word))
            && (path.len() > 1 || self.locals.get(name).is_none())
    }

    pub(super) fn record(
        &mut self,
        path: &[Token],
        arguments: &[Token],
        context: &ItemContext,
        is_branch: bool,
        doubt: Option<Doubt>,
    ) {
        let Ok(parsed) = RustParser::new(&mut NoExpansion).whole(path, RustParser::path) else {
            return;
        };
        let argument = |tokens| match doubt {
            // The macro may do anything to its tokens.
            Some(Doubt::InUnexpandedMacro) => Some(WrittenArgument {
                span: span_of(tokens)?,
                operand: ArgumentExpr::Unknown,
                is_constant: false,
            }),
            _ => self.argument(tokens),
        };
        let call = WrittenCall {
            callee: CalledItem::Declaration(0),
            caller: self.caller,
            span: path[path.len() - 1].span.clone(),
            call_site: context.call_site.clone(),
            whole_call: context.whole_call.clone(),
            condition: context.condition.and(&self.reach.condition),
            is_guarded: is_branch || self.may_have_exited,
            depends_on_const_parameter: self.constraints.may_skip(),
            tested_features: self.tested_features.clone(),
            lint_levels: context.levels.clone(),
            arguments: split_arguments(arguments).filter_map(argument).collect(),
            accepted: self.accepted.clone(),
            scope: context.scope,
            generics: None,
            guards: self.constraints.guards.clone(),
        };
        self.call_sites.push(UnresolvedCall { path: parsed, call, doubt });
    }

    fn argument(&self, tokens: &[Token]) -> Option<WrittenArgument> {
        let parse =
            |value: &[Token]| RustParser::new(&mut NoExpansion).whole_expression(value).into();
        let operand = match self.locals.classify(tokens) {
            LocalValue::RunTime => ArgumentExpr::RunTime,
            LocalValue::Constant(value) => ArgumentExpr::Constant(parse(&value)),
            LocalValue::Generic(value, used) => ArgumentExpr::Generic(parse(&value), used),
            LocalValue::Parameter(_) | LocalValue::Unknown => ArgumentExpr::Unknown,
        };
        Some(WrittenArgument { span: span_of(tokens)?, operand, is_constant: false })
    }

    /// Gives the calls the function's assertions, which count even if they come later.
    pub(super) fn finish(mut self) -> Vec<UnresolvedCall> {
        let is_generic = |it: &WrittenArgument| matches!(it.operand, ArgumentExpr::Generic(..));
        let calls = self.call_sites.iter_mut().map(|it| &mut it.call);
        let mut calls = calls.filter(|call| call.arguments.iter().any(is_generic)).peekable();
        if calls.peek().is_some() {
            let assertions = self.constraints.into_assertions();
            let generics =
                Arc::new(Generics { parameters: self.locals.parameters.into(), assertions });
            calls.for_each(|call| call.generics = Some(generics.clone()));
        }
        self.call_sites
    }
}

//! Records the calls that the walk finds, with what is known of their arguments.

use super::context::ItemContext;
use super::deferred::UnresolvedCall;
use super::locals::{LocalValue, Shadowing};
use super::route::{Onward, Route};
use super::walk::CallVisitor;
use super::wanted::Sought;
use crate::model::{ArgumentExpr, Generics};
use crate::syntax::{Code, CodeKind, Expr, NoExpansion, PathUse, RustParser, Token, span_of};
use crate::{CalledItem, Doubt, WrittenArgument, WrittenCall};
use std::sync::Arc;

impl CallVisitor<'_, '_> {
    /// Walks a path and its arguments, and records it if it is wanted.
    pub(super) fn path(&mut self, used: &PathUse<'_>, route: &Route) -> Onward {
        let PathUse { path, generics, arguments } = used;
        let name = path[path.len() - 1].ident().unwrap_or_default();
        let listed = arguments.as_deref().unwrap_or_default();
        // The item may assert something of its own about its arguments, and so may a `const fn`.
        self.constraints.restrict_named(generics, &self.locals, &route.context);
        // A member of `Self` may assert something about the parameters of the `impl`.
        self.constraints.restrict_named(&path[..path.len() - 1], &self.locals, &route.context);
        if route.is_in_const_block && !name.starts_with(char::is_uppercase) {
            for argument in listed {
                self.constraints.restrict_named(argument.tokens, &self.locals, &route.context);
            }
        }
        if self.search_for.names.contains(name) {
            self.wanted_path(path, arguments.as_deref(), route);
        }
        self.explain(path);
        let onward = self.parts(listed, route);
        self.note_call(name, route);
        onward
    }

    fn wanted_path(&mut self, path: &[Token], arguments: Option<&[Code<'_>]>, route: &Route) {
        let shadowing =
            if let [name] = path { self.locals.shadowing(name) } else { Shadowing::None };
        // An attribute may remove an argument.
        let is_unclear =
            |it: &Code<'_>| matches!(it.kind, CodeKind::Unknown | CodeKind::Attributed(_));
        let doubt = match arguments {
            _ if shadowing == Shadowing::Certain => return,
            _ if shadowing == Shadowing::Possible => Some(Doubt::MayBeVariable),
            None => Some(Doubt::NotCalled),
            Some(arguments) if arguments.iter().any(is_unclear) => Some(Doubt::NotUnderstood),
            Some(_) => route.doubt.or(route.may_be_dead.then_some(Doubt::MayBeDead)),
        };
        let is_recorded = match self.search_for.sought {
            Sought::Declarations => true,
            Sought::Wrappers => doubt.is_none(),
            Sought::ArchModules => false,
        };
        if is_recorded {
            let arguments = arguments.unwrap_or_default().iter();
            let arguments = arguments.filter_map(|it| self.argument(it.tokens)).collect();
            self.record(path, arguments, route, doubt);
        }
    }

    /// Records a mention of which nothing is known but its path.
    pub(super) fn record_doubt(&mut self, path: &[Token], context: &ItemContext, doubt: Doubt) {
        self.record(path, Arc::new([]), &Route::new(context.clone(), None), Some(doubt));
    }

    fn record(
        &mut self,
        path: &[Token],
        arguments: Arc<[WrittenArgument]>,
        route: &Route,
        doubt: Option<Doubt>,
    ) {
        let context = &route.context;
        let call = WrittenCall {
            callee: CalledItem::Declaration(0),
            caller: self.caller,
            span: path[path.len() - 1].span.clone(),
            call_site: context.call_site.clone(),
            whole_call: context.whole_call.clone(),
            condition: context.condition.and(&route.condition),
            is_guarded: route.is_branch || self.may_have_exited,
            depends_on_const_parameter: self.constraints.may_skip(route),
            tested_features: self.tested_features.clone(),
            lint_levels: context.levels.clone(),
            arguments,
            accepted: self.accepted.clone(),
            scope: context.scope,
            generics: None,
            guards: route.guards.clone(),
        };
        let path = RustParser::new(&mut NoExpansion).whole(path, RustParser::path).ok();
        self.call_sites.push(UnresolvedCall { path, call, doubt });
    }

    fn argument(&self, tokens: &[Token]) -> Option<WrittenArgument> {
        let folded = |value: &[Token]| -> Option<Arc<Expr>> {
            let parsed = RustParser::new(&mut NoExpansion).whole_expression(value);
            (!parsed.has_branch() && !parsed.has_call()).then(|| parsed.into())
        };
        let operand = match self.locals.classify(tokens) {
            LocalValue::RunTime => Some(ArgumentExpr::RunTime),
            LocalValue::Constant(value) => folded(&value).map(ArgumentExpr::Constant),
            LocalValue::Generic(value, used) => {
                folded(&value).map(|value| ArgumentExpr::Generic(value, used))
            }
            LocalValue::Parameter(_) | LocalValue::Unknown => None,
        };
        let operand = operand.unwrap_or(ArgumentExpr::Unknown);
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

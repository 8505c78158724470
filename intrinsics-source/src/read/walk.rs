//! Walks the outline of one function's body, keeping track of its variables.

use super::constraints::Constraints;
use super::context::ItemContext;
use super::deferred::{DeferredBody, UnresolvedCall};
use super::expressions::tested_features;
use super::ledger::Ledger;
use super::locals::{LocalValue, Locals};
use super::reader::CrateReader;
use super::route::{Onward, Route};
use super::wanted::{SearchFor, Sought};
use crate::limits::Limit;
use crate::model::ScopeId;
use crate::syntax::{
    BlockKind, Code, CodeKind, CodeParser, LetCode, RustAttributes, Token, TokenCursor,
};
use crate::{CfgCondition, Doubt, Inlining, Span};
use foldhash::HashMap;
use std::collections::VecDeque;
use std::sync::Arc;

/// Code that is nested more deeply than this, through any macros, is not understood.
const MAX_DEPTH: usize = 1024;

/// The search for an assignment stops after this many tokens, so that the walk takes linear time.
const LOOKAHEAD: usize = 512;

/// After a call of one of these functions or macros, the rest of a function may not run.
const EXITS: [&str; 9] = [
    "abort",
    "assert",
    "assert_eq",
    "assert_ne",
    "debug_assert",
    "exit",
    "panic",
    "unimplemented",
    "unreachable",
];

pub(super) struct CallVisitor<'a, 'r> {
    pub(super) reader: &'a mut CrateReader<'r>,
    pub(super) search_for: &'a SearchFor,
    pub(super) call_sites: Vec<UnresolvedCall>,
    pub(super) caller: usize,
    pub(super) locals: Locals,
    pub(super) constraints: Constraints,
    pub(super) ledger: Ledger,
    /// The scopes of the function's blocks that have not been met yet, by their first tokens.
    scopes: HashMap<Span, VecDeque<ScopeId>>,
    depth: usize,
    /// Whether an earlier check may have left the function.
    pub(super) may_have_exited: bool,
    /// How many tests of `cfg!` have been followed.
    pub(super) decided_tests: usize,
    pub(super) tested_features: Arc<[String]>,
    /// The configurations that no `compile_error!` about a target feature refuses.
    pub(super) accepted: CfgCondition,
}

impl<'a, 'r> CallVisitor<'a, 'r> {
    pub(super) fn visit(
        reader: &'a mut CrateReader<'r>,
        search_for: &'a SearchFor,
        caller: usize,
        body: &DeferredBody,
        doubt: Option<Doubt>,
    ) -> Vec<UnresolvedCall> {
        let mut walk = Self::new(reader, search_for, caller, body);
        let route = Route::new(body.context.clone(), doubt);
        let mut bounds = TokenCursor::new(&body.signature);
        bounds.until(|token| token.is("where"));
        walk.constraints.restrict_named(bounds.rest, &walk.locals, &body.context);
        walk.enter_mentions(&body.tokens);
        match doubt {
            Some(Doubt::InUnexpandedMacro) => walk.record_unexpanded(&body.tokens, &body.context),
            Some(Doubt::NotUnderstood) => walk.settle(&body.tokens, &route),
            _ => _ = walk.block(&body.tokens, &route),
        }
        walk.finish()
    }

    fn new(
        reader: &'a mut CrateReader<'r>,
        search_for: &'a SearchFor,
        caller: usize,
        body: &DeferredBody,
    ) -> Self {
        let mut words = body.tokens.iter().filter_map(Token::ident);
        let tested_features =
            tested_features(&body.tokens).chain(reader.required_features.iter().cloned()).collect();
        // A parameter of a function that is always inlined is a constant if the argument is.
        let is_inlined =
            reader.found.functions.get(caller).is_some_and(|it| it.inlining == Inlining::Always);
        let parameter = if is_inlined { LocalValue::Unknown } else { LocalValue::RunTime };
        let around = body.context.generics.as_deref().unwrap_or_default();
        let locals = Locals::of(&body.signature, around, &parameter);
        let mut scopes = HashMap::<_, VecDeque<_>>::default();
        for scope in ScopeId::between(&body.scopes) {
            if let Some(opening) = &reader.found.unit.scope(scope).opening {
                scopes.entry(opening.clone()).or_default().push_back(scope);
            }
        }
        let wants_values =
            search_for.sought == Sought::Declarations && !locals.parameters.is_empty();
        Self {
            accepted: CfgCondition::any(reader.refusals.iter().cloned()).not(),
            reader,
            search_for,
            call_sites: Vec::new(),
            caller,
            constraints: Constraints::new(wants_values),
            locals,
            ledger: Ledger::default(),
            scopes,
            depth: 0,
            may_have_exited: words.any(|word| word.ends_with("_detected")),
            decided_tests: 0,
            tested_features,
        }
    }

    /// Whether the walk may go on. `CrateReader::search` reports which limit was passed.
    pub(super) fn has_budget(&mut self) -> bool {
        self.reader.budget.spend(1).and(Limit::CALLS.check(self.call_sites.len())).is_ok()
    }

    pub(super) fn code(&mut self, code: &Code<'_>, route: &Route) -> Onward {
        if self.depth >= MAX_DEPTH || !self.has_budget() {
            return self.unknown(code.tokens, route);
        }
        self.depth += 1;
        let onward = self.by_kind(code, route);
        self.depth -= 1;
        onward
    }

    fn by_kind(&mut self, Code { tokens, kind }: &Code<'_>, route: &Route) -> Onward {
        match kind {
            CodeKind::Path(path) => return self.path(path, route),
            CodeKind::Macro { path, arguments } => return self.macro_call(path, arguments, route),
            CodeKind::Attributed(inner) => {
                let attributes = RustAttributes::outer(&mut TokenCursor::new(tokens), None);
                return self.attributed(&attributes, inner, route);
            }
            CodeKind::Block(BlockKind::Plain, inside) => return self.block(inside, route),
            CodeKind::Block(BlockKind::Enclosing, inside) => _ = self.block(inside, route),
            CodeKind::Block(BlockKind::Const, inside) => {
                let route = route.doubted(Doubt::OutsideFunction);
                self.block(inside, &Route { is_in_const_block: true, ..route });
            }
            CodeKind::Item if self.is_read(tokens, &route.context) => {
                _ = self.ledger.strike(tokens)
            }
            CodeKind::Item => return self.unknown(tokens, route),
            CodeKind::Let(binding) => return self.binding(binding, &[], route),
            CodeKind::If(branches) => return self.if_chain(branches, route),
            CodeKind::Match(subject, arms) => return self.match_arms(subject, arms, route),
            CodeKind::While(parts) => self.while_loop(parts, route),
            CodeKind::For(pattern, parts) => {
                self.code(&parts[0], route);
                self.with_pattern(pattern, &LocalValue::RunTime, &parts[1], route);
            }
            CodeKind::Closure(parameters, body) => {
                let route = Route { is_in_closure: true, ..route.in_branch() };
                self.with_pattern(parameters, &LocalValue::Unknown, body, &route);
            }
            CodeKind::Lazy(operands) => self.lazy_operands(operands, route),
            CodeKind::Assignment { sides, is_compound } => {
                self.assignment(sides, *is_compound, route)
            }
            CodeKind::Jump(value) => {
                self.parts(value, route);
                self.note_exit(route);
                return Onward::NEVER;
            }
            CodeKind::Try => self.note_exit(route),
            // The item may assert something of its own about its arguments.
            CodeKind::Generics => {
                self.constraints.restrict_named(tokens, &self.locals, &route.context)
            }
            CodeKind::Parts(parts) => return self.parts(parts, route),
            CodeKind::Unknown => return self.unknown(tokens, route),
        }
        Onward::ALWAYS
    }

    /// Walks pieces of code that run one after another.
    pub(super) fn parts(&mut self, parts: &[Code<'_>], route: &Route) -> Onward {
        let mut onward = Onward::ALWAYS;
        for part in parts {
            onward = onward.then(&self.code(part, route));
        }
        onward
    }

    /// Leaves the mentions in `tokens` open, and forgets what the code there may change.
    fn unknown(&mut self, tokens: &[Token], route: &Route) -> Onward {
        self.constraints.restrict_named(tokens, &self.locals, &route.context);
        self.locals.forget_named(tokens);
        // It may have a `cfg`, and a module that is not reported breaks no promise.
        if self.search_for.sought == Sought::ArchModules {
            self.ledger.strike(tokens);
        }
        Onward::ALWAYS
    }

    /// Walks the inside of a block. Its items and variables go out of scope at its end.
    fn block(&mut self, tokens: &[Token], route: &Route) -> Onward {
        let mut cursor = TokenCursor::new(tokens);
        let attributes = RustAttributes::inner(&mut cursor, None);
        let (outer_locals, unit) = (self.locals.count(), &self.reader.found.unit);
        let mut context = route.context.with(&attributes).into_owned();
        let is_inside = |scope: &ScopeId| unit.encloses(context.scope, *scope);
        let scopes = tokens.first().and_then(|first| self.scopes.get_mut(&first.span));
        let scope = scopes.and_then(|it| it.remove(it.iter().position(is_inside)?));
        if let Some(scope) = scope {
            context.scope = scope;
            self.locals.enter(unit.scope(scope), &self.search_for.names);
            _ = self.reader.budget.spend(outer_locals);
        }
        let statements = CodeParser::default().statements(cursor.rest);
        let mut route = route.within(context);
        // Without the block's scope, there is no telling what its items hide.
        if scope.is_none() && statements.iter().any(may_bind_a_value) {
            route = route.doubted(Doubt::NotUnderstood);
        }
        let onward = self.statements(&statements, cursor.rest, &route);
        self.settle(tokens, &route);
        self.locals.end_since(outer_locals);
        onward.only_if(&attributes.condition())
    }

    /// Walks the `statements` that `tokens` hold. Their variables stay in scope.
    pub(super) fn statements(
        &mut self,
        statements: &[Code<'_>],
        tokens: &[Token],
        route: &Route,
    ) -> Onward {
        let (mut route, mut onward) = (route.clone(), Onward::ALWAYS);
        for statement in statements {
            let end = statement.tokens.as_ptr_range().end.addr();
            let rest = &tokens[(end - tokens.as_ptr().addr()) / size_of::<Token>()..];
            let outer_locals = self.locals.count();
            let next = match &statement.kind {
                CodeKind::Let(binding) => self.binding(binding, rest, &route),
                _ => self.code(statement, &route),
            };
            if !route.is_in_const_block {
                self.locals.mark_borrowed_since(outer_locals, rest);
            }
            self.settle(statement.tokens, &route);
            route.pass(&next);
            onward = onward.then(&next);
        }
        onward
    }

    fn attributed(
        &mut self,
        attributes: &RustAttributes<'_>,
        code: &Code<'_>,
        route: &Route,
    ) -> Onward {
        let mut route = route.within(route.context.with(attributes).into_owned());
        // Only a closure can have `#[inline]` here.
        let function = self.reader.found.functions.get(self.caller);
        if attributes.inlining() == Inlining::Always
            && function.is_some_and(|it| !it.features.is_empty())
            && self.search_for.sought == Sought::Declarations
        {
            route = route.doubted(Doubt::InAlwaysInlinedClosure);
        }
        let outer_locals = self.locals.count();
        let onward = self.code(code, &route);
        self.settle(code.tokens, &route);
        if attributes.has("cfg") {
            self.locals.mark_uncertain_since(outer_locals);
        }
        onward.only_if(&attributes.condition())
    }

    /// Whether the reader has seen the item that `tokens` are, and so accounts for what it mentions.
    fn is_read(&self, tokens: &[Token], context: &ItemContext) -> bool {
        self.reader.items_in_blocks.contains(&(tokens[0].span.clone(), context.call_site.clone()))
    }

    /// Notes a call of `name`, after which the function may not go on if that is one of `EXITS`.
    pub(super) fn note_call(&mut self, name: &str, route: &Route) {
        if EXITS.contains(&name) {
            self.note_exit(route);
        }
    }

    pub(super) fn note_exit(&mut self, route: &Route) {
        self.may_have_exited = true;
        self.constraints.note_exit(route);
    }

    /// Walks `body` with the variables of a pattern in scope.
    fn with_pattern(
        &mut self,
        pattern: &[Token],
        value: &LocalValue,
        body: &Code<'_>,
        route: &Route,
    ) {
        let outer_locals = self.locals.count();
        self.bind(pattern, value);
        self.code(body, route);
        self.locals.end_since(outer_locals);
    }

    pub(super) fn bind(&mut self, pattern: &[Token], value: &LocalValue) {
        self.pass_over_attributed(pattern);
        for name in self.locals.bind(pattern, value) {
            self.explain(std::slice::from_ref(name));
        }
    }

    /// Walks a `let`, and binds its variables. `rest` is what follows in its block, if that is known.
    fn binding(&mut self, binding: &LetCode<'_>, rest: &[Token], route: &Route) -> Onward {
        let LetCode { pattern, annotation, value, otherwise } = binding;
        self.pass_over_attributed(annotation);
        let onward = value.as_ref().map_or(Onward::ALWAYS, |value| self.code(value, route));
        if let Some(otherwise) = otherwise {
            self.code(otherwise, &route.in_branch());
        }
        let (name, is_mutable) = match pattern {
            [name] => (name, false),
            [first, name] if first.is("mut") => (name, true),
            _ => {
                self.bind(pattern, &LocalValue::Unknown);
                return onward;
            }
        };
        let value = value.as_ref().map_or(&[][..], |value| value.tokens);
        let local = match self.locals.classify_variable(value, annotation) {
            LocalValue::RunTime => LocalValue::RunTime,
            _ if is_mutable && is_updated(name, rest) => LocalValue::RunTime,
            // What follows would have to be searched for borrows.
            _ if is_mutable || rest.is_empty() => LocalValue::Unknown,
            local => local,
        };
        self.locals.push(name, local);
        self.explain(std::slice::from_ref(name));
        onward
    }

    fn assignment(&mut self, [place, value]: &[Code<'_>; 2], is_compound: bool, route: &Route) {
        self.code(value, route);
        self.code(place, route);
        if let [name] = place.tokens
            && !is_compound
        {
            // After a branch, the variable may still have its old value.
            let is_run_time = matches!(self.locals.classify(value.tokens), LocalValue::RunTime)
                && (!route.is_branch || matches!(self.locals.get(name), Some(LocalValue::RunTime)));
            let local = if is_run_time { LocalValue::RunTime } else { LocalValue::Unknown };
            self.locals.assign(name, local);
        }
    }
}

/// Whether a statement is an item that gives a name to a function or a constant.
fn may_bind_a_value(statement: &Code<'_>) -> bool {
    match &statement.kind {
        CodeKind::Attributed(inner) => may_bind_a_value(inner),
        CodeKind::Item => {
            let mut cursor = TokenCursor::new(statement.tokens);
            cursor.visibility();
            cursor.qualifiers();
            ["fn", "use", "const", "static"].iter().any(|word| cursor.at(word))
        }
        _ => false,
    }
}

/// Whether `+=` or the like soon changes the variable `name`.
fn is_updated(name: &Token, rest: &[Token]) -> bool {
    rest.windows(3).take(LOOKAHEAD).any(|it| {
        let is_operator =
            ["+", "-", "*", "/", "%", "|", "&", "^"].iter().any(|sign| it[1].is(sign));
        it[0].ident() == name.ident() && is_operator && it[2].is("=")
    })
}

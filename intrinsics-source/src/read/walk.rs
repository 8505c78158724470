//! Finds the calls in one function's body, keeping track of its variables and branches.

use super::context::Context;
use super::deferred::Body;
use super::expressions::{List, attributed, is_assignment, split_arguments, tested_features};
use super::locals::{Local, Locals};
use super::macro_paths::{is_std, macro_name};
use super::reader::Reader;
use crate::limits::Limit;
use crate::model::{Operand, ScopeId};
use crate::names::LoadDeps;
use crate::syntax::{
    Attributes, Cursor, Delimiter, Kind, NoExpansion, Parser, Path, Token, span_of,
};
use crate::{Argument, Call, Callee};
use foldhash::HashSet;
use std::collections::VecDeque;
use std::sync::Arc;

/// Calls nested in more groups and macros than this are not found.
const MAX_DEPTH: usize = 256;

/// Optional look-ahead stops after this many tokens, so that the walk takes linear time.
const LOOKAHEAD: usize = 512;

/// Words after which the rest of a function may not run.
const EXITS: [&str; 13] = [
    "?",
    "abort",
    "assert",
    "assert_eq",
    "assert_ne",
    "break",
    "continue",
    "debug_assert",
    "exit",
    "panic",
    "return",
    "unimplemented",
    "unreachable",
];

/// The names that one pass over the function bodies searches for.
pub(super) struct SearchFor {
    /// The names of the wanted functions, and their aliases.
    pub(super) names: HashSet<String>,
    /// The macros whose expansion may mention one of `names`.
    pub(super) macros: HashSet<String>,
    /// The macros that may return or panic.
    pub(super) exiting_macros: HashSet<String>,
    /// The macros that may test for a target feature.
    pub(super) feature_testing_macros: HashSet<String>,
}

impl SearchFor {
    pub(super) fn matches(&self, word: &str) -> bool {
        self.names.contains(word) || self.macros.contains(word)
    }
}

/// A call whose last path segment is a wanted name. Its callee is set once the path is resolved.
pub(super) struct CallSite {
    pub(super) path: Path,
    pub(super) call: Call,
}

pub(super) struct CallVisitor<'a, 'r> {
    reader: &'a mut Reader<'r>,
    search_for: &'a SearchFor,
    call_sites: Vec<CallSite>,
    caller: usize,
    locals: Locals,
    /// The scopes of the function's blocks that have not been met yet.
    scopes: VecDeque<ScopeId>,
    /// Whether an earlier check may have left the function.
    may_have_exited: bool,
    tested_features: Arc<[String]>,
}

impl<'a, 'r> CallVisitor<'a, 'r> {
    pub(super) fn visit(
        reader: &'a mut Reader<'r>,
        search_for: &'a SearchFor,
        caller: usize,
        body: &Body,
    ) -> Vec<CallSite> {
        let mut words = body.tokens.iter().filter_map(Token::ident);
        let tested_features =
            tested_features(&body.tokens).chain(reader.required_features.iter().cloned()).collect();
        let mut walk = Self {
            reader,
            search_for,
            call_sites: Vec::new(),
            caller,
            locals: Locals::of(
                &body.signature,
                body.context.generics.as_deref().unwrap_or_default(),
            ),
            scopes: ScopeId::between(&body.scopes).collect(),
            may_have_exited: words.any(|word| word.ends_with("_detected")),
            tested_features,
        };
        walk.group(&body.tokens, &body.context, false, 0);
        walk.call_sites
    }

    /// Whether the walk may go on. `Reader::search` reports which limit was passed.
    fn has_budget(&mut self) -> bool {
        self.reader.budget.spend(1).and(Limit::CALLS.check(self.call_sites.len())).is_ok()
    }

    /// Walks the inside of a group. Its items and variables go out of scope at its end.
    fn group(&mut self, tokens: &[Token], context: &Context, is_branch: bool, depth: usize) {
        let unit = &self.reader.found.unit;
        let opens = |id: &ScopeId| {
            let scope = unit.scope(*id);
            scope.parent == Some(context.scope)
                && scope.opening.as_ref() == tokens.first().map(|it| &it.span)
        };
        let position = self.scopes.iter().take(LOOKAHEAD).position(opens);
        let inner = position.and_then(|index| self.scopes.remove(index));
        let outer_locals = self.locals.count();
        if let Some(scope) = inner {
            self.locals.enter(unit.scope(scope));
            _ = self.reader.budget.spend(outer_locals);
        }
        let inner = inner.map(|scope| Context { scope, ..context.clone() });
        let mut cursor = Cursor::new(tokens);
        let attributes = Attributes::parse(&mut cursor, true, None);
        let context = inner.as_ref().unwrap_or(context).with(&attributes);
        self.sequence(cursor.rest, &context, is_branch, depth);
        self.locals.end_since(outer_locals);
    }

    fn sequence(&mut self, tokens: &[Token], context: &Context, is_branch: bool, depth: usize) {
        let mut cursor = Cursor::new(tokens);
        // Whether the next braces, or the rest of this expression, may be skipped.
        let (mut follows_test, mut is_lazy) = (false, false);
        let mut is_test_constant = false;
        let mut loop_pattern: &[Token] = &[];
        let (mut start, mut list) = (cursor, None);
        while let Some(token) = cursor.peek().filter(|_| depth < MAX_DEPTH && self.has_budget()) {
            let here = cursor;
            let is_branch = is_branch || is_lazy;
            self.may_have_exited |= is_exit(token);
            if token.is("#") && !cursor.skipped().at("!") {
                let attributes = Attributes::parse(&mut cursor, false, None);
                if cursor.rest.len() < here.rest.len() {
                    let list = *list.get_or_insert_with(|| List::of(tokens));
                    let (statement, outer_locals) =
                        (attributed(&mut cursor, list), self.locals.count());
                    self.sequence(statement, &context.with(&attributes), is_branch, depth + 1);
                    if attributes.has("cfg") {
                        self.locals.mark_unknown_since(outer_locals);
                    }
                    continue;
                }
            }
            if cursor.at("macro_rules")
                || cursor.at("fn") && cursor.skipped().at_kind(Kind::Ident)
                || cursor.at("impl")
            {
                cursor.until(|token| token.is_body() || token.is(";"));
                cursor.tree();
            } else if cursor.eat("let") {
                self.binding(&mut cursor, context, is_branch, depth + 1);
            } else if let Some((path, arguments)) = cursor.macro_call() {
                self.macro_call(path, arguments, context, is_branch, depth + 1);
            } else if cursor.eat("unsafe") || cursor.eat("const") {
                // In `if unsafe { .. } { .. }`, the first block belongs to the condition and is not
                // the branch.
                cursor.body().inspect(|inside| self.group(inside, context, is_branch, depth + 1));
            } else if cursor.eat("::") {
                // What follows `<T>` or `Type::<T>` is a member.
                while cursor.ident().is_some() && cursor.eat("::") {}
            } else if let Some(inside) = cursor.any_group() {
                let outer_locals = self.locals.count();
                if token.is_body() {
                    self.locals.bind(std::mem::take(&mut loop_pattern), &Local::RunTime);
                }
                let is_skippable = token.is_body() && std::mem::take(&mut follows_test);
                // rustc emits no code for a branch that constants rule out.
                if !(is_skippable && is_test_constant) {
                    self.group(inside, context, is_branch || is_skippable, depth + 1);
                }
                self.locals.end_since(outer_locals);
            } else if token.is("|") && start.rest.len() == cursor.rest.len() {
                cursor.tree();
                self.locals.bind(cursor.until(|token| token.is("|")), &Local::Unknown);
                cursor.tree();
                is_lazy = true;
            } else if cursor.eat("=>") {
                // The pattern is taken to start at the previous `=>`. Shadowing too many names can
                // hide a finding, but never adds one.
                let arm = here.since(Cursor::new(tokens));
                let pattern = arm.rsplit(|token| token.is("=>")).next().unwrap_or_default();
                self.shadow_by(pattern);
            } else if cursor.eat("for") {
                loop_pattern = cursor.until(|token| token.is("in") || token.is_body());
            } else if cursor.eat("else") {
                follows_test = true;
            } else if ["if", "match", "while"].iter().any(|word| cursor.eat(word)) {
                is_test_constant = follows_test && is_test_constant
                    || self.locals.are_constants(cursor.within(LOOKAHEAD).until(Token::is_body));
                follows_test = true;
            } else if !self.path(&mut cursor, context, is_branch) {
                cursor.tree();
                if token.is(".") {
                    cursor.ident();
                }
                is_lazy = !token.is(";") && (is_lazy || token.is("&") && cursor.at("&"));
            }
            if [",", ";", "=", "move", "=>"].iter().any(|word| token.is(word)) {
                start = cursor;
            }
        }
    }

    /// Hides the constants and the functions whose names a pattern may bind.
    fn shadow_by(&mut self, pattern: &[Token]) {
        let may_bind = |&(index, token): &(usize, &Token)| {
            let is_called = pattern.get(index + 1).is_some_and(|it| it.is_bracket() || it.is("::"));
            matches!(self.locals.get(token), Some(Local::Constant(_)))
                || !is_called
                    && token.ident().is_some_and(|word| self.search_for.names.contains(word))
        };
        let shadowed: Vec<_> =
            pattern.iter().enumerate().filter(may_bind).map(|it| it.1.clone()).collect();
        self.locals.bind(&shadowed, &Local::Unknown);
    }

    /// Walks the rest of a `let` statement, and binds its variables.
    fn binding(
        &mut self,
        cursor: &mut Cursor<'_>,
        context: &Context,
        is_branch: bool,
        depth: usize,
    ) {
        let pattern = cursor.until(|token| token.is(":") || token.is("=") || token.is(";"));
        cursor.until_outside_angles(|token| token.is("="));
        let name = match pattern {
            [name] => name,
            [first, name] if first.is("mut") => name,
            _ => return self.locals.bind(pattern, &Local::Unknown),
        };
        let value = if cursor.eat("=") { cursor.until(|token| token.is(";")) } else { &[] };
        self.sequence(value, context, is_branch, depth);
        let is_assigned = || {
            cursor
                .rest
                .windows(3)
                .take(LOOKAHEAD)
                .any(|it| it[0].ident() == name.ident() && is_assignment(&it[1], &it[2]))
        };
        let local = match self.locals.classify(value) {
            Local::RunTime => Local::RunTime,
            _ if pattern[0].is("mut") && is_assigned() => Local::RunTime,
            _ if pattern[0].is("mut") => Local::Unknown,
            local => local,
        };
        self.locals.push(name, local);
    }

    fn macro_call(
        &mut self,
        path: &[Token],
        arguments: &[Token],
        context: &Context,
        is_branch: bool,
        depth: usize,
    ) {
        let (name, search_for, outer_locals) =
            (macro_name(path), self.search_for, self.locals.count());
        self.may_have_exited |= search_for.exiting_macros.contains(name);
        let mut words = arguments.iter().filter_map(Token::ident);
        let is_relevant =
            search_for.macros.contains(name) || search_for.feature_testing_macros.contains(name);
        if !is_relevant && !words.any(|word| search_for.matches(word)) {
            return;
        }
        if let Ok(Some(arms)) = self.reader.cfg_arms(path, arguments) {
            for (condition, arm) in &arms {
                self.sequence(arm, &context.when(condition), is_branch, depth);
                self.locals.mark_unknown_since(outer_locals);
            }
            return;
        }
        let definitions = self.reader.definitions(path, Some(LoadDeps::Never), context);
        if definitions.is_empty() && is_std(path) && name != "stringify" {
            return self.group(arguments, context, is_branch, depth);
        }
        // A macro that can't be expanded is skipped, since none of its calls is certain.
        for (condition, expansion) in
            self.reader.expand(definitions, path, arguments, context).into_iter().flatten()
        {
            let mut context = context.when(&condition);
            context.call_site = context.call_site.or_else(|| span_of(path));
            let expansion = expansion.unwrap_or_default();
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
    }

    /// Consumes a path if one is next, and records it if it is called and is wanted.
    fn path(&mut self, cursor: &mut Cursor<'_>, context: &Context, is_branch: bool) -> bool {
        let start = *cursor;
        let segment = |cursor: &mut Cursor<'_>| {
            cursor.eat_kind(Kind::Ident).or_else(|| cursor.eat_kind(Kind::DollarCrate)).is_some()
        };
        if !segment(cursor) {
            return false;
        }
        while cursor.at("::") && cursor.skipped().at_kind(Kind::Ident) {
            *cursor = cursor.skipped().skipped();
        }
        let path = cursor.since(start);
        self.may_have_exited |= is_exit(&path[path.len() - 1]);
        if cursor.at("::") && cursor.skipped().at("<") {
            cursor.tree();
            cursor.angles();
        }
        let (name, arguments) = (&path[path.len() - 1], { *cursor }.group(Delimiter::Parenthesis));
        if let Some(arguments) = arguments
            && name.ident().is_some_and(|word| self.search_for.names.contains(word))
            && (path.len() > 1 || self.locals.get(name).is_none())
        {
            self.record(path, arguments, context, is_branch);
        }
        true
    }

    fn record(&mut self, path: &[Token], arguments: &[Token], context: &Context, is_branch: bool) {
        let Ok(parsed) = Parser::new(&mut NoExpansion).whole(path, Parser::path) else { return };
        let call = Call {
            callee: Callee::Declaration(0),
            caller: self.caller,
            span: path[path.len() - 1].span.clone(),
            call_site: context.call_site.clone(),
            condition: context.condition.clone(),
            is_guarded: is_branch || self.may_have_exited,
            tested_features: self.tested_features.clone(),
            lint_levels: context.levels.clone(),
            arguments: split_arguments(arguments).filter_map(|it| self.argument(it)).collect(),
            scope: context.scope,
        };
        self.call_sites.push(CallSite { path: parsed, call });
    }

    fn argument(&self, tokens: &[Token]) -> Option<Argument> {
        let operand = match self.locals.classify(tokens) {
            Local::RunTime => Operand::RunTime,
            Local::Constant(value) => {
                Operand::Constant(Parser::new(&mut NoExpansion).whole_expression(&value).into())
            }
            Local::Unknown => Operand::Unknown,
        };
        Some(Argument { span: span_of(tokens)?, operand })
    }
}

fn is_exit(token: &Token) -> bool {
    EXITS.iter().any(|word| token.is(word))
}

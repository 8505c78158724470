//! Finds the calls in one function's body, keeping track of its variables and branches.

use super::constraints::{Branches, Constraints};
use super::context::ItemContext;
use super::deferred::{DeferredBody, UnresolvedCall};

use super::expressions::{
    ListKind, attributed, called_fragment, is_compound_assignment, may_be_function,
    path_expression, test_of_branch, tested_features,
};

use super::locals::{LocalValue, Locals};
use super::reach::{Chain, Reachability};
use super::reader::CrateReader;
use crate::limits::Limit;
use crate::model::ScopeId;
use crate::syntax::{Delimiter, RustAttributes, Token, TokenCursor, TokenKind};
use crate::{CfgCondition, Doubt, Inlining};
use foldhash::HashSet;
use std::collections::VecDeque;
use std::sync::Arc;

/// Calls nested in more groups and macros than this are doubtful.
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
    /// The macros that may assert something.
    pub(super) asserting_macros: HashSet<String>,
    /// Whether the wanted functions are the declarations, and not their wrappers.
    pub(super) are_declarations: bool,
}

impl SearchFor {
    pub(super) fn matches(&self, word: &str) -> bool {
        self.names.contains(word) || self.macros.contains(word)
    }
}

pub(super) struct CallVisitor<'a, 'r> {
    pub(super) reader: &'a mut CrateReader<'r>,
    pub(super) search_for: &'a SearchFor,
    pub(super) call_sites: Vec<UnresolvedCall>,
    pub(super) caller: usize,
    pub(super) locals: Locals,
    pub(super) constraints: Constraints,
    /// The scopes of the function's blocks that have not been met yet.
    scopes: VecDeque<ScopeId>,
    /// Whether an earlier check may have left the function.
    pub(super) may_have_exited: bool,
    pub(super) reach: Reachability,
    pub(super) is_in_const_block: bool,
    /// Why the calls here are doubtful, if they are.
    doubt: Option<Doubt>,
    /// Whether the walk is in what a macro expanded to.
    pub(super) is_in_expansion: bool,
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
        let mut words = body.tokens.iter().filter_map(Token::ident);
        let tested_features =
            tested_features(&body.tokens).chain(reader.required_features.iter().cloned()).collect();
        let locals =
            Locals::of(&body.signature, body.context.generics.as_deref().unwrap_or_default());
        let mut walk = Self {
            accepted: CfgCondition::any(reader.refusals.iter().cloned()).not(),
            reader,
            search_for,
            call_sites: Vec::new(),
            caller,
            constraints: Constraints::new(
                search_for.are_declarations && !locals.parameters.is_empty(),
            ),
            locals,
            scopes: ScopeId::between(&body.scopes).collect(),
            may_have_exited: words.any(|word| word.ends_with("_detected")),
            reach: Reachability::new(),
            is_in_const_block: false,
            doubt,
            is_in_expansion: false,
            tested_features,
        };
        let mut bounds = TokenCursor::new(&body.signature);
        bounds.until(|token| token.is("where"));
        walk.constraints.restrict_named(bounds.rest, &walk.locals, &body.context);
        match doubt {
            Some(Doubt::InUnexpandedMacro) => walk.record_unexpanded(&body.tokens, &body.context),
            _ => walk.group(&body.tokens, &body.context, false, 0),
        }
        walk.finish()
    }

    /// Whether the walk may go on. `CrateReader::search` reports which limit was passed.
    pub(super) fn has_budget(&mut self) -> bool {
        self.reader.budget.spend(1).and(Limit::CALLS.check(self.call_sites.len())).is_ok()
    }

    /// Walks the inside of a group. Its items and variables go out of scope at its end.
    pub(super) fn group(
        &mut self,
        tokens: &[Token],
        context: &ItemContext,
        is_branch: bool,
        depth: usize,
    ) {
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
        let inner = inner.map(|scope| ItemContext { scope, ..context.clone() });
        let mut cursor = TokenCursor::new(tokens);
        let attributes = RustAttributes::inner(&mut cursor, None);
        let context = inner.as_ref().unwrap_or(context).with(&attributes);
        self.sequence(cursor.rest, &context, is_branch, depth);
        self.locals.end_since(outer_locals);
    }

    pub(super) fn sequence(
        &mut self,
        tokens: &[Token],
        context: &ItemContext,
        is_branch: bool,
        depth: usize,
    ) {
        if depth >= MAX_DEPTH {
            return self.record_unexpanded(tokens, context);
        }
        let mut cursor = TokenCursor::new(tokens);
        // Whether the next braces, or the rest of this expression, may be skipped.
        let (mut follows_test, mut is_lazy) = (false, false);
        let mut is_test_constant = false;
        let mut loop_pattern: &[Token] = &[];
        let (mut start, mut list) = (cursor, None);
        let mut branches = Branches::new(&self.constraints);
        let mut chain = Chain::new(&self.reach);
        while let Some(token) = cursor.peek().filter(|_| self.has_budget()) {
            let here = cursor;
            let is_branch = is_branch || is_lazy;
            self.note_exit(is_exit(token), context);
            if token.is("#") && !cursor.skipped().at("!") {
                let attributes = RustAttributes::outer(&mut cursor, None);
                if cursor.rest.len() < here.rest.len() {
                    let list = *list.get_or_insert_with(|| ListKind::of(tokens));
                    let (statement, outer_locals) =
                        (attributed(&mut cursor, list), self.locals.count());
                    let outer_doubt = self.doubt;
                    self.doubt = outer_doubt.or(self.closure_doubt(&attributes));
                    self.sequence(statement, &context.with(&attributes), is_branch, depth + 1);
                    self.doubt = outer_doubt;
                    if attributes.has("cfg") {
                        self.locals.mark_unknown_since(outer_locals);
                    }
                    self.locals.mark_borrowed_since(outer_locals, cursor.rest);
                    continue;
                }
            }
            if cursor.at("macro_rules")
                || cursor.at("fn") && cursor.skipped().at_kind(TokenKind::Ident)
                || cursor.at("impl")
            {
                cursor.until(|token| token.is_body() || token.is(";"));
                cursor.tree();
                if self.is_in_expansion && !token.is("macro_rules") {
                    // The reader may not have expanded this macro for its items.
                    self.record_unexpanded(cursor.since(here), context);
                }
            } else if cursor.eat("use") {
                cursor.until(|token| token.is(";"));
            } else if cursor.eat("let") {
                self.binding(&mut cursor, context, is_branch, depth + 1);
            } else if let Some((path, arguments)) = cursor.macro_call() {
                self.macro_call(path, arguments, context, is_branch, depth + 1);
            } else if cursor.eat("unsafe") || cursor.eat("const") {
                // In `if unsafe { .. } { .. }`, the first block belongs to the condition and is not
                // the branch.
                let outer = self.is_in_const_block;
                self.is_in_const_block |= token.is("const");
                cursor.body().inspect(|inside| self.group(inside, context, is_branch, depth + 1));
                self.is_in_const_block = outer;
            } else if cursor.eat("::") {
                self.constraints.restrict_named({ cursor }.angles(), &self.locals, context);
                // What follows `<T>` or `Type::<T>` is a member.
                while cursor.ident().is_some() && cursor.eat("::") {}
            } else if called_fragment(cursor).is_some() {
                self.path(&mut cursor, context, is_branch);
            } else if let Some(inside) = cursor.any_group() {
                let outer_locals = self.locals.count();
                if token.is_body() {
                    self.locals.bind(std::mem::take(&mut loop_pattern), &LocalValue::RunTime);
                }
                let is_skippable = token.is_body() && std::mem::take(&mut follows_test);
                let entered = is_skippable.then(|| {
                    branches.enter(&mut self.constraints);
                    chain.enter(&mut self.reach)
                });
                if is_skippable && is_test_constant {
                    self.maybe_dead(inside, context, depth + 1);
                } else {
                    self.group(inside, context, is_branch || is_skippable, depth + 1);
                }
                if let Some(entered) = entered {
                    let has_else = cursor.at("else");
                    let is_exiting = |name: &str| self.search_for.exiting_macros.contains(name);
                    branches.leave(&mut self.constraints, has_else);
                    chain.leave(&mut self.reach, entered, inside, &is_exiting, has_else);
                }
                self.locals.end_since(outer_locals);
            } else if token.is("|") && start.rest.len() == cursor.rest.len() {
                cursor.tree();
                self.locals.bind(cursor.until(|token| token.is("|")), &LocalValue::Unknown);
                cursor.tree();
                is_lazy = true;
            } else if cursor.eat("=>") {
                // The pattern is taken to start at the previous `=>`. Shadowing too many names can
                // hide a finding, but never adds one.
                let arm = here.since(TokenCursor::new(tokens));
                let pattern = arm.rsplit(|token| token.is("=>")).next().unwrap_or_default();
                self.shadow_by(pattern);
                branches.start_arm(&mut self.constraints);
            } else if cursor.eat("for") {
                loop_pattern = cursor.until(|token| token.is("in") || token.is_body());
            } else if cursor.eat("else") {
                follows_test = true;
            } else if ["if", "match", "while"].iter().any(|word| cursor.eat(word)) {
                let test = test_of_branch(cursor.within(LOOKAHEAD));
                is_test_constant =
                    follows_test && is_test_constant || self.locals.are_constants(test);
                follows_test = true;
                let is_plain =
                    token.is("if") && cursor.rest.get(test.len()).is_some_and(Token::is_body);
                let starts_statement = start.rest.len() == here.rest.len();
                chain.test(&mut self.reach, test, &self.locals, is_plain, starts_statement);
                branches.test(&mut self.constraints, token, test, &self.locals, context);
            } else if start.rest.len() == cursor.rest.len()
                && self.assignment(&mut cursor, context, is_branch, depth + 1)
            {
            } else if !self.path(&mut cursor, context, is_branch) {
                cursor.tree();
                if token.is(".") {
                    cursor.ident();
                }
                is_lazy = !token.is(";") && (is_lazy || token.is("&") && cursor.at("&"));
                if token.is(";") {
                    is_test_constant = false;
                    branches.end_statement(&mut self.constraints);
                } else if token.is("&") && cursor.at("&") || token.is("|") && cursor.at("|") {
                    self.constraints.guard_by(here.since(start), &self.locals, context);
                }
            }
            if token.is(",") || token.is("=>") {
                chain.end(&mut self.reach);
            }
            if [",", ";", "=", "move", "=>"].iter().any(|word| token.is(word))
                || token.is_body() && !cursor.at("|")
            {
                start = cursor;
            }
        }
        branches.end(&mut self.constraints);
        chain.end(&mut self.reach);
    }

    /// The doubt about an expression with these attributes. Only a closure can have `#[inline]`.
    fn closure_doubt(&self, attributes: &RustAttributes<'_>) -> Option<Doubt> {
        let function = self.reader.found.functions.get(self.caller)?;
        let loses_features =
            attributes.inlining() == Inlining::Always && !function.features.is_empty();
        (loses_features && self.search_for.are_declarations)
            .then_some(Doubt::InAlwaysInlinedClosure)
    }

    pub(super) fn note_exit(&mut self, may_exit: bool, context: &ItemContext) {
        if may_exit {
            self.may_have_exited = true;
            self.constraints.note_exit(context);
        }
    }

    /// Walks `variable = value` if it is next.
    fn assignment(
        &mut self,
        cursor: &mut TokenCursor<'_>,
        context: &ItemContext,
        is_branch: bool,
        depth: usize,
    ) -> bool {
        let [name, equals, next, ..] = cursor.rest else { return false };
        if !equals.is("=") || next.is("=") || self.locals.get(name).is_none() {
            return false;
        }
        *cursor = cursor.skipped().skipped();
        let value = cursor.until(|token| token.is(";") || token.is(","));
        self.sequence(value, context, is_branch, depth);
        // After a branch, the variable may still have its old value.
        let is_run_time = matches!(self.locals.classify(value), LocalValue::RunTime)
            && (!is_branch || matches!(self.locals.get(name), Some(LocalValue::RunTime)));
        self.locals
            .assign(name, if is_run_time { LocalValue::RunTime } else { LocalValue::Unknown });
        true
    }

    /// Hides the constants and the functions whose names a pattern may bind.
    fn shadow_by(&mut self, pattern: &[Token]) {
        let may_bind = |&(index, token): &(usize, &Token)| {
            let is_called = pattern.get(index + 1).is_some_and(|it| it.is_bracket() || it.is("::"));
            matches!(
                self.locals.get(token),
                Some(LocalValue::Constant(_) | LocalValue::Generic(..))
            ) || !is_called
                && token.ident().is_some_and(|word| self.search_for.names.contains(word))
        };
        let shadowed: Vec<_> =
            pattern.iter().enumerate().filter(may_bind).map(|it| it.1.clone()).collect();
        self.locals.bind(&shadowed, &LocalValue::Unknown);
    }

    /// Walks the rest of a `let` statement, and binds its variables.
    fn binding(
        &mut self,
        cursor: &mut TokenCursor<'_>,
        context: &ItemContext,
        is_branch: bool,
        depth: usize,
    ) {
        let pattern = cursor.until(|token| token.is(":") || token.is("=") || token.is(";"));
        let annotation = cursor.until_outside_angles(|token| token.is("="));
        let name = match pattern {
            [name] => name,
            [first, name] if first.is("mut") => name,
            _ => return self.locals.bind(pattern, &LocalValue::Unknown),
        };
        let value = if cursor.eat("=") { cursor.until(|token| token.is(";")) } else { &[] };
        self.sequence(value, context, is_branch, depth);
        let is_assigned =
            || {
                cursor.rest.windows(3).take(LOOKAHEAD).any(|it| {
                    it[0].ident() == name.ident() && is_compound_assignment(&it[1], &it[2])
                })
            };
        let local = match self.locals.classify_variable(value, annotation) {
            LocalValue::RunTime => LocalValue::RunTime,
            _ if pattern[0].is("mut") && is_assigned() => LocalValue::RunTime,
            _ if pattern[0].is("mut") => LocalValue::Unknown,
            local => local,
        };
        self.locals.push(name, local);
        if !self.is_in_const_block {
            self.locals.mark_borrowed_since(self.locals.count() - 1, cursor.rest);
        }
    }

    /// Walks a branch that constants may rule out. rustc emits no code for one that they do.
    fn maybe_dead(&mut self, tokens: &[Token], context: &ItemContext, depth: usize) {
        if self.search_for.are_declarations {
            let outer = (self.doubt, self.may_have_exited, self.tested_features.clone());
            self.doubt = Some(Doubt::MayBeDead);
            self.group(tokens, context, true, depth);
            (self.doubt, self.may_have_exited, self.tested_features) = outer;
        }
    }

    /// Consumes a path if one is next, and records it if it is wanted.
    fn path(
        &mut self,
        cursor: &mut TokenCursor<'_>,
        context: &ItemContext,
        is_branch: bool,
    ) -> bool {
        let Some((path, generics)) = path_expression(cursor) else { return false };
        let (name, arguments) = (&path[path.len() - 1], cursor.peek_group(Delimiter::Parenthesis));
        self.note_exit(is_exit(name), context);
        // The item may assert something of its own about its arguments, and so may a `const fn`.
        self.constraints.restrict_named(generics, &self.locals, context);
        if self.is_in_const_block && !name.text().starts_with(char::is_uppercase) {
            self.constraints.restrict_named(arguments.unwrap_or_default(), &self.locals, context);
        }
        match arguments {
            _ if !self.is_wanted(path) => {}
            Some(arguments) => {
                let is_dead = self.reach.may_be_dead && self.search_for.are_declarations;
                let doubt = self.doubt.or(is_dead.then_some(Doubt::MayBeDead));
                self.record(path, arguments, context, is_branch, doubt)
            }
            None if self.search_for.are_declarations && may_be_function(*cursor) => {
                self.record(path, &[], context, is_branch, Some(Doubt::NotCalled))
            }
            None => {}
        }
        true
    }
}

fn is_exit(token: &Token) -> bool {
    EXITS.iter().any(|word| token.is(word))
}

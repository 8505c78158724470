//! Searching function bodies for calls, once every name is known.

use super::Reader;
use super::context::Context;
use super::expansion::macro_name;
use super::functions::Body;
use super::locals::{Local, Locals};
use super::macro_table::INERT;
use crate::call::Operand;
use crate::condition::first_match;
use crate::resolve::{Reach, find_function};
use crate::syntax::{
    Attributes, Cursor, Delimiter, Kind, NoExpansion, Parser, Token, span_of, string_value,
};
use crate::unit::ScopeId;
use crate::{Argument, Call, Callee, Inlining};
use std::collections::HashSet;
use std::sync::Arc;

/// Groups and macros within one another. Deeper calls are not looked for.
const DEEPEST: usize = 256;

/// Keywords after which the rest of a function may not run.
const EXITS: [&str; 5] = ["return", "assert", "panic", "continue", "break"];

impl Reader<'_> {
    /// Finds the calls of declarations, and then those of the wrappers that this shows.
    pub(super) fn find_calls(&mut self) {
        let bodies = std::mem::take(&mut self.bodies);
        let declared = self.found.declarations.iter().map(|it| it.name.to_string());
        let names = declared.collect();
        self.search(&bodies, names, &|callee| matches!(callee, Callee::Declaration(_)));

        let functions = &self.found.functions;
        let is_wrapper = |index: &usize| {
            functions[*index].inlining == Inlining::Hint && !functions[*index].features.is_empty()
        };
        let wrappers: HashSet<_> =
            self.found.calls.iter().map(|call| call.caller).filter(is_wrapper).collect();
        let names = wrappers.iter().map(|index| functions[*index].name.text().to_owned()).collect();
        self.search(
            &bodies,
            names,
            &|callee| matches!(callee, Callee::Wrapper(index) if wrappers.contains(&index)),
        );
    }

    fn search(
        &mut self,
        bodies: &[Body],
        mut names: HashSet<String>,
        wanted: &dyn Fn(Callee) -> bool,
    ) {
        if names.is_empty() {
            return;
        }
        self.found.unit.add_aliases(&mut names);
        let macros = self.macros.mentioning(&names);
        for (caller, body) in bodies.iter().enumerate() {
            let mut words = body.tokens.iter().filter_map(Token::ident);
            if !words.any(|word| names.contains(word) || macros.contains(word)) {
                continue;
            }
            let mut walk = Walk {
                names: &names,
                macros: &macros,
                wanted,
                caller,
                locals: Locals::of(&body.signature),
                scopes: ScopeId::between(&body.scopes).collect(),
                may_have_left: body
                    .tokens
                    .iter()
                    .any(|token| token.ident().is_some_and(|it| it.ends_with("_detected"))),
                tested_features: tested_features(&body.tokens),
                reader: self,
            };
            walk.group(&body.tokens, &body.context, false, 0);
        }
    }
}

/// The features in `cfg!(target_feature = "..")`.
fn tested_features(tokens: &[Token]) -> Arc<[String]> {
    let calls = tokens.windows(3).enumerate().filter(|(_, it)| it[0].is("cfg") && it[1].is("!"));
    let predicates = calls.map(|(index, it)| &tokens[index + 2..][..it[2].extent as usize]);
    let tests = predicates.flat_map(|it| it.windows(3)).filter(|it| it[0].is("target_feature"));
    tests.filter_map(|test| string_value(&test[2..])).collect()
}

struct Walk<'a, 'r> {
    reader: &'a mut Reader<'r>,
    /// Those that may be what is wanted, and the macros that may lead to one.
    names: &'a HashSet<String>,
    macros: &'a HashSet<String>,
    wanted: &'a dyn Fn(Callee) -> bool,
    caller: usize,
    locals: Locals,
    /// The scopes of the function's blocks that have not been met yet.
    scopes: Vec<ScopeId>,
    /// Whether a test may have ended the function by now.
    may_have_left: bool,
    tested_features: Arc<[String]>,
}

impl Walk<'_, '_> {
    /// The inside of brackets, whose items and variables end with them.
    fn group(&mut self, tokens: &[Token], context: &Context, is_branch: bool, depth: usize) {
        let unit = &self.reader.found.unit;
        let opens = |id: &ScopeId| {
            let scope = unit.scope(*id);
            scope.parent == Some(context.scope)
                && scope.opening.as_ref() == tokens.first().map(|it| &it.span)
        };
        let inner = self.scopes.iter().position(opens).map(|index| self.scopes.remove(index));
        let inner = inner.map(|scope| Context { scope, ..context.clone() });
        let outer_locals = self.locals.0.len();
        self.sequence(tokens, inner.as_ref().unwrap_or(context), is_branch, depth);
        self.locals.0.truncate(outer_locals);
    }

    fn sequence(&mut self, tokens: &[Token], context: &Context, is_branch: bool, depth: usize) {
        let mut cursor = Cursor::new(tokens);
        // Whether the next braces, or the rest of this expression, may be skipped.
        let (mut follows_test, mut is_lazy) = (false, false);
        let mut loop_pattern: &[Token] = &[];
        let mut start = cursor;
        while let Some(token) = cursor.peek().filter(|_| depth < DEEPEST) {
            let here = cursor;
            let is_branch = is_branch || is_lazy;
            self.may_have_left |= EXITS.iter().any(|word| token.is(word)) || token.is("?");
            if token.is("#") && !cursor.skipped().at("!") {
                let attributes = Attributes::parse(&mut cursor, false, None);
                if cursor.rest.len() < here.rest.len() {
                    self.sequence(
                        attributed(&mut cursor),
                        &context.with(&attributes),
                        is_branch,
                        depth + 1,
                    );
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
            } else if let Some(inside) = cursor.any_group() {
                let outer_locals = self.locals.0.len();
                if token.is_body() {
                    self.locals.bind(std::mem::take(&mut loop_pattern), &Local::RunTime);
                }
                let is_skippable = token.is_body() && std::mem::take(&mut follows_test);
                self.group(inside, context, is_branch || is_skippable, depth + 1);
                self.locals.0.truncate(outer_locals);
            } else if token.is("|") && start.rest.len() == cursor.rest.len() {
                cursor.tree();
                self.locals.bind(cursor.until(|token| token.is("|")), &Local::Unknown);
                cursor.tree();
                is_lazy = true;
            } else if cursor.eat("=>") {
                // The pattern starts after the last arm. Binding too much only hides constants.
                let arm = here.since(Cursor::new(tokens));
                let pattern = arm.rsplit(|token| token.is("=>")).next().unwrap_or_default();
                self.forget_constants_in(pattern);
            } else if cursor.eat("for") {
                loop_pattern = cursor.until(|token| token.is("in") || token.is_body());
            } else if ["if", "else", "match", "while"].iter().any(|word| cursor.eat(word)) {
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

    fn forget_constants_in(&mut self, pattern: &[Token]) {
        let is_constant = |token: &&Token| {
            matches!(token.ident().and_then(|it| self.locals.get(it)), Some(Local::Constant(_)))
        };
        let shadowed: Vec<_> = pattern.iter().filter(is_constant).cloned().collect();
        self.locals.bind(&shadowed, &Local::Unknown);
    }

    /// What follows `let`.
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
                .any(|it| it[0].ident() == name.ident() && is_assignment(&it[1], &it[2]))
        };
        let local = match self.locals.classify(value) {
            Local::RunTime => Local::RunTime,
            _ if pattern[0].is("mut") && is_assigned() => Local::RunTime,
            _ if pattern[0].is("mut") => Local::Unknown,
            local => local,
        };
        self.locals.0.push((name.clone(), local));
    }

    fn macro_call(
        &mut self,
        path: &[Token],
        arguments: &[Token],
        context: &Context,
        is_branch: bool,
        depth: usize,
    ) {
        let name = macro_name(path);
        let mut words = arguments.iter().filter_map(Token::ident);
        if !self.macros.contains(name)
            && !words.any(|word| self.names.contains(word) || self.macros.contains(word))
        {
            return;
        }
        if let Ok(Some(arms)) = self.reader.cfg_arms(path, arguments) {
            return arms.iter().for_each(|(condition, arm)| {
                self.sequence(arm, &context.when(condition), is_branch, depth)
            });
        }
        let definitions = self.reader.definitions(path, Some(Reach::Local), context);
        if definitions.is_empty() && INERT.contains(&name) && name != "stringify" {
            return self.group(arguments, context, is_branch, depth);
        }
        // What can't be expanded, or passes a limit, has no calls that are certain.
        for (condition, expansion) in
            self.reader.expand(definitions, path, arguments, context).into_iter().flatten()
        {
            let mut context = context.when(&condition);
            context.call_site = context.call_site.or_else(|| span_of(path));
            let outer_locals = self.locals.0.len();
            self.sequence(&expansion.unwrap_or_default(), &context, is_branch, depth);
            // Hygiene hides a macro's own variables, but not those whose names it was given.
            self.locals.0[outer_locals..].iter_mut().for_each(|(_, local)| *local = Local::Unknown);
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
        if cursor.at("::") && cursor.skipped().at("<") {
            cursor.tree();
            cursor.angles();
        }
        let (name, arguments) = (&path[path.len() - 1], { *cursor }.group(Delimiter::Parenthesis));
        let is_variable = |word| path.len() == 1 && self.locals.get(word).is_some();
        if let Some(arguments) = arguments
            && name.ident().is_some_and(|word| self.names.contains(word) && !is_variable(word))
        {
            self.record(path, arguments, context, is_branch);
        }
        true
    }

    fn record(&mut self, path: &[Token], arguments: &[Token], context: &Context, is_branch: bool) {
        let Ok(parsed) = Parser::new(&mut NoExpansion).whole(path, Parser::path) else { return };
        let (callees, _) =
            first_match(find_function(&self.reader.found.unit, context.scope, &parsed));
        for (condition, callee) in callees {
            let Some(callee) = callee.filter(|callee| (self.wanted)(*callee)) else { continue };
            let arguments = match callee {
                Callee::Declaration(_) => {
                    split_arguments(arguments).filter_map(|it| self.argument(it)).collect()
                }
                Callee::Wrapper(_) => Vec::new(),
            };
            self.reader.found.calls.push(Call {
                callee,
                caller: self.caller,
                span: path[path.len() - 1].span.clone(),
                call_site: context.call_site.clone(),
                condition: context.condition.and(&condition),
                is_guarded: is_branch || self.may_have_left,
                tested_features: self.tested_features.clone(),
                lint_levels: context.levels.clone(),
                arguments,
                scope: context.scope,
            });
        }
    }

    fn argument(&self, tokens: &[Token]) -> Option<Argument> {
        let operand = match self.locals.classify(tokens) {
            Local::RunTime => Operand::RunTime,
            Local::Constant(value) => {
                Operand::Constant(Parser::new(&mut NoExpansion).whole_expression(&value))
            }
            Local::Unknown => Operand::Unknown,
        };
        Some(Argument { span: span_of(tokens)?, operand })
    }
}

/// Consumes the statement, arm or element that an attribute is on.
fn attributed<'t>(cursor: &mut Cursor<'t>) -> &'t [Token] {
    let (start, is_binding) = (*cursor, cursor.at("let"));
    let is_item = cursor.at("fn") || cursor.at("unsafe") || cursor.at("pub");
    while let Some([token, ..]) = cursor.tree() {
        let ends_block = token.is_body() && !is_binding && !cursor.at("else") && !cursor.at(".");
        if ends_block || token.is(";") || token.is(",") && !is_binding && !is_item {
            break;
        }
    }
    cursor.since(start)
}

/// Splits at the commas that are not between the angles of `::<..>`.
fn split_arguments(tokens: &[Token]) -> impl Iterator<Item = &[Token]> {
    let mut cursor = Cursor::new(tokens);
    std::iter::from_fn(move || {
        let start = cursor;
        while !cursor.is_empty() && !cursor.at(",") {
            if cursor.tree().is_some_and(|tree| tree[0].is("::")) {
                cursor.angles();
            }
        }
        let argument = cursor.since(start);
        cursor.tree();
        (!argument.is_empty()).then_some(argument)
    })
}

/// `=` or `+=` and the like, but not `==` or `<=`.
fn is_assignment(first: &Token, second: &Token) -> bool {
    first.is("=") && !second.is("=")
        || second.is("=") && ["+", "-", "*", "/", "%", "|", "&", "^"].iter().any(|it| first.is(it))
}

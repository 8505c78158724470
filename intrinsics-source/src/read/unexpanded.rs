//! What may hide behind a macro call that isn't expanded: link names, types and constants.

use super::context::{Container, ItemContext};
use super::deferred::OpaqueCall;
use super::defined_names::{DefinedName, defined_names, leading_name, names_a_type_by_variable};
use super::macro_paths::{STD_MACROS, call_span, called_paths, is_std, macro_name};
use super::reader::CrateReader;
use crate::limits::Limit;
use crate::macros::Macro;
use crate::model::{Binding, ItemDefinition, ScopeId, Visibility};
use crate::names::{LoadDeps, find_macro};
use crate::syntax::{PathRoot, RustPath, Segment, Token, TokenKind, render};
use crate::{Doubt, ReadError, Unresolved};
use foldhash::{HashMap, HashSet};
use std::sync::Arc;

/// Following a macro counts as this many tokens towards the token limit.
const COST_OF_FOLLOWING: usize = 4;

impl CrateReader<'_> {
    /// The macros that `path` may name, in any textual scope and in any dependency.
    fn possible_macros(&self, path: &[Token], scope: ScopeId) -> Vec<Arc<Macro>> {
        let (unit, home) = (&self.found.unit, path[0].span.file().unit);
        if home == unit.id && is_std(path) && !unit.bound_names.contains_key(macro_name(path)) {
            return Vec::new();
        }
        let segment = |name: &str| Segment { name: name.into(), arguments: Vec::new() };
        let names = path.iter().filter_map(Token::ident).filter(|name| *name != "crate");
        let segments: Vec<_> = names.map(segment).collect();
        let is_rooted = path[0].is("crate") || path[0].kind == TokenKind::DollarCrate;
        let mut roots = Vec::new();
        if !is_rooted {
            roots.push(PathRoot::Relative);
        }
        // Under `local_inner_macros`, a lone name is also looked up in the macro's own crate.
        if is_rooted || home != unit.id {
            roots.push(PathRoot::Unit(home));
        }
        let load_deps = if is_std(path) { LoadDeps::Named } else { LoadDeps::All };
        let found = roots.into_iter().flat_map(|root| {
            find_macro(unit, scope, &RustPath { root, segments: segments.clone() }, load_deps)
        });
        found.map(|(_, definition)| definition).collect()
    }

    /// The macros that a call of `definitions` with `arguments` may lead to.
    pub(super) fn reachable(
        &mut self,
        definitions: Vec<Arc<Macro>>,
        arguments: &[Token],
        scope: ScopeId,
    ) -> Result<Vec<Arc<Macro>>, Limit> {
        let mut pending = definitions;
        pending.extend(self.mentioned(arguments, scope));
        let (mut seen, mut reached) = (HashSet::default(), Vec::new());
        while let Some(definition) = pending.pop() {
            if seen.insert(Arc::as_ptr(&definition)) {
                self.budget.spend(COST_OF_FOLLOWING)?;
                pending.extend(self.mentioned(&definition.body, scope));
                reached.push(definition);
            }
        }
        Ok(reached)
    }

    /// The macros that `tokens` call, or pass by name to another macro.
    fn mentioned(&self, tokens: &[Token], scope: ScopeId) -> Vec<Arc<Macro>> {
        let is_passed = |index: usize| {
            let is_used =
                |next: &Token| next.is_bracket() || [".", "::", ":"].iter().any(|it| next.is(it));
            !tokens.get(index + 1).is_some_and(is_used)
                && !tokens[..index].last().is_some_and(|it| it.is("$") || it.is("."))
        };
        let words = (0..tokens.len()).filter_map(|it| tokens[it].ident().filter(|_| is_passed(it)));
        let mut found: Vec<_> = words.flat_map(|word| self.macros.named(word)).cloned().collect();
        let mut seen = HashSet::default();
        for path in called_paths(tokens).filter(|path| seen.insert(render(path))) {
            found.extend(self.possible_macros(path, scope));
        }
        found
    }

    pub(super) fn has_link_name(&self, macros: &[Arc<Macro>]) -> bool {
        macros.iter().any(|it| !self.possible_link_names(&it.body).is_empty())
    }

    /// The names that a call may define, given the macros that it leads to.
    pub(super) fn may_define(
        arguments: &[Token],
        reached: &[Arc<Macro>],
        context: &ItemContext,
    ) -> Vec<DefinedName> {
        let mut names = match context.container {
            Container::Module => Vec::from_iter(leading_name(arguments)),
            Container::Block => Vec::new(),
            Container::Impl(_) | Container::Trait | Container::Extern(_) => return Vec::new(),
        };
        names.extend(defined_names(arguments));
        names.extend(reached.iter().flat_map(|it| defined_names(&it.body)));
        names
    }

    /// Reports the link names behind a call, and makes the names that it may define unresolved.
    /// `place` says where a link name among the arguments is.
    pub(super) fn give_up(
        &mut self,
        (path, arguments): (&[Token], &[Token]),
        mut definitions: Vec<Arc<Macro>>,
        (reason, place): (Unresolved, &str),
        context: &ItemContext,
    ) -> Result<(), ReadError> {
        let span = call_span(path);
        let (tokens, next_scope) = ([path, arguments].concat(), self.found.unit.next_scope());
        // In a block, the walk over the function comes to the call.
        if !matches!(context.container, Container::Block) {
            self.keep_outside(&span, &tokens, next_scope, context, Doubt::InUnexpandedMacro);
        }
        self.note_other_item(context);
        let has_own = self.has_link_name(&definitions);
        let has_failed = !definitions.is_empty();
        if self.prefix().is_some() && definitions.is_empty() {
            definitions = self.possible_macros(path, context.scope);
        }
        if has_failed || definitions.is_empty() {
            let whole = arguments.last().map_or(span.clone(), |last| span.to(&last.span));
            let (name, context) = (span.clone(), context.clone());
            self.opaque_calls.push(OpaqueCall { name, whole, context });
        }
        let reached = match self.prefix() {
            Some(_) => self.reachable(definitions, arguments, context.scope),
            None => Ok(definitions),
        };
        let reached = reached.map_err(|limit| limit.at(&span))?;
        if !has_own && !self.possible_link_names(arguments).is_empty() {
            self.report_link_names(arguments, place, context);
        } else if matches!(context.container, Container::Extern(_)) || self.has_link_name(&reached)
        {
            self.report_unreadable(&span, reason.clone(), context);
        }
        let reason = Unresolved::unknown(&reason.name, "may define it, and was not expanded");
        let defines_a_type = reached.iter().any(|it| names_a_type_by_variable(&it.body));
        for DefinedName { name, is_constant, is_guess } in
            Self::may_define(arguments, &reached, context)
        {
            let binding = Binding {
                condition: context.local_condition.clone(),
                visibility: Visibility::Public,
                definition: ItemDefinition::Unexpanded {
                    is_constant,
                    is_guess: is_guess && !defines_a_type,
                    reason: reason.clone(),
                },
            };
            self.found.unit.bind(context.scope, name.into(), binding);
        }
        Ok(())
    }

    /// Reports a call such as `assert!(..)` in a function, which was taken for the standard library's,
    /// if an import gives that name to a macro that has a link name.
    pub(super) fn report_shadowed_std(&mut self) -> Result<(), ReadError> {
        let (unit, mut calls) = (&self.found.unit, Vec::new());
        if !STD_MACROS.iter().any(|name| unit.bound_names.contains_key(*name)) {
            return Ok(());
        }
        let is_imported = |path: &&[Token]| {
            path.len() == 1
                && is_std(path)
                && unit.bound_names.contains_key(macro_name(path))
                && !self.expanded_std.contains(&path[0].span)
        };
        // A lookup through glob imports is slow, and every function of a module repeats it.
        let mut known = HashMap::default();
        for body in &self.bodies {
            for path in called_paths(&body.tokens).filter(is_imported) {
                let mut found = Vec::new();
                for scope in ScopeId::between(&body.scopes).chain([body.context.scope]) {
                    let scope = unit.nearest_with_names(scope);
                    let key = (scope, macro_name(path), path[0].span.file().unit);
                    found.extend_from_slice(
                        known.entry(key).or_insert_with(|| self.possible_macros(path, scope)),
                    );
                }
                if !found.is_empty() {
                    calls.push((path[0].clone(), found, body.context.clone()));
                }
            }
        }
        let mut has_link_name = HashMap::default();
        for (name, found, context) in calls {
            let scope = self.found.unit.nearest_with_names(context.scope);
            let key = (scope, Vec::from_iter(found.iter().map(Arc::as_ptr)));
            if !has_link_name.contains_key(&key) {
                let reached =
                    self.reachable(found, &[], scope).map_err(|limit| limit.at(&name.span))?;
                has_link_name.insert(key.clone(), self.has_link_name(&reached));
            }
            if has_link_name[&key] {
                let reason = "shadows a macro of the standard library, and was not expanded";
                let reason = Unresolved::unsupported(format!("{}!", name.text()), reason);
                self.report_unreadable(&name.span, reason, &context);
            }
        }
        Ok(())
    }
}

//! Choosing the function bodies to search for calls, once every name is known.

use super::call_sites::CallSite;
use super::constness::Constness;
use super::deferred::Body;
use super::reader::Reader;
use super::walk::{CallVisitor, SearchFor};
use crate::condition::first_match;
use crate::limits::Limit;
use crate::names::FunctionResolver;
use crate::syntax::Token;
use crate::{Call, Callee, Error, Inlining};
use foldhash::{HashMap, HashSet};

impl Reader<'_> {
    /// Finds the calls of declarations. Those reveal the wrappers, whose calls a second pass finds.
    pub(super) fn find_calls(&mut self) -> Result<(), Error> {
        let bodies = std::mem::take(&mut self.bodies);
        let mut bodies: Vec<_> = bodies.iter().enumerate().collect();
        let names = self.found.declarations.iter().map(|it| it.name.to_string()).collect();
        let call_sites = self.search(&bodies, names, true)?;
        self.resolve_callees(call_sites, |callee| matches!(callee, Callee::Declaration(_)));

        let functions = &self.found.functions;
        let is_wrapper = |index: &usize| {
            functions[*index].inlining == Inlining::Hint && !functions[*index].features.is_empty()
        };
        let wrappers: HashSet<_> =
            self.found.calls.iter().map(|call| call.caller).filter(is_wrapper).collect();
        let names = wrappers.iter().map(|index| functions[*index].name.text().to_owned()).collect();
        bodies.retain(|(index, _)| functions[*index].should_inline_its_callees());
        let call_sites = self.search(&bodies, names, false)?;
        self.resolve_callees(
            call_sites,
            |callee| matches!(callee, Callee::Wrapper(it) if wrappers.contains(&it)),
        );
        Ok(())
    }

    fn search(
        &mut self,
        bodies: &[(usize, &Body)],
        mut names: HashSet<String>,
        are_declarations: bool,
    ) -> Result<Vec<CallSite>, Error> {
        if names.is_empty() {
            return Ok(Vec::new());
        }
        self.found.unit.add_aliases(&mut names);
        let mentioning = |words: &[&str]| self.macros.mentioning(&|word| words.contains(&word));
        let search_for = SearchFor {
            macros: self.macros.mentioning(&|word| names.contains(word)),
            exiting_macros: mentioning(&["return", "break", "continue", "panic", "abort"]),
            feature_testing_macros: mentioning(&["target_feature"]),
            asserting_macros: mentioning(&["assert", "assert_eq", "assert_ne", "panic"]),
            names,
            are_declarations,
        };
        let may_have_call = |body: &Body| {
            body.tokens.iter().filter_map(Token::ident).any(|it| search_for.matches(it))
        };
        let mut call_sites = Vec::new();
        for &(caller, body) in bodies.iter().filter(|(_, body)| may_have_call(body)) {
            call_sites.extend(CallVisitor::visit(self, &search_for, caller, body));
            Limit::CALLS
                .check(call_sites.len())
                .and(self.budget.spend(0))
                .map_err(|limit| limit.at(&self.found.functions[caller].name))?;
        }
        Ok(call_sites)
    }

    /// Resolves the path of each call site, and records the calls of wanted functions.
    fn resolve_callees(&mut self, call_sites: Vec<CallSite>, is_wanted: impl Fn(Callee) -> bool) {
        let unit = &self.found.unit;
        let (mut functions, mut known) = (FunctionResolver::new(unit), HashMap::default());
        let mut constness = Constness::default();
        for CallSite { path, mut call } in call_sites {
            let scope = unit.nearest_with_names(call.scope);
            constness.mark(&mut call, scope, &mut functions);
            let callees = known.entry((scope, path));
            let callees = callees
                .or_insert_with_key(|(scope, path)| first_match(functions.find(*scope, path)).0);
            for (condition, callee) in callees {
                if let Some(callee) = callee.filter(|callee| is_wanted(*callee)) {
                    self.found.calls.push(Call {
                        callee,
                        condition: call.condition.and(condition),
                        ..call.clone()
                    });
                }
            }
        }
    }
}

//! Choosing the function bodies to search for calls, once every name is known.

use super::constness::Constness;
use super::deferred::{DeferredBody, Outside, UnresolvedCall};
use super::reader::CrateReader;
use super::walk::{CallVisitor, SearchFor};
use crate::condition::first_match;
use crate::limits::Limit;
use crate::names::FunctionResolver;
use crate::syntax::Token;
use crate::{CalledItem, Doubt, Inlining, ReadError, SourceFunction, Span, WrittenCall};
use foldhash::{HashMap, HashSet};

impl CrateReader<'_> {
    /// Finds the calls of declarations. Those reveal the wrappers, whose calls a second pass finds.
    pub(super) fn find_calls(&mut self) -> Result<(), ReadError> {
        let bodies = std::mem::take(&mut self.bodies);
        let mut bodies: Vec<_> = bodies.iter().enumerate().collect();
        let names = self.found.declarations.iter().map(|it| it.name.to_string()).collect();
        let search_for = self.search_for(names, true);
        let call_sites = self.search(&bodies, &search_for)?;
        self.resolve_callees(call_sites, is_declaration);
        self.search_outside(&search_for)?;
        self.drop_settled_doubts();

        let functions = &self.found.functions;
        let is_wrapper = |index: &usize| {
            functions[*index].inlining == Inlining::Hint && !functions[*index].features.is_empty()
        };
        let wrappers: HashSet<_> =
            self.found.calls.iter().map(|call| call.caller).filter(is_wrapper).collect();
        let names = wrappers.iter().map(|index| functions[*index].name.text().to_owned()).collect();
        bodies.retain(|(index, _)| functions[*index].should_inline_its_callees());
        let call_sites = self.search(&bodies, &self.search_for(names, false))?;
        self.resolve_callees(
            call_sites,
            |callee| matches!(callee, CalledItem::Wrapper(it) if wrappers.contains(&it)),
        );
        Ok(())
    }

    fn search_for(&self, mut names: HashSet<String>, are_declarations: bool) -> SearchFor {
        self.found.unit.add_aliases(&mut names);
        let mentions = self.macros.mentions();
        let mentioning = |words: &[&str]| mentions.leading_to(&|word| words.contains(&word));
        SearchFor {
            macros: mentions.leading_to(&|word| names.contains(word)),
            exiting_macros: mentioning(&["return", "break", "continue", "panic", "abort"]),
            feature_testing_macros: mentioning(&["target_feature"]),
            asserting_macros: mentioning(&["assert", "assert_eq", "assert_ne", "panic"]),
            names,
            are_declarations,
        }
    }

    fn search(
        &mut self,
        bodies: &[(usize, &DeferredBody)],
        search_for: &SearchFor,
    ) -> Result<Vec<UnresolvedCall>, ReadError> {
        let mut call_sites = Vec::new();
        for &(caller, body) in bodies.iter().filter(|(_, body)| may_have_call(body, search_for)) {
            let is_doubtful =
                search_for.are_declarations && self.found.functions[caller].has_instruction_set;
            let doubt = is_doubtful.then_some(Doubt::InOtherInstructionSet);
            call_sites.extend(CallVisitor::visit(self, search_for, caller, body, doubt));
            self.check_limits(call_sites.len())
                .map_err(|limit| limit.at(&self.found.functions[caller].name))?;
        }
        Ok(call_sites)
    }

    /// Finds the uses outside functions. A call needs a caller, so each place gets an entry as one.
    fn search_outside(&mut self, search_for: &SearchFor) -> Result<(), ReadError> {
        let mut places = std::mem::take(&mut self.outside);
        places.retain(|place| may_have_call(&place.body, search_for));
        for Outside { name, body, doubt } in places {
            let (caller, before) = (self.found.functions.len(), self.found.doubtful_calls.len());
            let call_sites = CallVisitor::visit(self, search_for, caller, &body, Some(doubt));
            self.check_limits(before + call_sites.len()).map_err(|limit| limit.at(&name))?;
            self.resolve_callees(call_sites, is_declaration);
            if self.found.doubtful_calls.len() > before {
                self.found.functions.push(as_caller(name, &body));
            }
        }
        Ok(())
    }

    fn check_limits(&mut self, calls: usize) -> Result<(), Limit> {
        Limit::CALLS.check(calls).and(self.budget.spend(0))
    }

    /// Drops the doubts about macro calls that were read after all, as items.
    fn drop_settled_doubts(&mut self) {
        let (calls, doubtful) = (&self.found.calls, &mut self.found.doubtful_calls);
        if doubtful.iter().any(|(_, doubt)| *doubt == Doubt::InUnexpandedMacro) {
            let read: HashSet<_> = calls.iter().map(|it| (&it.span, &it.call_site)).collect();
            doubtful.retain(|(it, doubt)| {
                *doubt != Doubt::InUnexpandedMacro || !read.contains(&(&it.span, &it.call_site))
            });
        }
    }

    /// Resolves the path of each call site, and records the calls of wanted functions.
    fn resolve_callees(
        &mut self,
        call_sites: Vec<UnresolvedCall>,
        is_wanted: impl Fn(CalledItem) -> bool,
    ) {
        let unit = &self.found.unit;
        let (mut functions, mut known) = (FunctionResolver::new(unit), HashMap::default());
        let mut constness = Constness::default();
        for UnresolvedCall { path, mut call, doubt } in call_sites {
            let scope = unit.nearest_with_names(call.scope);
            constness.mark(&mut call, scope, &mut functions);
            let callees = known.entry((scope, path));
            let callees = callees
                .or_insert_with_key(|(scope, path)| first_match(functions.find(*scope, path)));
            for (condition, callee) in callees {
                if let Some(callee) = callee.filter(|callee| is_wanted(*callee)) {
                    let call = WrittenCall {
                        callee,
                        condition: call.condition.and(condition),
                        ..call.clone()
                    };
                    match doubt {
                        Some(doubt) => self.found.doubtful_calls.push((call, doubt)),
                        None => self.found.calls.push(call),
                    }
                }
            }
        }
    }
}

fn is_declaration(callee: CalledItem) -> bool {
    matches!(callee, CalledItem::Declaration(_))
}

fn may_have_call(body: &DeferredBody, search_for: &SearchFor) -> bool {
    !search_for.names.is_empty()
        && body.tokens.iter().filter_map(Token::ident).any(|it| search_for.matches(it))
}

/// The caller of a use that is outside any function. Its target features are unknown.
fn as_caller(name: Span, body: &DeferredBody) -> SourceFunction {
    SourceFunction {
        name,
        condition: body.context.condition.clone(),
        abi: None,
        inlining: Inlining::Unasked,
        has_unknown_attribute: true,
        is_test: false,
        has_instruction_set: false,
        lint_levels: body.context.levels.clone(),
        features: Vec::new(),
    }
}

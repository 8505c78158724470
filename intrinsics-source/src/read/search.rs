//! Searching a crate's code for calls, once every name is known.

use super::constness::Constness;
use super::deferred::{DeferredBody, Outside, UnresolvedCall};
use super::reader::CrateReader;
use super::walk::CallVisitor;
use super::wanted::{SearchFor, Sought};
use crate::limits::Limit;
use crate::names::{FunctionResolver, NamedValue};
use crate::{
    BlindSpot, Blindness, CalledItem, CfgCondition, Doubt, Inlining, ReadError, SourceFunction,
    Span, WrittenCall,
};
use foldhash::{HashMap, HashSet};
use std::mem;

impl CrateReader<'_> {
    /// Finds the uses of declarations. Those reveal the wrappers, whose calls a second pass finds.
    pub(super) fn find_calls(&mut self) -> Result<(), ReadError> {
        self.report_macros_in_types()?;
        let (bodies, outside) = (mem::take(&mut self.bodies), mem::take(&mut self.outside));
        let search_for = self.search_for_declarations();
        let mut call_sites = self.search(bodies.iter().enumerate(), &search_for)?;
        self.search_outside(&outside, &search_for, &mut call_sites)?;
        let is_declaration = |callee| !matches!(callee, CalledItem::Wrapper(_));
        let unresolved = self.resolve_callees(call_sites, is_declaration);
        self.find_blind_spots(unresolved, &outside, &search_for);
        (self.found.exports.functions, self.found.exports.macros) =
            (search_for.names, search_for.macros);
        self.find_wrapper_calls(&bodies)?;
        (self.bodies, self.outside) = (bodies, outside);
        Ok(())
    }

    fn find_wrapper_calls(&mut self, bodies: &[DeferredBody]) -> Result<(), ReadError> {
        let functions = &self.found.functions;
        let is_wrapper = |index: &usize| {
            functions[*index].inlining == Inlining::Hint && !functions[*index].features.is_empty()
        };
        let wrappers: HashSet<_> =
            self.found.calls.iter().map(|call| call.caller).filter(is_wrapper).collect();
        let names = wrappers.iter().map(|index| functions[*index].name.text().to_owned()).collect();
        let callers =
            bodies.iter().enumerate().filter(|(it, _)| functions[*it].should_inline_its_callees());
        let callers = Vec::from_iter(callers);
        let search_for = self.search_for(Sought::Wrappers, names, HashSet::default());
        let call_sites = self.search(callers, &search_for)?;
        self.resolve_callees(
            call_sites,
            |callee| matches!(callee, CalledItem::Wrapper(it) if wrappers.contains(&it)),
        );
        Ok(())
    }

    /// Walks those of the functions' `bodies` that have a wanted name.
    pub(super) fn search<'b>(
        &mut self,
        bodies: impl IntoIterator<Item = (usize, &'b DeferredBody)>,
        search_for: &SearchFor,
    ) -> Result<Vec<UnresolvedCall>, ReadError> {
        let mut call_sites = Vec::new();
        for (caller, body) in bodies.into_iter().filter(|(_, it)| search_for.is_in(&it.tokens)) {
            let is_doubtful = search_for.sought == Sought::Declarations
                && self.found.functions[caller].has_instruction_set;
            let doubt = is_doubtful.then_some(Doubt::InOtherInstructionSet);
            call_sites.extend(CallVisitor::visit(self, search_for, caller, body, doubt));
            self.check_limits(call_sites.len())
                .map_err(|limit| limit.at(&self.found.functions[caller].name))?;
        }
        Ok(call_sites)
    }

    /// Adds the uses outside functions. A call needs a caller, so each place gets an entry as one.
    fn search_outside(
        &mut self,
        places: &[Outside],
        search_for: &SearchFor,
        call_sites: &mut Vec<UnresolvedCall>,
    ) -> Result<(), ReadError> {
        for Outside { name, body, doubt } in places {
            if !search_for.is_in(&body.tokens) {
                continue;
            }
            let caller = self.found.functions.len();
            let found = CallVisitor::visit(self, search_for, caller, body, Some(*doubt));
            if !found.is_empty() {
                self.found.functions.push(as_caller(name.clone(), body));
            }
            call_sites.extend(found);
            self.check_limits(call_sites.len()).map_err(|limit| limit.at(name))?;
        }
        Ok(())
    }

    fn check_limits(&mut self, calls: usize) -> Result<(), Limit> {
        Limit::CALLS.check(calls).and(self.budget.spend(0))
    }

    /// Resolves the path of each call site, and records the calls of wanted functions. Returns the
    /// sites whose path can't be followed.
    fn resolve_callees(
        &mut self,
        call_sites: Vec<UnresolvedCall>,
        is_wanted: impl Fn(CalledItem) -> bool,
    ) -> Vec<BlindSpot> {
        let unit = &self.found.unit;
        let mut functions = FunctionResolver::new(unit, self.links);
        let (mut known, mut constness) = (HashMap::default(), Constness::default());
        let mut unresolved = Vec::new();
        for UnresolvedCall { path, mut call, doubt } in call_sites {
            let scope = unit.nearest_with_names(call.scope);
            constness.mark(&mut call, scope, &mut functions);
            let values =
                known.entry((scope, path)).or_insert_with_key(|(scope, path)| match path {
                    Some(path) => functions.find(*scope, path),
                    None => vec![(CfgCondition::TRUE, NamedValue::Unresolved)],
                });
            for (condition, value) in values {
                let condition = call.condition.and(condition);
                match (*value, doubt) {
                    (NamedValue::Function(callee), None) if is_wanted(callee) => {
                        self.found.calls.push(WrittenCall { callee, condition, ..call.clone() })
                    }
                    (NamedValue::Function(callee), Some(doubt)) if is_wanted(callee) => {
                        let call = WrittenCall { callee, condition, ..call.clone() };
                        self.found.doubtful_calls.push((call, doubt));
                    }

                    (NamedValue::Unresolved, _) => unresolved.push(BlindSpot {
                        span: call.span.clone(),
                        reason: Blindness::UnresolvedName,
                        condition,
                        lint_levels: call.lint_levels.clone(),
                    }),
                    _ => {}
                }
            }
        }
        unresolved
    }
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

//! Collects what restricts a function's const parameters: assertions, and the tests of branches.

use super::context::ItemContext;
use super::expressions::split_arguments;
use super::locals::{LocalValue, Locals};
use super::route::Route;
use crate::model::{Claim, ConstConstraint, ParameterSet};
use crate::syntax::{Comparator, Token};
use std::sync::{Arc, OnceLock};

/// A function with more assertions, or a call under more tests, gets no values for its parameters.
const MAX_CONSTRAINTS: usize = 64;

/// The test of a branch, and what the branch knows of it.
#[derive(Clone, Copy)]
pub(super) enum Guard<'t> {
    Holds(&'t [Token]),
    Fails(&'t [Token]),
    Opaque(&'t [Token]),
}

pub(super) struct Constraints {
    /// If this is false, nothing is collected.
    pub(super) are_wanted: bool,
    assertions: Vec<ConstConstraint>,

    has_too_many: bool,
    /// Whether the walk has passed an exit that depends on a parameter.
    has_exit: bool,
}

impl Constraints {
    pub(super) fn new(are_wanted: bool) -> Self {
        Self { are_wanted, assertions: Vec::new(), has_too_many: false, has_exit: false }
    }

    /// Whether a parameter may decide if the code here is reached.
    pub(super) fn may_skip(&self, route: &Route) -> bool {
        self.has_exit || !route.guards.is_empty()
    }

    /// Notes a call of the standard library's macro `name`, if that is an assertion.
    pub(super) fn assert(
        &mut self,
        name: &str,
        arguments: &[Token],
        locals: &Locals,
        route: &Route,
    ) {
        let context = &*route.context;
        let comparison = match name.strip_prefix("debug_").unwrap_or(name) {
            _ if !self.are_wanted => return,
            "assert" => None,
            "assert_eq" => Some(Comparator::Equal),
            "assert_ne" => Some(Comparator::Unequal),
            _ => return,
        };
        let mut arguments = split_arguments(arguments);
        let left = arguments.next().unwrap_or_default();
        let right = comparison.and_then(|_| arguments.next()).unwrap_or_default();
        let claim = constant(left, locals).and_then(|left| match comparison {
            Some(comparison) => Some(Claim::Compares(comparison, [left, constant(right, locals)?])),
            None => Some(Claim::Holds(left)),
        });
        let parameters = locals.parameters_behind(left) | locals.parameters_behind(right);
        if route.is_in_const_block && !name.starts_with("debug_") {
            // A closure that nothing calls is never compiled, and then asserts nothing.
            let claim = claim.filter(|_| !route.is_in_closure);
            let parameters =
                parameters | locals.parameters_in_self(left) | locals.parameters_in_self(right);
            return self.add(parameters, claim.unwrap_or(Claim::Opaque), context);
        }
        // The function is compiled for the values that fail at run time too. Only a test that is
        // itself a constant, such as `assert!(FLAG)`, makes the rest dead code.
        let is_flag = parameters.iter().any(|index| locals.parameters[index].is_bool());
        if is_flag || left.iter().any(|token| token.is("const")) {
            self.has_exit |= !parameters.is_empty();
            self.add(parameters, Claim::Opaque, context);
        }
    }

    /// Notes that the parameters which `tokens` name may be restricted in an unknown way.
    pub(super) fn restrict_named(
        &mut self,
        tokens: &[Token],
        locals: &Locals,
        context: &ItemContext,
    ) {
        if self.are_wanted {
            let parameters = locals.parameters_in(tokens) | locals.parameters_in_self(tokens);
            self.add(parameters, Claim::Opaque, context);
        }
    }

    /// Notes a `return`, a `panic!` or the like. In a branch, it rules out some values.
    pub(super) fn note_exit(&mut self, route: &Route) {
        let tested = route.guards.iter().fold(ParameterSet::NONE, |set, it| set | it.parameters);
        self.has_exit |= !tested.is_empty();
        self.add(tested, Claim::Opaque, &route.context);
    }

    /// Puts a route under a test, if a parameter may decide that.
    pub(super) fn add_guard(&mut self, route: &mut Route, guard: Guard<'_>, locals: &Locals) {
        self.has_too_many |= route.guards.len() >= MAX_CONSTRAINTS;
        if !self.are_wanted || self.has_too_many {
            return;
        }
        let (test, claim) = match guard {
            Guard::Holds(test) => (test, constant(test, locals).map(Claim::Holds)),
            Guard::Fails(test) => (test, constant(test, locals).map(Claim::Fails)),
            Guard::Opaque(test) => (test, None),
        };
        let (parameters, claim) = (locals.parameters_behind(test), claim.unwrap_or(Claim::Opaque));
        route.guards.extend(constraint(parameters, claim, &route.context).map(Arc::new));
    }

    /// Returns `None` if some constraints were not collected.
    pub(super) fn into_assertions(self) -> Option<Vec<ConstConstraint>> {
        (self.are_wanted && !self.has_too_many).then_some(self.assertions)
    }

    fn add(&mut self, parameters: ParameterSet, claim: Claim, context: &ItemContext) {
        self.has_too_many |= self.assertions.len() >= MAX_CONSTRAINTS;
        if !self.has_too_many {
            self.assertions.extend(constraint(parameters, claim, context));
        }
    }
}

/// The expression without variables, if it is made of constants and const parameters.
fn constant(expression: &[Token], locals: &Locals) -> Option<Vec<Token>> {
    match locals.classify(expression) {
        LocalValue::Constant(tokens) | LocalValue::Generic(tokens, _) => Some(tokens),
        _ => None,
    }
}

fn constraint(
    parameters: ParameterSet,
    claim: Claim,
    context: &ItemContext,
) -> Option<ConstConstraint> {
    (!parameters.is_empty()).then(|| ConstConstraint {
        parameters,
        condition: context.condition.clone(),
        scope: context.scope,
        claim,
        parsed: OnceLock::new(),
    })
}

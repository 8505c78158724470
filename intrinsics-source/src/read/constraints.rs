//! Collects what restricts a function's const parameters: assertions, and the tests of branches.

use super::context::ItemContext;
use super::expressions::split_arguments;
use super::locals::{LocalValue, Locals};
use crate::model::{Claim, ConstConstraint, ParameterSet};
use crate::syntax::{Comparator, Token};
use std::sync::{Arc, OnceLock};

/// A function with more assertions, or a call under more tests, gets no values for its parameters.
const MAX_CONSTRAINTS: usize = 64;

pub(super) struct Constraints {
    /// If this is false, nothing is collected.
    pub(super) are_wanted: bool,
    assertions: Vec<ConstConstraint>,
    /// The tests of the branches that the walk is in.
    pub(super) guards: Vec<Arc<ConstConstraint>>,
    has_too_many: bool,
    /// Whether the walk has passed an exit that depends on a parameter.
    has_exit: bool,
}

impl Constraints {
    pub(super) fn new(are_wanted: bool) -> Self {
        Self {
            are_wanted,
            assertions: Vec::new(),
            guards: Vec::new(),
            has_too_many: false,
            has_exit: false,
        }
    }

    /// Whether a parameter may decide if the code here is reached.
    pub(super) fn may_skip(&self) -> bool {
        self.has_exit || !self.guards.is_empty()
    }

    /// Notes a call of the standard library's macro `name`, if that is an assertion.
    pub(super) fn assert(
        &mut self,
        name: &str,
        arguments: &[Token],
        is_in_const_block: bool,
        locals: &Locals,
        context: &ItemContext,
    ) {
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
        if is_in_const_block && !name.starts_with("debug_") {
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
            self.add(locals.parameters_in(tokens), Claim::Opaque, context);
        }
    }

    /// Notes a `return`, a `panic!` or the like. In a branch, it rules out some values.
    pub(super) fn note_exit(&mut self, context: &ItemContext) {
        let tested = self.guards.iter().fold(ParameterSet::NONE, |set, it| set | it.parameters);
        self.has_exit |= !tested.is_empty();
        self.add(tested, Claim::Opaque, context);
    }

    /// Puts what follows under a test that isn't evaluated, such as the left side of `&&`.
    pub(super) fn guard_by(&mut self, test: &[Token], locals: &Locals, context: &ItemContext) {
        if self.are_wanted && !self.has_too_many {
            // The start of the test is looked at only so far, so that the walk takes linear time.
            let test = &test[test.len().saturating_sub(MAX_CONSTRAINTS * 8)..];
            self.push_guard(constraint(locals.parameters_behind(test), Claim::Opaque, context));
        }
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

    fn push_guard(&mut self, guard: Option<ConstConstraint>) {
        self.has_too_many |= self.guards.len() >= MAX_CONSTRAINTS;
        if !self.has_too_many {
            self.guards.extend(guard.map(Arc::new));
        }
    }
}

/// Follows the `if`s and `match`es of one sequence of tokens, and keeps the guards up to date.
pub(super) struct Branches {
    /// The number of guards around the sequence.
    outer: usize,
    /// The number of guards that last beyond a statement: those, and the tests of earlier arms.
    lasting: usize,
    /// The number of guards before the first `if` of the current `else if` chain.
    chain: Option<usize>,
    /// The number of guards at the last test, and that test until its braces are left.
    pending: Option<(usize, Option<ConstConstraint>)>,
}

impl Branches {
    pub(super) fn new(constraints: &Constraints) -> Self {
        let outer = constraints.guards.len();
        Self { outer, lasting: outer, chain: None, pending: None }
    }

    /// Notes the test that follows `keyword`. Only that of an `if` is evaluated.
    pub(super) fn test(
        &mut self,
        constraints: &mut Constraints,
        keyword: &Token,
        test: &[Token],
        locals: &Locals,
        context: &ItemContext,
    ) {
        if !constraints.are_wanted {
            return;
        }
        let parameters = locals.parameters_behind(test);
        let is_nested = |it: &Token| ["let", "if", "match"].iter().any(|word| it.is(word));
        if test.is_empty() || test.iter().any(is_nested) {
            // The walk can't tell which braces this test belongs to.
            let all = (0..locals.parameters.len()).collect();
            constraints.add(if test.is_empty() { all } else { parameters }, Claim::Opaque, context);
        }
        let claim =
            constant(test, locals).filter(|_| keyword.is("if")).map_or(Claim::Opaque, Claim::Holds);
        self.chain.get_or_insert(constraints.guards.len());
        self.pending = Some((constraints.guards.len(), constraint(parameters, claim, context)));
    }

    /// Enters the braces after a test or an `else`.
    pub(super) fn enter(&mut self, constraints: &mut Constraints) {
        if let Some((count, test)) = &self.pending {
            constraints.guards.truncate(*count);
            constraints.push_guard(test.as_ref().map(|it| restated(it, it.claim.clone())));
        }
    }

    pub(super) fn leave(&mut self, constraints: &mut Constraints, has_else: bool) {
        let pending = self.pending.take();
        if !has_else {
            constraints.guards.truncate(self.chain.take().unwrap_or(usize::MAX));
        } else if let Some((count, test)) = pending {
            constraints.guards.truncate(count);
            constraints.push_guard(test.map(|test| match &test.claim {
                Claim::Holds(tokens) => restated(&test, Claim::Fails(tokens.clone())),
                _ => test,
            }));
        }
    }

    /// Notes `=>`. The guard of an arm also decides whether the later arms are reached.
    pub(super) fn start_arm(&mut self, constraints: &mut Constraints) {
        if let Some((_, test)) = self.pending.take() {
            constraints.push_guard(test.map(|it| restated(&it, Claim::Opaque)));
            (self.lasting, self.chain) = (constraints.guards.len(), None);
        }
    }

    pub(super) fn end_statement(&mut self, constraints: &mut Constraints) {
        constraints.guards.truncate(self.lasting);
        (self.chain, self.pending) = (None, None);
    }

    pub(super) fn end(self, constraints: &mut Constraints) {
        constraints.guards.truncate(self.outer);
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

fn restated(original: &ConstConstraint, claim: Claim) -> ConstConstraint {
    ConstConstraint {
        condition: original.condition.clone(),
        claim,
        parsed: OnceLock::new(),
        ..*original
    }
}

//! Finds the least and the greatest values of const parameters that pass some tests.
//!
//! The tests are tried on candidate values, so an answer always passes them, but a stranger value
//! may pass them too.

use super::frame::{Frame, GenericArg, Head};
use super::integer::Integer;
use super::resolver::TypeResolver;
use crate::model::{ConstParameter, ParameterSet, ScopeId};
use crate::names::ScopeRef;
use crate::syntax::{Expr, TypeExpr};
use intrinsics_core::{IntType, RustType};
use std::sync::Arc;

/// The values this near to a constant of the tests are tried, as `N % 8 == 0 && N < 64` needs.
const NEAR: i128 = 16;

/// The search gives up after evaluating this many tests.
const MAX_TRIALS: usize = 100_000;

/// Functions that assert the same thing pose equal problems, which are solved once.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Problem {
    pub(super) parameters: Arc<[ConstParameter]>,
    /// The parameters whose values are asked for.
    pub(super) wanted: ParameterSet,
    pub(super) tests: Vec<Test>,
}

#[derive(PartialEq, Eq, Hash)]
pub(super) struct Test {
    pub(super) scope: ScopeId,
    pub(super) parameters: ParameterSet,
    pub(super) expression: Arc<Expr>,
}

/// Values of parameters, each with its index.
pub(super) type Assignment = Vec<(usize, Integer)>;

/// The least assignment and the greatest.
pub(super) type Extremes = [Assignment; 2];

/// The values to try for one parameter, in ascending order.
struct Candidates {
    index: usize,
    values: Vec<Integer>,
}

pub(super) struct Search<'a, 'r> {
    resolver: &'r mut TypeResolver<'a>,
    problem: &'a Problem,
    trials: usize,
}

impl<'a, 'r> Search<'a, 'r> {
    /// Fails if a test can't be evaluated, or the tests leave a wanted integer unbounded.
    pub(super) fn run(
        resolver: &'r mut TypeResolver<'a>,
        problem: &'a Problem,
        frame: &Frame<'a>,
    ) -> Option<Extremes> {
        let mut search = Self { resolver, problem, trials: 0 };
        let mut constants = vec![0];
        for test in &problem.tests {
            search.collect_constants(&test.expression, &search.frame(test, &[]), &mut constants)?;
        }
        let mentioned =
            problem.tests.iter().fold(ParameterSet::NONE, |set, it| set | it.parameters);
        let mut all = Vec::new();
        for index in problem.wanted.iter().chain(mentioned.without(problem.wanted).iter()) {
            let values = search.candidates(&problem.parameters[index].ty, &constants, frame)?;
            all.push(Candidates { index, values });
        }
        let reach = constants.iter().map(|it| it.saturating_abs()).max()?.saturating_add(1);
        let mut order = Vec::from_iter(&all);
        let mut extremes = None;
        // A parameter is at its own extremes only when it is chosen first.
        for position in (0..problem.wanted.iter().count()).rev() {
            order.swap(0, position);
            let mut found = [search.first(&order, false)?, search.first(&order, true)?];
            order.swap(0, position);
            if found.iter().any(|it| is_unbounded(it[0].1, &all[position].values, reach)) {
                return None;
            }
            found.iter_mut().for_each(|it| it.retain(|(index, _)| problem.wanted.has(*index)));
            extremes = Some(found);
        }
        extremes
    }

    fn frame(&self, test: &Test, assignment: &[(usize, Integer)]) -> Frame<'a> {
        let place = ScopeRef { unit: self.resolver.names.root, scope: test.scope };
        with_values(Frame::at(place), &self.problem.parameters, assignment)
    }

    /// Adds the values of the parts that use no parameter, and returns whether `expression` uses
    /// one. Fails at a part that has no value.
    fn collect_constants(
        &mut self,
        expression: &'a Expr,
        frame: &Frame<'a>,
        constants: &mut Vec<i128>,
    ) -> Option<bool> {
        let mut is_generic = matches!(expression, Expr::Named(TypeExpr::Path(path))
            if self.problem.parameters.iter().any(|it| path.as_name() == Some(&it.name)));
        let operands = expression.operands();
        for operand in &operands {
            is_generic |= self.collect_constants(operand, frame, constants)?;
        }
        if !is_generic {
            // Alone, a part such as `1 << 31` or `!15` lacks the type that it gets from the rest.
            constants
                .push(self.resolver.integer(expression, Some(IntType::I128), frame).ok()?.value);
        }
        Some(is_generic)
    }

    fn candidates(
        &mut self,
        ty: &'a TypeExpr,
        constants: &[i128],
        frame: &Frame<'a>,
    ) -> Option<Vec<Integer>> {
        let ty = match self.resolver.head(ty, frame).ok()? {
            Head::Primitive(RustType::Bool) => {
                return Some([false, true].map(Integer::of_bool).into());
            }
            Head::Primitive(RustType::Int(ty)) => ty,
            _ => return None,
        };
        let near =
            constants.iter().flat_map(|it| it.saturating_sub(NEAR)..=it.saturating_add(NEAR));
        let powers = (0..ty.bits(64).min(126) + 1).map(|exponent| 1_i128 << exponent);
        let powers = powers.flat_map(|power| [power, power - 1, -power]);
        let mut values: Vec<_> = near.chain(powers).chain(0..=64).collect();
        values.sort_unstable();
        values.dedup();
        Some(values.into_iter().filter_map(|it| self.resolver.exact(it, ty).ok()).collect())
    }

    /// The first assignment that passes every test, in ascending or descending order.
    fn first(&mut self, order: &[&Candidates], is_descending: bool) -> Option<Assignment> {
        let mut assignment = Vec::new();
        self.extend(&mut assignment, order, is_descending)?.then_some(assignment)
    }

    /// Returns whether the remaining parameters could be given values. Fails after too many trials.
    fn extend(
        &mut self,
        assignment: &mut Assignment,
        remaining: &[&Candidates],
        is_descending: bool,
    ) -> Option<bool> {
        let [Candidates { index, values }, later @ ..] = remaining else { return Some(true) };
        let is_due = |test: &&Test| {
            test.parameters.has(*index) && !later.iter().any(|it| test.parameters.has(it.index))
        };
        let due: Vec<_> = self.problem.tests.iter().filter(is_due).collect();
        for step in 0..values.len() {
            self.trials += due.len().max(1);
            if self.trials > MAX_TRIALS {
                return None;
            }
            assignment
                .push((*index, values[if is_descending { values.len() - 1 - step } else { step }]));
            if due.iter().all(|test| self.passes(test, assignment))
                && self.extend(assignment, later, is_descending)?
            {
                return Some(true);
            }
            assignment.pop();
        }
        Some(false)
    }

    /// A test that overflows doesn't compile, and so refuses the values.
    fn passes(&mut self, test: &'a Test, assignment: &Assignment) -> bool {
        self.resolver.names.reset_steps();
        let frame = self.frame(test, assignment);
        self.resolver.truth(&test.expression, &frame) == Ok(true)
    }
}

/// Whether only its type holds back an extreme value: it is in the outer half of the type, and
/// further out than `reach`, which no constant of the tests is.
fn is_unbounded(extreme: Integer, candidates: &[Integer], reach: i128) -> bool {
    let (least, greatest) = (candidates[0].value, candidates[candidates.len() - 1].value);
    let value = extreme.value;
    !extreme.is_bool && (value > reach.max(greatest / 2) || value < -reach && value <= least / 2)
}

pub(super) fn with_values<'a>(
    mut frame: Frame<'a>,
    parameters: &'a [ConstParameter],
    assignment: &[(usize, Integer)],
) -> Frame<'a> {
    for (index, value) in assignment {
        frame.bind(&parameters[*index].name, GenericArg::Typed(*value));
    }
    frame
}

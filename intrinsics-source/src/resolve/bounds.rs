//! Finds the values of const parameters that pass some tests.
//!
//! The tests are tried on candidate values, so an answer always passes them, but a stranger value
//! may pass them too.

use super::frame::{BoundArgument, Head, TypeFrame};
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

/// At most this many assignments are listed.
const MAX_LISTED: usize = 1024;

/// Some parameters that tests tie together.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct BoundsProblem {
    pub(super) parameters: Arc<[ConstParameter]>,
    /// The parameters whose values are asked for.
    pub(super) wanted: ParameterSet,
    pub(super) tests: Vec<ConstTest>,
}

#[derive(PartialEq, Eq, Hash)]
pub(super) struct ConstTest {
    pub(super) scope: ScopeId,
    pub(super) parameters: ParameterSet,
    pub(super) expression: Arc<Expr>,
}

/// Values of parameters, each with its index.
pub(super) type ParameterValues = Vec<(usize, Integer)>;

/// Assignments that pass the tests.
pub(super) struct Allowed {
    /// The assignments in which a parameter is at an extreme, and the others are as low or as high as can be.
    pub(super) corners: Vec<ParameterValues>,
    /// Every assignment if the ranges are small, and otherwise a sample, which may be empty.
    pub(super) listed: Vec<ParameterValues>,
}

/// The order in which the values of a parameter are tried.
#[derive(Clone, Copy)]
enum ValueOrder {
    Ascending,
    Descending,
}

/// The values to try for one parameter, in ascending order.
struct ValuesToTry {
    index: usize,
    values: Vec<Integer>,
}

impl ValuesToTry {
    /// Keeps the values between the extremes, and fills the gaps if they are few.
    fn narrow(&mut self, corners: &[ParameterValues]) {
        let own = || corners.iter().flatten().filter(|it| it.0 == self.index).map(|it| it.1.value);
        let Some((least, greatest)) = own().min().zip(own().max()) else { return };
        self.values.retain(|it| (least..=greatest).contains(&it.value));
        if greatest.abs_diff(least) < MAX_LISTED as u128 {
            let model = self.values[0];
            self.values = (least..=greatest).map(|value| Integer { value, ..model }).collect();
        }
    }
}

pub(super) struct ValueSearch<'a, 'r> {
    resolver: &'r mut TypeResolver<'a>,
    problem: &'a BoundsProblem,
    trials: usize,
}

impl<'a, 'r> ValueSearch<'a, 'r> {
    /// Finds the assignments that pass the tests. Fails if a test can't be evaluated, or the tests leave a wanted integer unbounded.
    /// Lists nothing if there are more than `most` assignments.
    pub(super) fn run(
        resolver: &'r mut TypeResolver<'a>,
        problem: &'a BoundsProblem,
        frame: &TypeFrame<'a>,
        most: usize,
    ) -> Option<Allowed> {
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
            all.push(ValuesToTry { index, values });
        }
        let reach = constants.iter().map(|it| it.saturating_abs()).max()?.saturating_add(1);
        let count = problem.wanted.iter().count();
        let corners = search.corners(&all, count, reach)?;
        for values in &mut all[..count] {
            values.narrow(&corners);
        }
        let listed = search.list(&all, count, most).unwrap_or_default();
        Some(Allowed { corners, listed })
    }

    /// The assignments of the first `count` parameters in which one is at its least or its greatest,
    /// and the others are all as low, or all as high, as they can be. Fails if one is unbounded.
    fn corners(
        &mut self,
        all: &[ValuesToTry],
        count: usize,
        reach: i128,
    ) -> Option<Vec<ParameterValues>> {
        use ValueOrder::{Ascending, Descending};

        let orders_of_others = if count == 1 { &[Ascending][..] } else { &[Ascending, Descending] };
        let mut corners = Vec::new();
        for (position, own) in all[..count].iter().enumerate() {
            // A parameter is at its own extremes only when it is chosen first.
            let mut parameters = Vec::from_iter(all);
            parameters.swap(0, position);
            for &later in orders_of_others {
                for next in [Ascending, Descending] {
                    let mut found = Vec::new();
                    if !self.extend(&mut found, &parameters, next, later)?
                        || is_unbounded(found[0].1, &own.values, reach)
                    {
                        return None;
                    }
                    found.truncate(count);
                    corners.push(found);
                }
            }
        }
        Some(corners)
    }

    /// Every assignment of the first `count` parameters that the others can complete.
    fn list(
        &mut self,
        all: &[ValuesToTry],
        count: usize,
        most: usize,
    ) -> Option<Vec<ParameterValues>> {
        let (wanted, others) = all.split_at(count);
        let choices = wanted
            .iter()
            .map(|it| it.values.iter().map(|value| vec![(it.index, *value)]).collect());
        let mut listed = Vec::new();
        let is_decided =
            |it: &&ConstTest| !others.iter().any(|other| it.parameters.has(other.index));
        let decided = Vec::from_iter(self.problem.tests.iter().filter(is_decided));
        let others = Vec::from_iter(others);
        for mut assignment in product(&Vec::from_iter(choices))? {
            if decided.iter().all(|test| self.passes(test, &assignment))
                && self.extend(
                    &mut assignment,
                    &others,
                    ValueOrder::Ascending,
                    ValueOrder::Ascending,
                )?
            {
                assignment.truncate(count);
                if listed.len() == most {
                    return None;
                }
                listed.push(assignment);
            }
        }
        Some(listed)
    }

    fn frame(&self, test: &ConstTest, assignment: &[(usize, Integer)]) -> TypeFrame<'a> {
        let place = ScopeRef { unit: self.resolver.names.root, scope: test.scope };
        with_values(TypeFrame::at(place), &self.problem.parameters, assignment)
    }

    /// Adds the values of the parts that use no parameter, and returns whether `expression` uses
    /// one. Fails at a part that has no value.
    fn collect_constants(
        &mut self,
        expression: &'a Expr,
        frame: &TypeFrame<'a>,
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

    /// The values to try for a parameter of this type: those near the tests' constants, small ones,
    /// and those around powers of two.
    fn candidates(
        &mut self,
        ty: &'a TypeExpr,
        constants: &[i128],
        frame: &TypeFrame<'a>,
    ) -> Option<Vec<Integer>> {
        let ty = match self.resolver.head(ty, frame).ok()? {
            Head::Known(RustType::Bool) => {
                return Some([false, true].map(Integer::of_bool).into());
            }
            Head::Known(RustType::Int(ty)) => ty,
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

    /// Adds to `assignment` the first values of the `remaining` parameters that pass the tests, and
    /// returns whether there are any. Fails after too many trials.
    fn extend(
        &mut self,
        assignment: &mut ParameterValues,
        remaining: &[&ValuesToTry],
        order_of_next: ValueOrder,
        order_of_later: ValueOrder,
    ) -> Option<bool> {
        let [ValuesToTry { index, values }, later @ ..] = remaining else { return Some(true) };
        let is_due = |test: &&ConstTest| {
            test.parameters.has(*index) && !later.iter().any(|it| test.parameters.has(it.index))
        };
        let due: Vec<_> = self.problem.tests.iter().filter(is_due).collect();
        for step in 0..values.len() {
            self.trials += due.len().max(1);
            if self.trials > MAX_TRIALS {
                return None;
            }
            let value = match order_of_next {
                ValueOrder::Ascending => values[step],
                ValueOrder::Descending => values[values.len() - 1 - step],
            };
            assignment.push((*index, value));
            if due.iter().all(|test| self.passes(test, assignment))
                && self.extend(assignment, later, order_of_later, order_of_later)?
            {
                return Some(true);
            }
            assignment.pop();
        }
        Some(false)
    }

    /// A test that overflows doesn't compile, and so refuses the values.
    fn passes(&mut self, test: &'a ConstTest, assignment: &ParameterValues) -> bool {
        self.resolver.names.reset_steps();
        let frame = self.frame(test, assignment);
        self.resolver.truth(&test.expression, &frame) == Ok(true)
    }
}

/// Joins one assignment of each list, in every way. Fails if there are too many ways.
pub(super) fn product(lists: &[Vec<ParameterValues>]) -> Option<Vec<ParameterValues>> {
    let mut joined = vec![Vec::new()];
    for list in lists {
        if joined.len() * list.len() > MAX_LISTED {
            return None;
        }
        let mut longer = Vec::new();
        for start in &joined {
            longer.extend(list.iter().map(|end| [&start[..], end].concat()));
        }
        joined = longer;
    }
    Some(joined)
}

/// Whether only its type holds back an extreme value: it is in the outer half of the type, and
/// further out than `reach`, which no constant of the tests is.
fn is_unbounded(extreme: Integer, candidates: &[Integer], reach: i128) -> bool {
    let (least, greatest) = (candidates[0].value, candidates[candidates.len() - 1].value);
    let value = extreme.value;
    !extreme.is_bool && (value > reach.max(greatest / 2) || value < -reach && value <= least / 2)
}

/// The frame in which each assigned parameter has its value.
pub(super) fn with_values<'a>(
    mut frame: TypeFrame<'a>,
    parameters: &'a [ConstParameter],
    assignment: &[(usize, Integer)],
) -> TypeFrame<'a> {
    for (index, value) in assignment {
        frame.bind(&parameters[*index].name, BoundArgument::Typed(*value));
    }
    frame
}

//! Chooses the values of const parameters that a call is tried with.

use super::CrateResolver;
use super::bounds::{Allowed, ParameterValues, ValueSearch, product, with_values};
use super::sample_request::{ArgumentSample, SampleRequest};
use crate::Cfg;
use crate::model::{ParameterSet, ScopeId};

use std::collections::BTreeSet;
use std::sync::Arc;

/// A call with at most this many different lists of arguments is tried with all of them.
const MAX_EXHAUSTIVE: usize = 16;

impl CrateResolver {
    /// At least one sample, in ascending order. A parameter is left out if its values can't be told.
    pub(super) fn samples(
        &self,
        scope: ScopeId,
        request: SampleRequest,
        cfg: &Cfg,
    ) -> Arc<[ArgumentSample]> {
        let (scope, request) = (self.unit.nearest_with_names(scope), Arc::new(request));
        self.samples.answer(scope, &request, cfg, || {
            let mut has_asked_cfg = false;
            // A bare parameter has its extremes at the corners, so a long list would go unused.
            let are_bare = request.arguments.iter().all(|it| it.0.operands().is_empty());
            let most = if are_bare { MAX_EXHAUSTIVE } else { usize::MAX };
            let solved = Vec::from_iter(request.problems.iter().filter_map(|problem| {
                let (allowed, has_asked) = self
                    .evaluate(cfg, |it| ValueSearch::run(it, problem, &self.frame(scope), most));
                has_asked_cfg |= has_asked;
                allowed
            }));
            let [corners, listed] = combined(&solved).map(|assignments| {
                let each = assignments.into_iter().map(|assignment| {
                    self.sample(scope, &request, assignment, cfg, &mut has_asked_cfg)
                });
                BTreeSet::from_iter(each)
            });
            (chosen(corners, listed).into(), has_asked_cfg)
        })
    }

    /// Evaluates the request's arguments for one assignment.
    fn sample(
        &self,
        scope: ScopeId,
        request: &SampleRequest,
        mut assignment: ParameterValues,
        cfg: &Cfg,
        has_asked_cfg: &mut bool,
    ) -> ArgumentSample {
        assignment.sort_by_key(|(index, _)| *index);
        let frame = with_values(self.frame(scope), &request.parameters, &assignment);
        let assigned = ParameterSet::from_iter(assignment.iter().map(|(index, _)| *index));
        let arguments = request.arguments.iter().map(|(expression, used, ty)| {
            if !used.without(assigned).is_empty() {
                return None;
            }
            let mut with = |ty| {
                let (value, has_asked) =
                    self.evaluate(cfg, |it| it.integer(expression, ty, &frame).ok());
                *has_asked_cfg |= has_asked;
                value
            };
            // The parameter's type is needed only where the expression does not tell its own.
            let mut integer = with(None);
            if integer.is_none() && ty.is_some() {
                integer = with(*ty);
            }
            Some(integer?.value)
        });
        ArgumentSample {
            arguments: arguments.collect(),
            parameters: assignment.iter().map(|(index, it)| (*index, it.value)).collect(),
        }
    }
}

/// The corners and the listed assignments of independent groups of parameters, taken together.
fn combined(groups: &[Allowed]) -> [Vec<ParameterValues>; 2] {
    let joined = |part: fn(&Allowed) -> &Vec<ParameterValues>| {
        product(&Vec::from_iter(groups.iter().map(|it| part(it).clone()))).unwrap_or_else(|| {
            // There are too many combinations, so one group varies at a time.
            let varied = groups.iter().enumerate().flat_map(|(index, group)| {
                let others = groups.iter().enumerate().filter(|(other, _)| *other != index);
                let fixed = Vec::from_iter(others.flat_map(|(_, it)| it.corners[0].clone()));
                part(group).iter().map(move |it| [&it[..], &fixed].concat())
            });
            varied.collect()
        })
    };
    [
        joined(|it| &it.corners),
        joined(|it| if it.listed.is_empty() { &it.corners } else { &it.listed }),
    ]
}

/// A sample for each list of arguments if those are few. Otherwise the corners, and the extremes of
/// each argument.
fn chosen(
    mut corners: BTreeSet<ArgumentSample>,
    mut all: BTreeSet<ArgumentSample>,
) -> Vec<ArgumentSample> {
    all.extend(corners.iter().cloned());
    let every = distinct(&all);
    if every.len() <= MAX_EXHAUSTIVE {
        return every;
    }
    for index in 0..every[0].arguments.len() {
        let value = |it: &&ArgumentSample| it.arguments[index];
        let known = || every.iter().filter(|it| value(it).is_some());
        // An argument that has no value for some assignment leaves the call unchecked.
        let unknown = every.iter().find(|it| value(it).is_none());
        for extreme in [known().min_by_key(value), known().max_by_key(value), unknown] {
            let is_new =
                |it: &&ArgumentSample| !corners.iter().any(|other| value(&other) == value(it));
            corners.extend(extreme.filter(is_new).cloned());
        }
    }
    distinct(&corners)
}

/// The first sample with each list of arguments.
fn distinct(samples: &BTreeSet<ArgumentSample>) -> Vec<ArgumentSample> {
    let mut seen = BTreeSet::new();
    samples.iter().filter(|it| seen.insert(&it.arguments)).cloned().collect()
}

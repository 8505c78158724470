//! The values of a call's arguments, with and without values for the caller's const parameters.

use super::CrateResolver;
use super::bounds::{Assignment, Extremes, Problem, Search, Test, with_values};
use super::integer::Integer;
use super::overflow::ANY_INTEGER;
use crate::model::{Constraint, Generics, Operand, ParameterSet};
use crate::syntax::Expr;
use crate::{Argument, Call, Cfg, Instance, Value};
use intrinsics_core::IntType;
use std::sync::Arc;

/// The integer type of the callee's parameter at an index. It is asked for only when it matters.
pub(crate) type ParameterTypes<'a> = &'a dyn Fn(usize) -> Option<IntType>;

impl CrateResolver {
    pub(crate) fn value(
        &self,
        call: &Call,
        index: usize,
        types: ParameterTypes<'_>,
        cfg: &Cfg,
    ) -> Value {
        match call.arguments.get(index).map(|argument| &argument.operand) {
            Some(Operand::RunTime) => Value::RunTime,
            Some(Operand::Constant(expression)) if !matches!(**expression, Expr::Unresolved(_)) => {
                let value = self.constant(call.scope, expression, cfg).or_else(|| {
                    let expected = Some(types(index)?);
                    let frame = self.frame(call.scope);
                    Some(
                        self.evaluate(cfg, |it| it.integer(expression, expected, &frame).ok())
                            .0?
                            .value,
                    )
                });
                value.map_or(Value::Unknown, Value::Known)
            }
            _ => Value::Unknown,
        }
    }

    pub(crate) fn instances(
        &self,
        call: &Call,
        types: ParameterTypes<'_>,
        cfg: &Cfg,
    ) -> Vec<Instance> {
        let arguments = (0..call.arguments.len()).map(|it| self.value(call, it, types, cfg));
        let plain = Instance { parameters: Vec::new(), arguments: arguments.collect() };
        let Some(generics) = &call.generics else { return vec![plain] };
        let mut instances = Vec::from(self.assignments(call, generics, cfg).map(|assignment| {
            let name = |index: usize| generics.parameters[index].name.to_string();
            let parameters = assignment.iter().map(|(index, it)| (name(*index), it.value));
            let mut instance = Instance { parameters: parameters.collect(), ..plain.clone() };
            let frame = with_values(self.frame(call.scope), &generics.parameters, &assignment);
            let assigned = ParameterSet::from_iter(assignment.iter().map(|(index, _)| *index));
            for (index, argument) in call.arguments.iter().enumerate() {
                if let Operand::Generic(expression, used) = &argument.operand
                    && used.without(assigned).is_empty()
                {
                    let with =
                        |ty| self.evaluate(cfg, |it| it.integer(expression, ty, &frame).ok()).0;
                    let value = with(None).or_else(|| with(Some(types(index)?)));
                    instance.arguments[index] =
                        value.map_or(Value::Unknown, |it| Value::Known(it.value));
                }
            }
            instance
        }));
        instances.dedup();
        instances
    }

    pub(crate) fn is_overflow_checked(
        &self,
        call: &Call,
        index: usize,
        types: ParameterTypes<'_>,
        cfg: &Cfg,
    ) -> bool {
        let Some(Argument { operand, is_constant: true, .. }) = call.arguments.get(index) else {
            return false;
        };
        let (Operand::Constant(expression) | Operand::Generic(expression, _)) = operand else {
            return false;
        };
        if expression.operands().is_empty() {
            return false;
        }
        let parameters = call.generics.as_ref().map_or(&[][..], |it| &it.parameters);
        let expected = Some(types(index).unwrap_or(ANY_INTEGER));
        let (answer, _) = self.evaluate(cfg, |resolver| {
            // Only the types of the parameters matter here.
            let frame = self.frame(call.scope);
            let typed = parameters
                .iter()
                .map(|it| Integer::new(1, resolver.cast_type(&it.ty, None, &frame)));
            let assignment: Assignment = typed.enumerate().collect();
            let frame = with_values(frame, parameters, &assignment);
            Some(resolver.is_overflow_checked(expression, expected, &frame))
        });
        answer == Some(true)
    }

    /// The least and the greatest values of the parameters that the arguments use. A parameter is
    /// left out if its values can't be told.
    fn assignments(&self, call: &Call, generics: &Generics, cfg: &Cfg) -> Extremes {
        let Some(assertions) = &generics.assertions else { return Extremes::default() };
        let constraints = assertions.iter().chain(call.guards.iter().map(|it| &**it));
        let constraints: Vec<_> = constraints.filter(|it| it.condition.may_hold(cfg)).collect();
        let is_asserted = |index: usize| {
            generics.parameters[index].is_bool()
                || assertions
                    .iter()
                    .any(|it| it.parameters.has(index) && it.condition.may_hold(cfg))
        };
        let mut pending = call.arguments.iter().map(used).fold(ParameterSet::NONE, |a, b| a | b);
        let mut extremes: [Assignment; 2] = Default::default();
        while let Some(first) = pending.iter().next() {
            let related = related(first, &constraints);
            let wanted = pending & related;
            pending = pending.without(related);
            let tests = constraints.iter().filter(|it| !(it.parameters & related).is_empty());
            let tests: Option<_> = tests.map(|it| self.test(it)).collect();
            let Some(tests) = tests.filter(|_| wanted.iter().all(is_asserted)) else { continue };
            let problem = Problem { parameters: generics.parameters.clone(), wanted, tests };
            let found = self.solve(call, Arc::new(problem), cfg).unwrap_or_default();
            extremes.iter_mut().zip(found).for_each(|(all, more)| all.extend(more));
        }
        extremes.iter_mut().for_each(|it| it.sort_by_key(|(index, _)| *index));
        extremes
    }

    fn test(&self, constraint: &Constraint) -> Option<Test> {
        Some(Test {
            scope: self.unit.nearest_with_names(constraint.scope),
            parameters: constraint.parameters,
            expression: constraint.expression()?.clone(),
        })
    }

    fn solve(&self, call: &Call, problem: Arc<Problem>, cfg: &Cfg) -> Option<Extremes> {
        let scope = self.unit.nearest_with_names(call.scope);
        self.extremes.answer(scope, &problem, cfg, || {
            self.evaluate(cfg, |resolver| Search::run(resolver, &problem, &self.frame(scope)))
        })
    }
}

fn used(argument: &Argument) -> ParameterSet {
    match argument.operand {
        Operand::Generic(_, used) => used,
        _ => ParameterSet::NONE,
    }
}

/// A parameter, and those that a chain of constraints ties to it.
fn related(index: usize, constraints: &[&Constraint]) -> ParameterSet {
    let mut related = ParameterSet::from_iter([index]);
    loop {
        let sets = constraints.iter().map(|it| it.parameters);
        let grown = sets.filter(|it| !(*it & related).is_empty()).fold(related, |a, b| a | b);
        if grown == related {
            return related;
        }
        related = grown;
    }
}

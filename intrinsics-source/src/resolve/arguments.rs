//! The values of a call's arguments, with and without values for the caller's const parameters.

use super::CrateResolver;
use super::bounds::{BoundsProblem, ConstTest, ParameterValues, with_values};
use super::integer::Integer;
use super::overflow::ANY_INTEGER;
use super::samples::{ArgumentSample, SampleRequest};
use crate::model::{ArgumentExpr, ConstConstraint, Generics, ParameterSet};
use crate::syntax::Expr;
use crate::{ArgumentValue, CallInstance, Cfg, WrittenArgument, WrittenCall};
use intrinsics_core::IntType;

/// The integer type of the callee's parameter at an index. It is asked for only when it matters.
pub(crate) type ParameterTypes<'a> = &'a dyn Fn(usize) -> Option<IntType>;

impl CrateResolver {
    pub(crate) fn value(
        &self,
        call: &WrittenCall,
        index: usize,
        types: ParameterTypes<'_>,
        cfg: &Cfg,
    ) -> ArgumentValue {
        match call.arguments.get(index).map(|argument| &argument.operand) {
            Some(ArgumentExpr::RunTime) => ArgumentValue::RunTime,
            Some(ArgumentExpr::Constant(expression))
                if !matches!(**expression, Expr::Unresolved(_)) =>
            {
                let value = self.constant(call.scope, expression, cfg).or_else(|| {
                    let expected = Some(types(index)?);
                    let frame = self.frame(call.scope);
                    Some(
                        self.evaluate(cfg, |it| it.integer(expression, expected, &frame).ok())
                            .0?
                            .value,
                    )
                });
                value.map_or(ArgumentValue::Unknown, ArgumentValue::Known)
            }
            _ => ArgumentValue::Unknown,
        }
    }

    pub(crate) fn instances(
        &self,
        call: &WrittenCall,
        types: ParameterTypes<'_>,
        cfg: &Cfg,
    ) -> Vec<CallInstance> {
        let arguments = (0..call.arguments.len()).map(|it| self.value(call, it, types, cfg));
        let plain = CallInstance { parameters: Vec::new(), arguments: arguments.collect() };
        let Some(generics) = &call.generics else { return vec![plain] };
        let generic =
            call.arguments.iter().enumerate().filter_map(|(index, it)| match &it.operand {
                ArgumentExpr::Generic(expression, used) => {
                    let ty = (!expression.operands().is_empty()).then(|| types(index)).flatten();
                    Some((index, (expression.clone(), *used, ty)))
                }
                _ => None,
            });
        let (indexes, arguments): (Vec<_>, _) = generic.unzip();
        let problems = self.problems(call, generics, cfg);
        let question =
            SampleRequest { parameters: generics.parameters.clone(), problems, arguments };
        let instance = |sample: &ArgumentSample| {
            let name = |index: usize| generics.parameters[index].name.to_string();
            let parameters = sample.parameters.iter().map(|(index, value)| (name(*index), *value));
            let mut arguments = plain.arguments.clone();
            for (index, value) in indexes.iter().zip(&sample.arguments) {
                arguments[*index] = value.map_or(ArgumentValue::Unknown, ArgumentValue::Known);
            }
            CallInstance { parameters: parameters.collect(), arguments }
        };
        self.samples(call.scope, question, cfg).iter().map(instance).collect()
    }

    pub(crate) fn is_overflow_checked(
        &self,
        call: &WrittenCall,
        index: usize,
        types: ParameterTypes<'_>,
        cfg: &Cfg,
    ) -> bool {
        let Some(WrittenArgument { operand, is_constant: true, .. }) = call.arguments.get(index)
        else {
            return false;
        };
        let (ArgumentExpr::Constant(expression) | ArgumentExpr::Generic(expression, _)) = operand
        else {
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
            let assignment: ParameterValues = typed.enumerate().collect();
            let frame = with_values(frame, parameters, &assignment);
            Some(resolver.is_overflow_checked(expression, expected, &frame))
        });
        answer == Some(true)
    }

    /// What restricts the parameters that the arguments use. A parameter is left out if that can't
    /// be told.
    fn problems(&self, call: &WrittenCall, generics: &Generics, cfg: &Cfg) -> Vec<BoundsProblem> {
        let Some(assertions) = &generics.assertions else { return Vec::new() };
        let constraints = assertions.iter().chain(call.guards.iter().map(|it| &**it));
        let constraints: Vec<_> = constraints.filter(|it| it.condition.may_hold(cfg)).collect();
        let is_asserted = |index: usize| {
            generics.parameters[index].is_bool()
                || assertions
                    .iter()
                    .any(|it| it.parameters.has(index) && it.condition.may_hold(cfg))
        };
        let mut pending = call.arguments.iter().map(used).fold(ParameterSet::NONE, |a, b| a | b);
        let mut problems = Vec::new();
        while let Some(first) = pending.iter().next() {
            let related = related(first, &constraints);
            let wanted = pending & related;
            pending = pending.without(related);
            let tests = constraints.iter().filter(|it| !(it.parameters & related).is_empty());
            let tests: Option<_> = tests.map(|it| self.test(it)).collect();
            let Some(tests) = tests.filter(|_| wanted.iter().all(is_asserted)) else { continue };
            problems.push(BoundsProblem { parameters: generics.parameters.clone(), wanted, tests });
        }
        problems
    }

    fn test(&self, constraint: &ConstConstraint) -> Option<ConstTest> {
        Some(ConstTest {
            scope: self.unit.nearest_with_names(constraint.scope),
            parameters: constraint.parameters,
            expression: constraint.expression()?.clone(),
        })
    }
}

fn used(argument: &WrittenArgument) -> ParameterSet {
    match argument.operand {
        ArgumentExpr::Generic(_, used) => used,
        _ => ParameterSet::NONE,
    }
}

/// A parameter, and those that a chain of constraints ties to it.
fn related(index: usize, constraints: &[&ConstConstraint]) -> ParameterSet {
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

//! The values of a call's arguments, with and without values for the caller's const parameters.

use super::CrateResolver;
use super::bounds::{BoundsProblem, ConstTest, ParameterValues, with_values};
use super::integer::Integer;
use super::overflow::ANY_INTEGER;
use super::sample_request::{ArgumentSample, SampleRequest};
use crate::model::{ArgumentExpr, Claim, ConstConstraint, Generics, ParameterSet};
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
                let value = self
                    .constant(call.scope, expression, cfg)
                    .or_else(|| self.typed_constant(call, expression, types(index)?, cfg));
                value.map_or(ArgumentValue::Unknown, ArgumentValue::Known)
            }
            _ => ArgumentValue::Unknown,
        }
    }

    /// The value of an argument that can be evaluated only with its parameter's type, such as `!0`.
    fn typed_constant(
        &self,
        call: &WrittenCall,
        expression: &Expr,
        ty: IntType,
        cfg: &Cfg,
    ) -> Option<i128> {
        let frame = self.frame(call.scope);
        let (integer, _) = self.evaluate(cfg, |it| it.integer(expression, Some(ty), &frame).ok());
        Some(integer?.value)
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
        let (mut indexes, mut arguments) = (Vec::new(), Vec::new());
        for (index, argument) in call.arguments.iter().enumerate() {
            if let ArgumentExpr::Generic(expression, used) = &argument.operand {
                // A bare parameter has its own type.
                let ty = if expression.operands().is_empty() { None } else { types(index) };
                indexes.push(index);
                arguments.push((expression.clone(), *used, ty));
            }
        }
        let problems = self.problems(call, generics, cfg);
        let request =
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
        self.samples(call.scope, request, cfg).iter().map(instance).collect()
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
        // An assertion that a `cfg` may leave out bounds nothing.
        let counts = |it: &&ConstConstraint| match it.claim {
            Claim::Opaque => it.condition.may_hold(cfg),
            _ => !call.condition.and(&it.condition.not()).may_hold(cfg),
        };
        let assertions = Vec::from_iter(assertions.iter().filter(counts));
        let constraints = assertions.iter().copied().chain(call.guards.iter().map(|it| &**it));
        let constraints = Vec::from_iter(constraints);
        let is_asserted = |index: usize| {
            generics.parameters[index].is_bool()
                || assertions.iter().any(|it| it.parameters.has(index))
        };
        let mut pending = call.arguments.iter().map(used).fold(ParameterSet::NONE, |a, b| a | b);
        let mut problems = Vec::new();
        while let Some(first) = pending.iter().next() {
            let related = related(first, &constraints);
            let wanted = pending & related;
            pending = pending.without(related);
            let tests = constraints.iter().filter(|it| !(it.parameters & related).is_empty());
            let tests: Option<_> = tests.map(|it| self.test(it)).collect();
            if let Some(tests) = tests
                && wanted.iter().all(is_asserted)
            {
                problems.push(BoundsProblem {
                    parameters: generics.parameters.clone(),
                    wanted,
                    tests,
                });
            }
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

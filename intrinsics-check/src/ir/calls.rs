//! Judging the calls of intrinsics in a module.
//!
//! A trial sees a call apart from the code that makes its arguments. Here that code is at hand, so
//! the function itself has the last word on a call whose trial fails or can't be run.

use std::collections::{BTreeSet, HashMap, HashSet};

use intrinsics_core::toolchain::Flags;
use intrinsics_core::{
    Argument, Call, Checker, EnabledFeatures, Finding, Lint, Report, Target, Verdict,
};

use super::compile::{FunctionOutcome, compile_functions};
use super::features::FeatureAttributes;
use super::frames::FramedFunction;
use super::index::{IntrinsicCall, ModuleIndex, emits_code};

pub(super) struct CallJudge<'j, 'a> {
    pub(super) index: &'j ModuleIndex<'a>,
    /// The report on each intrinsic of the module, by its name.
    pub(super) reports: &'j HashMap<&'a str, Report>,
    pub(super) target: Option<&'j Target>,
    pub(super) checker: &'j Checker,
    pub(super) flags: &'j Flags,
    pub(super) is_built: bool,
}

pub(super) struct JudgedCalls {
    /// The findings of each of the index's `intrinsic_calls`.
    pub(super) findings: Vec<Vec<Finding>>,
    /// The functions that were seen to compile. Only those in doubt are tried.
    pub(super) compiled: HashSet<usize>,
}

/// All that a call's findings depend on. A large module has few that differ.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct CallFacts<'j> {
    name: &'j str,
    arguments: &'j [Argument],
    has_element_type: bool,
    caller: FeatureAttributes<'j>,
    is_always_inlined: bool,
    is_in_generic: bool,
    is_known_to_compile: bool,
}

impl<'j> CallJudge<'j, '_> {
    pub(super) fn judge(&self) -> JudgedCalls {
        let mut findings = self.findings(&HashSet::new());
        let doubted = self.doubted_functions(&findings);
        let compiled = if self.is_built {
            self.soundly_built(doubted, &findings)
        } else {
            self.compile(&doubted)
        };
        if !compiled.is_empty() {
            findings = self.findings(&compiled);
        }
        JudgedCalls { findings, compiled }
    }

    /// The functions with a call that has findings, or whose intrinsic is not declared rightly.
    fn doubted_functions(&self, findings: &[Vec<Finding>]) -> Vec<usize> {
        let mut doubted = BTreeSet::new();
        for (call, findings) in self.index.intrinsic_calls.iter().zip(findings) {
            if !findings.is_empty() || self.reports[call.name].verdict != Verdict::Ok {
                doubted.insert(call.site.function);
            }
        }
        doubted.into_iter().collect()
    }

    /// Leaves out the functions in which rustc passed over an error of LLVM's.
    fn soundly_built(&self, functions: Vec<usize>, findings: &[Vec<Finding>]) -> HashSet<usize> {
        let mut built = HashSet::from_iter(functions);
        for (call, findings) in self.index.intrinsic_calls.iter().zip(findings) {
            if findings.iter().any(|finding| finding.lint == Lint::MiscompiledCall) {
                built.remove(&call.site.function);
            }
        }
        built
    }

    /// Gives those of the functions that compile.
    fn compile(&self, functions: &[usize]) -> HashSet<usize> {
        let Some(defaults) = self.enabled(FeatureAttributes::default()) else {
            return HashSet::new();
        };
        let mut outcomes =
            compile_functions(&self.index.module, functions, self.checker, &defaults);
        outcomes.retain(|_, outcome| *outcome == FunctionOutcome::Compiles);
        outcomes.into_keys().collect()
    }

    /// The findings of every call. Calls with equal facts are judged once.
    fn findings(&self, compiled: &HashSet<usize>) -> Vec<Vec<Finding>> {
        let mut distinct = Vec::new();
        let mut positions = HashMap::new();
        let mut position_of_each_call = Vec::new();
        let mut are_generic = HashMap::new();
        for call in &self.index.intrinsic_calls {
            let (module, function) = (&self.index.module, call.site.function);
            let is_in_generic = *are_generic.entry(function).or_insert_with(|| {
                FramedFunction::of(module, &module.functions[function])
                    .is_some_and(|it| it.may_be_shared())
            });
            let facts = CallFacts { is_in_generic, ..self.facts(call, compiled) };
            let position = *positions.entry(facts).or_insert(distinct.len());
            if position == distinct.len() {
                distinct.push(facts);
            }
            position_of_each_call.push(position);
        }

        let mut features = HashMap::new();
        for facts in &distinct {
            features.entry(facts.caller).or_insert_with(|| self.enabled(facts.caller));
        }
        let calls = distinct.iter().map(|facts| {
            (&self.reports[facts.name], self.call(facts, features[&facts.caller].as_ref()))
        });
        let findings = self.checker.check_calls(&Vec::from_iter(calls));
        position_of_each_call.into_iter().map(|position| findings[position].clone()).collect()
    }

    fn facts(&self, call: &'j IntrinsicCall<'j>, compiled: &HashSet<usize>) -> CallFacts<'j> {
        let module = &self.index.module;
        let caller = &module.functions[call.site.function];
        CallFacts {
            name: call.name,
            arguments: &call.arguments,
            has_element_type: call.has_element_type,
            caller: FeatureAttributes::of(module, caller),
            is_always_inlined: module.attribute(caller, "alwaysinline").is_some(),
            is_in_generic: false,
            is_known_to_compile: !emits_code(call.name) || compiled.contains(&call.site.function),
        }
    }

    /// The call as core takes it. `caller` has the features of its function, if there is a target.
    fn call<'c>(&self, facts: &CallFacts<'c>, caller: Option<&'c EnabledFeatures>) -> Call<'c> {
        // `llc` may be told of a processor for a function that names nothing.
        let has_unknown_features =
            facts.caller == FeatureAttributes::default() && self.flags.cpu.is_none();
        let call = Call::new(facts.arguments)
            .optimised()
            .always_inlined(facts.is_always_inlined)
            .in_generic(facts.is_in_generic)
            .with_unknown_features(has_unknown_features);
        match caller {
            Some(caller) if facts.is_known_to_compile => call.caller(caller).compiled(),
            Some(caller) if facts.has_element_type => {
                call.caller(caller).untried("its function was not seen to compile")
            }
            Some(caller) => call.caller(caller),
            None => call.untried("the module names no target"),
        }
    }

    fn enabled(&self, attributes: FeatureAttributes<'_>) -> Option<EnabledFeatures> {
        Some(attributes.enabled(self.target?, self.checker.llvm(), self.flags))
    }
}

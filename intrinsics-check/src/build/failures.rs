//! Finding the code on which a back end dies with no intrinsic at fault.

use std::collections::{BTreeSet, HashSet};

use intrinsics_core::EnabledFeatures;
use intrinsics_core::lints::BuildFact;
use intrinsics_core::needs::rustc_name;
use intrinsics_ir::{IrInstruction, LlvmMessage, NodeRef};

use super::artifact::ModuleRole;
use super::instructions::uses_vectors;
use super::summariser::Summariser;
use super::trace::SourceTrace;
use crate::diagnostic::Content;
use crate::ir::{Excerpts, FeatureAttributes, FunctionOutcome, compile_functions};

impl<'a> Summariser<'_, 'a> {
    /// Compiles each function on which the back end may die with no intrinsic at fault.
    pub(super) fn add_failing_functions(&mut self) {
        let module = &self.index.module;
        let defaults = EnabledFeatures::new(self.target, self.checker.llvm(), None, &[]);
        let at_risk = self.functions_at_risk(&defaults);
        let functions = Vec::from_iter(at_risk.iter().map(|&(function, _)| function));
        let outcomes = compile_functions(module, &functions, self.checker, &defaults);
        for (function, risk) in at_risk {
            match (outcomes.get(&function), risk) {
                (Some(FunctionOutcome::Fails { reason }), _) => {
                    self.add_failure(function, reason, &defaults)
                }
                (None, Some(reason)) => {
                    self.function(function).unchecked_calls += 1;
                    let trace = self.tracer.trace(function, None);
                    let fact =
                        BuildFact::Untried { function: self.name_of(function, &trace), reason };
                    self.add_fact(&fact, function, false, &trace);
                }
                _ => {}
            }
        }
    }

    /// Each function on which the back end may die. All but those of a module that has died come with
    /// what to say if no trial can be run.
    fn functions_at_risk(&self, defaults: &EnabledFeatures) -> Vec<(usize, Option<&'static str>)> {
        let module = &self.index.module;
        let with_assembly =
            self.index.assembly.iter().filter(|(_, template)| !template.trim().is_empty());
        let with_assembly = HashSet::<_>::from_iter(with_assembly.map(|(site, _)| site.function));
        let mut at_risk = Vec::new();
        for (index, function) in module.functions.iter().enumerate() {
            let Some(&position) = self.positions.get(&index) else { continue };
            // `target-cpu=native` turns off whatever this processor lacks, but none of the target's defaults.
            let turns_off =
                |setting: &str| setting.strip_prefix('-').is_some_and(|it| defaults.has(it));
            let may_lack_registers = !defaults.has_usual_registers()
                || FeatureAttributes::of(module, function).settings().any(turns_off);
            let risk = if may_lack_registers && self.summary.functions[position].shape.has_vectors {
                Some("it has vectors on a target without registers for them, and got no trial")
            } else if with_assembly.contains(&index) {
                Some("it has an `asm!`, and got no trial")
            } else {
                None
            };
            if !self.at_fault.contains(&index) && (risk.is_some() || self.role == ModuleRole::Died)
            {
                at_risk.push((index, risk));
            }
        }
        at_risk
    }

    /// Adds the findings on a function that the back end refuses for this reason.
    fn add_failure(&mut self, function: usize, reason: &LlvmMessage, defaults: &EnabledFeatures) {
        let mut failures = self.refused_assembly(function, defaults);
        let body = self.index.module.functions[function].body();
        let first_vector = body.instructions().find(|it| uses_vectors(it));
        let has_vectors = failures.is_empty() && first_vector.is_some();
        if failures.is_empty() {
            failures.push((first_vector.and_then(IrInstruction::debug_node), reason.clone()));
        }
        for (location, reason) in failures {
            let trace = self.tracer.trace(function, location);
            let (name, requirement) =
                (self.name_of(function, &trace), reason.assembler_requirement());
            let fact = match &requirement {
                Some(feature) => BuildFact::AssemblyLacks {
                    function: name,
                    feature: rustc_name(self.target.arch(), feature),
                    target: self.target,
                    is_generic: trace.frames.first().is_some_and(|it| it.function.may_be_shared()),
                },
                None => {
                    BuildFact::FailedCode { function: name, reason: reason.as_str(), has_vectors }
                }
            };
            self.add_fact(&fact, function, true, &trace);
        }
    }

    /// The `!dbg` of each `asm!` that a function fails on, with the reason. There are none if it also
    /// fails without its assembly.
    fn refused_assembly(
        &self,
        function: usize,
        defaults: &EnabledFeatures,
    ) -> Vec<(Option<NodeRef<'a>>, LlvmMessage)> {
        const MOST_TEMPLATES: usize = 64;
        let own = Vec::from_iter(
            self.index.assembly.iter().filter(|(site, _)| site.function == function),
        );
        let templates = BTreeSet::from_iter(own.iter().map(|(_, template)| *template));
        if templates.is_empty() {
            return Vec::new();
        }
        let excerpt = Excerpts::of(&self.index.module).with_only(&[function]);
        let with_only = |kept: &str| {
            let others = templates.iter().filter(|other| **other != kept);
            others.fold(excerpt.clone(), |text, other| {
                text.replace(&format!(" \"{other}\", \""), " \"\", \"")
            })
        };
        let tried =
            Vec::from_iter([""].into_iter().chain(templates.iter().copied().take(MOST_TEMPLATES)));
        let answers = self
            .checker
            .try_modules(&Vec::from_iter(tried.iter().map(|it| with_only(it))), defaults);
        let mut refused = Vec::new();
        for (template, answer) in tried.iter().zip(&answers).filter(|_| answers[0] == Ok(Ok(()))) {
            if let Ok(Err(reason)) = answer {
                let sites = own.iter().filter(|(_, own)| own == template);
                refused.extend(sites.map(|(site, _)| (site.location, reason.clone())));
            }
        }
        refused
    }

    fn name_of<'t>(&self, function: usize, trace: &'t SourceTrace) -> &'t str
    where
        'a: 't,
    {
        trace
            .frames
            .first()
            .map_or(self.index.module.functions[function].name, |it| it.function.name())
    }

    fn add_fact(
        &mut self,
        fact: &BuildFact<'_>,
        function: usize,
        fails: bool,
        trace: &SourceTrace,
    ) {
        for finding in fact.findings() {
            self.add_traced(Content::at(finding, ()), Some(function), fails, trace);
        }
    }
}

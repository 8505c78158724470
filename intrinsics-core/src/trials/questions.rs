//! Answering a checker's questions, each distinct one once.

use std::collections::HashMap;
use std::sync::Arc;

use intrinsics_ir::LlvmMessage;

use super::case::FirstTrial;
use super::runner::Trials;
use super::search::RemedySearch;
use super::subtarget::Subtarget;
use super::trial::{Surroundings, Trial};
use crate::EnabledFeatures;
use crate::diagnosis::{Diagnosis, Question};
use crate::oracle::Answer;
use intrinsics_llvm::{Failure, Pipeline};

impl Trials {
    /// What stands in the way of each call, which is nothing if it compiles.
    pub(crate) fn diagnose(&self, questions: &[Question<'_>]) -> Vec<Vec<Diagnosis>> {
        let cases = first_trials(questions);
        let (mut distinct, mut positions, mut indices) = (Vec::new(), HashMap::new(), Vec::new());
        for (case, question) in cases.iter().zip(questions) {
            let key = (&case.trial, &case.unknown, question.is_in_debug);
            let position = positions.entry(key).or_insert_with(|| {
                distinct.push((case, question));
                distinct.len() - 1
            });
            indices.push(*position);
        }
        let diagnoses = self.diagnose_distinct(&distinct);
        indices.into_iter().map(|index| diagnoses[index].clone()).collect()
    }

    /// Runs the first trials in batches, and then searches for the causes of each that failed.
    fn diagnose_distinct(&self, calls: &[(&FirstTrial, &Question<'_>)]) -> Vec<Vec<Diagnosis>> {
        let outcomes = self.outcomes(&Vec::from_iter(calls.iter().map(|(case, _)| &case.trial)));
        let (mut diagnoses, mut failed) = (vec![Vec::new(); calls.len()], Vec::new());
        for (index, outcome) in outcomes.into_iter().enumerate() {
            match outcome {
                Ok(Ok(())) => diagnoses[index].extend(calls[index].0.doubt()),
                Ok(Err(failure)) => failed.push((index, failure)),
                Err(error) => diagnoses[index].push(Diagnosis::Unchecked(error.0)),
            }
        }
        let found = self.each(&failed, |runner, (index, failure)| {
            let (case, question) = calls[*index];
            RemedySearch::new(runner, question.caller).causes(case, failure)
        });
        for ((index, _), causes) in failed.iter().zip(found) {
            diagnoses[*index] = causes.unwrap_or_else(|error| vec![Diagnosis::Unchecked(error.0)]);
        }
        self.try_in_debug(calls, &mut diagnoses);
        diagnoses
    }

    /// Gives the calls that have passed to the code generator of a debug build, which selects
    /// instructions in another way. A profile may optimise even there, so a failure leaves a call unchecked.
    fn try_in_debug(
        &self,
        calls: &[(&FirstTrial, &Question<'_>)],
        diagnoses: &mut [Vec<Diagnosis>],
    ) {
        let (mut passed, mut trials) = (Vec::new(), Vec::new());
        for ((case, question), own) in calls.iter().zip(diagnoses) {
            if own.is_empty() && question.is_in_debug {
                passed.push(own);
                trials.push(Trial { setting: Surroundings::Debug, ..case.trial.clone() });
            }
        }
        for (own, outcome) in passed.into_iter().zip(self.outcomes(&Vec::from_iter(&trials))) {
            own.extend(match outcome {
                Ok(Ok(())) => None,
                Ok(Err(Failure { message, .. })) => Some(Diagnosis::Unchecked(format!(
                    "it compiles only in an optimised build; otherwise: {message}"
                ))),
                Err(error) => Some(Diagnosis::Unchecked(error.0)),
            });
        }
    }

    /// Whether a whole module compiles, or else LLVM's reason. `defaults` are for its functions
    /// that name no processor or features.
    pub(crate) fn try_modules(
        &self,
        modules: &[String],
        defaults: &EnabledFeatures,
        llvm: u32,
    ) -> Vec<Answer<Result<(), LlvmMessage>>> {
        let subtarget = Subtarget::of(defaults, llvm);
        self.each(modules, |runner, ir| {
            Ok(runner.module(ir, &subtarget, Pipeline::Verified)?.map_err(|it| it.message))
        })
    }

    /// The text of a module after some passes, which are named as for `opt -passes`.
    pub(crate) fn run_passes(
        &self,
        ir: &str,
        defaults: &EnabledFeatures,
        llvm: u32,
        passes: &str,
    ) -> Answer<String> {
        self.with_one_runner(|runner| runner.run_passes(ir, &Subtarget::of(defaults, llvm), passes))
    }
}

/// The first trial of each call. Calls from one caller that lack the same features share a subtarget.
fn first_trials(questions: &[Question<'_>]) -> Vec<FirstTrial> {
    let (mut subtargets, mut trials) = (HashMap::new(), Vec::new());
    for question @ Question { report, caller, lacking, .. } in questions {
        let subtarget =
            subtargets.entry((std::ptr::from_ref(*caller), lacking)).or_insert_with(|| {
                Arc::new(Subtarget::of(caller, report.llvm).with(&caller.settings_for(lacking)))
            });
        trials.push(FirstTrial::of(question, Arc::clone(subtarget)));
    }
    trials
}

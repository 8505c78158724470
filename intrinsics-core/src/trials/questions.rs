//! Answering a checker's questions, each distinct one once.

use std::collections::HashMap;
use std::sync::Arc;

use intrinsics_ir::LlvmMessage;

use super::case::Case;
use super::runner::Trials;
use super::search::Search;
use super::subtarget::Subtarget;
use crate::EnabledFeatures;
use crate::diagnosis::{Diagnosis, Question};
use crate::oracle::Answer;
use intrinsics_llvm::Pipeline;

impl Trials {
    /// What stands in the way of each call, which is nothing if it compiles.
    pub(crate) fn diagnose(&self, questions: &[Question<'_>]) -> Vec<Vec<Diagnosis>> {
        let (mut distinct, mut positions, mut subtargets) =
            (Vec::new(), HashMap::new(), HashMap::new());
        let case = |question @ Question { report, caller, lacking, .. }: &Question<'_>| {
            let subtarget = subtargets.entry((std::ptr::from_ref(*caller), lacking.clone()));
            let subtarget = subtarget.or_insert_with(|| {
                Arc::new(Subtarget::of(caller, report.llvm).with(&caller.settings_for(lacking)))
            });
            Case::of(question, Arc::clone(subtarget))
        };
        let cases = Vec::from_iter(questions.iter().map(case));
        let mut indices = Vec::new();
        for (case, question) in cases.iter().zip(questions) {
            indices.push(*positions.entry((&case.trial, &case.unknown)).or_insert_with(|| {
                distinct.push((case, question));
                distinct.len() - 1
            }));
        }
        let outcomes = self.outcomes(&Vec::from_iter(distinct.iter().map(|it| &it.0.trial)));
        let (mut diagnoses, mut failed) = (Vec::new(), Vec::new());
        for (index, ((case, _), outcome)) in distinct.iter().zip(outcomes).enumerate() {
            diagnoses.push(match outcome {
                Ok(Ok(())) => Vec::from_iter(case.doubt()),
                Ok(Err(failure)) => {
                    failed.push((index, failure));
                    Vec::new()
                }
                Err(error) => vec![Diagnosis::Unchecked(error.0)],
            });
        }
        let found = self.each(&failed, |runner, (index, failure)| {
            let (case, question) = distinct[*index];
            let causes = Search::new(runner, question.caller).causes(case, failure);
            causes.unwrap_or_else(|error| vec![Diagnosis::Unchecked(error.0)])
        });
        for ((index, _), causes) in failed.iter().zip(found) {
            diagnoses[*index] = causes;
        }
        indices.into_iter().map(|index| diagnoses[index].clone()).collect()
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
}

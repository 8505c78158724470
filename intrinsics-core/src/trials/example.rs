//! Finding an instance of an overloaded intrinsic that compiles.

use std::sync::Arc;

use intrinsics_db::{Signature, Table};

use super::case::FirstTrial;
use super::runner::Trials;
use super::search::RemedySearch;
use super::subtarget::Subtarget;
use super::trial::Trial;
use crate::diagnosis::Alternative;
use crate::needs::MissingFeatures;
use crate::oracle::Answer;
use crate::{Argument, EnabledFeatures, instances};

/// How many quick trials come before any instance is searched in full.
const QUICK_TRIALS: usize = 24;

/// How many instances get every guess at their constants.
const SEARCHED_IN_FULL: usize = 2;

/// How many instances are tried at all.
const MOST_INSTANCES: usize = 150;

impl Trials {
    /// The index of the first of these instances that compiles, and what `caller` lacks for it.
    pub fn first_that_compiles(
        &self,
        instances: &[(String, Signature)],
        caller: &EnabledFeatures,
        llvm: u32,
    ) -> Option<(usize, MissingFeatures)> {
        let own = Arc::new(Subtarget::of(caller, llvm));
        self.with_one_runner(|runner| {
            let mut search = RemedySearch::new(runner, caller);
            let trial = search.working_instance(instances, &own).ok()??;
            let index =
                instances.iter().position(|(link_name, _)| *link_name == trial.link_name)?;
            if search.compiles(&trial.on((*own).clone())).ok()? {
                return Some((index, MissingFeatures::default()));
            }
            Some((index, search.least_features(&trial, &own).ok()?))
        })
    }
}

impl RemedySearch<'_, '_> {
    /// What compiles in place of a call that nothing mends.
    pub(super) fn alternative(&mut self, trial: &Trial) -> Answer<Option<Alternative>> {
        // A kernel can't move to another target, so what works on its own GPU comes first.
        let Subtarget { target, llvm, .. } = &*trial.subtarget;
        for name in instances::gpu_counterparts(&trial.link_name, &trial.signature, target, *llvm) {
            if self.compiles(&Trial { link_name: name.clone(), ..trial.clone() })? {
                return Ok(Some(Alternative::Intrinsic(name)));
            }
        }
        if let Some(triple) = self.other_target(trial)? {
            return Ok(Some(Alternative::Target(triple)));
        }
        Ok(self.other_instance(trial)?.map(Alternative::Instance))
    }

    /// The link name of another instance of the same intrinsic that compiles.
    fn other_instance(&mut self, trial: &Trial) -> Answer<Option<String>> {
        let Subtarget { target, llvm, .. } = &*trial.subtarget;
        let definition =
            Table::nearest(*llvm).lookup(&trial.link_name).filter(|it| it.is_overloaded());
        let mut others = definition.map(|it| instances::likely(it, target)).unwrap_or_default();
        others.retain(|(_, signature)| *signature != trial.signature);
        Ok(self.working_instance(&others, &trial.subtarget)?.map(|it| it.link_name))
    }

    /// A call of one of `instances` that compiles, with whatever features and constants that takes.
    fn working_instance(
        &mut self,
        instances: &[(String, Signature)],
        own: &Arc<Subtarget>,
    ) -> Answer<Option<Trial>> {
        let Some((first_name, _)) = instances.first() else { return Ok(None) };
        let table = Table::nearest(own.llvm);
        let properties = table.lookup(first_name).and_then(|it| table.properties(it.name()));
        let immediates = properties.unwrap_or_default().immediates;
        let case = |(link_name, signature): &(String, Signature)| {
            let arguments = vec![Argument::Unknown; signature.params.len()];
            FirstTrial::new(
                link_name.clone(),
                signature.clone(),
                immediates.clone(),
                &arguments,
                Arc::clone(own),
            )
        };
        let cases = Vec::from_iter(instances.iter().take(MOST_INSTANCES).map(case));

        let richer = self.richer(own)?;
        let richest = richer.first().unwrap_or(own);
        // Most instances that fail have the wrong types, so each first gets few tries.
        let quick = cases.iter().flat_map(|case| {
            let guesses =
                [case.trial.clone()].into_iter().chain(case.guesses().into_iter().take(2));
            guesses.map(|it| it.on(richest.clone()))
        });
        let mut quick = [cases[0].trial.clone()].into_iter().chain(quick);
        if let Some(trial) = self.first(quick.by_ref().take(QUICK_TRIALS))? {
            return Ok(Some(trial));
        }
        for case in cases.iter().take(SEARCHED_IN_FULL) {
            if let Some(trial) = self.mend(case, true)? {
                return Ok(Some(trial));
            }
        }
        self.first(quick)
    }
}

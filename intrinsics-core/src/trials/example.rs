//! Finding an instance of an overloaded intrinsic that compiles.

use std::sync::Arc;

use intrinsics_db::{Signature, Table};

use super::case::Case;
use super::runner::Trials;
use super::search::Search;
use super::subtarget::Subtarget;
use super::trial::Trial;
use crate::needs::MissingFeatures;
use crate::oracle::Answer;
use crate::{Argument, EnabledFeatures, instances};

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
        let mut found = self.each(&[()], |runner, ()| {
            let mut search = Search::new(runner, caller);
            let trial = search.working_instance(instances, &own).ok()??;
            let index = instances.iter().position(|it| it.0 == trial.link_name)?;
            let is_enough = search.compiles(&trial.on((*own).clone())).ok()?;
            let missing = if is_enough {
                Ok(Default::default())
            } else {
                search.least_features(&trial, &own)
            };
            Some((index, missing.ok()?))
        });
        found.pop()?
    }
}

impl Search<'_, '_> {
    /// The link name of another instance of the same intrinsic that compiles.
    pub(super) fn other_instance(&mut self, trial: &Trial) -> Answer<Option<String>> {
        let Subtarget { target, llvm, .. } = &*trial.subtarget;
        let definition =
            Table::nearest(*llvm).lookup(&trial.link_name).filter(|it| it.is_overloaded());
        let mut others = definition.map(|it| instances::likely(it, target)).unwrap_or_default();
        others.retain(|(_, signature)| *signature != trial.signature);
        Ok(self.working_instance(&others, &trial.subtarget)?.map(|it| it.link_name))
    }

    fn working_instance(
        &mut self,
        instances: &[(String, Signature)],
        own: &Arc<Subtarget>,
    ) -> Answer<Option<Trial>> {
        let table = Table::nearest(own.llvm);
        let properties =
            instances.first().and_then(|it| table.properties(table.lookup(&it.0)?.name()));
        let immediates = properties.unwrap_or_default().immediates;
        let case = |(link_name, signature): &(String, Signature)| {
            let arguments = vec![Argument::Unknown; signature.params.len()];
            Case::new(
                link_name.clone(),
                signature.clone(),
                immediates.clone(),
                &arguments,
                Arc::clone(own),
            )
        };
        let cases = Vec::from_iter(instances.iter().take(MOST_INSTANCES).map(case));
        if cases.is_empty() {
            return Ok(None);
        }
        let richer = self.richer(own)?;
        let richest = richer.first().unwrap_or(own);
        // Most instances that fail have the wrong types, so each first gets few tries.
        let quick = cases.iter().flat_map(|case| {
            let guesses =
                [case.trial.clone()].into_iter().chain(case.guesses().into_iter().take(2));
            guesses.map(|it| it.on(richest.clone()))
        });
        let mut quick = [cases[0].trial.clone()].into_iter().chain(quick);
        if let Some(trial) = self.first(quick.by_ref().take(24))? {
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

//! Finding the features or the processor that a call lacks.

use std::collections::HashSet;

use super::search::RemedySearch;
use super::subtarget::Subtarget;
use super::trial::Trial;
use crate::arch::{amd_generation, is_gpu};
use crate::needs::MissingFeatures;
use crate::oracle::Answer;

impl RemedySearch<'_, '_> {
    /// Subtargets that between them have all that could be added to `own`.
    pub(super) fn richer(&mut self, own: &Subtarget) -> Answer<Vec<Subtarget>> {
        let mut richer = Vec::new();
        if is_gpu(own.target.arch()) {
            let newest_ptx = ptx_setting(self.caller.later_ptx().pop());
            richer.extend((!newest_ptx.is_empty()).then(|| own.with(&newest_ptx)));
            let gpus = self.caller.gpus();
            let families = gpus.chunk_by(|a, b| family(a) == family(b)).rev();
            let richest = families.filter_map(|it| it.iter().rfind(|it| !it.ends_with('f')));
            richer.extend(richest.map(|cpu| own.on(cpu).with(&newest_ptx)));
        } else {
            let sets = self.feature_sets(own)?;
            richer.extend(sets.iter().map(|set| own.with(&self.caller.settings_for(set))));
        }
        Ok(richer)
    }

    /// The least that makes `mended` compile on `own`. It compiles on one of [`Self::richer`].
    pub(super) fn least_features(
        &mut self,
        mended: &Trial,
        own: &Subtarget,
    ) -> Answer<MissingFeatures> {
        if is_gpu(own.target.arch()) {
            return self.least_on_gpu(mended, own);
        }
        let mut sets = self.feature_sets(own)?;
        sets.retain(|set| own.with(&self.caller.settings_for(set)) == *mended.subtarget);
        let mut candidates = sets.pop().unwrap_or_default();
        // Each round finds the shortest start of the list that suffices. Its last feature is needed.
        let mut needed = Vec::new();
        while !candidates.is_empty()
            && !self.compiles(&mended.on(own.with(&self.caller.settings_for(&needed))))?
        {
            let length = partition_point(1, candidates.len(), |length| {
                let settings = self.caller.settings_for(&[&candidates[..length], &needed].concat());
                self.compiles(&mended.on(own.with(&settings)))
            })?;
            candidates.truncate(length);
            needed.extend(candidates.pop());
        }
        Ok(self.caller.lacking(&needed))
    }

    /// The GPUs on which `mended` compiles if the chosen one is not among them, and the least version of PTX.
    fn least_on_gpu(&mut self, mended: &Trial, own: &Subtarget) -> Answer<MissingFeatures> {
        let versions = self.caller.later_ptx();
        let newest_ptx = ptx_setting(versions.last().copied());
        let mut cpus = Vec::new();
        if !self.compiles(&mended.on(own.with(&newest_ptx)))? {
            for cpu in self.caller.gpus() {
                let trial = mended.on(own.on(cpu).with(&newest_ptx));
                if cpu == mended.subtarget.cpu || self.first([trial])?.is_some() {
                    cpus.push(cpu.to_owned());
                }
            }
        }
        let (chosen, mut ptx) = (cpus.first().map_or(own.clone(), |cpu| own.on(cpu)), None);
        if !versions.is_empty() && !self.compiles(&mended.on(chosen.clone()))? {
            let least = partition_point(0, versions.len() - 1, |index| {
                self.compiles(&mended.on(chosen.with(&ptx_setting(Some(versions[index])))))
            })?;
            ptx = Some(versions[least]);
        }
        Ok(MissingFeatures { features: Vec::new(), cpus, ptx })
    }

    /// Sets of features that LLVM takes together. rustc's own come first, as users can name those.
    fn feature_sets(&mut self, own: &Subtarget) -> Answer<Vec<Vec<&'static str>>> {
        let additions = self.caller.additions();
        let of_rustc = self.grow(own, Vec::new(), additions.of_rustc)?;
        let mut sets = vec![of_rustc.clone(), self.grow(own, of_rustc.clone(), additions.others)?];
        for mode in additions.modes {
            sets.push(self.grow(own, of_rustc.clone(), vec![mode])?);
        }
        let mut seen = HashSet::new();
        sets.retain(|it| !it.is_empty() && seen.insert(it.clone()));
        Ok(sets)
    }

    /// Adds to `set` as many of `candidates` as go with it. LLVM refuses some pairs whatever the code.
    fn grow(
        &mut self,
        own: &Subtarget,
        set: Vec<&'static str>,
        mut candidates: Vec<&'static str>,
    ) -> Answer<Vec<&'static str>> {
        while !candidates.is_empty() {
            let larger = [&set[..], &candidates].concat();
            let Some(reason) = self.refusal(own.with(&self.caller.settings_for(&larger)))? else {
                return Ok(larger);
            };
            // RISC-V refuses dozens, and quotes their names.
            if let Some(culprit) = reason.quoted_names().find(|name| candidates.contains(name)) {
                candidates.retain(|it| !self.caller.implies(it, culprit));
            } else if candidates.len() > 1 {
                let second = candidates.split_off(candidates.len() / 2);
                let set = self.grow(own, set, candidates)?;
                return self.grow(own, set, second);
            } else {
                break;
            }
        }
        Ok(set)
    }
}

fn ptx_setting(version: Option<u32>) -> String {
    version.map(|it| format!("+ptx{it},")).unwrap_or_default()
}

/// A number for the family of a GPU. The newest of a family has nearly all that the others have.
fn family(cpu: &str) -> Option<u32> {
    match amd_generation(cpu) {
        Some(generation) => Some(generation >> 4),
        None => cpu
            .trim_matches(|it: char| !it.is_ascii_digit())
            .parse::<u32>()
            .ok()
            .map(|it| it.max(80) / 10),
    }
}

/// The least of `low..=high` that `holds` for, given that it does for `high`.
fn partition_point(
    mut low: usize,
    mut high: usize,
    mut holds: impl FnMut(usize) -> Answer<bool>,
) -> Answer<usize> {
    while low < high {
        let middle = low.midpoint(high);
        if holds(middle)? { high = middle } else { low = middle + 1 }
    }
    Ok(high)
}

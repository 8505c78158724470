//! What a function lacks for a call.

use std::collections::BTreeSet;

use intrinsics_db::Needs;

use super::Capabilities;
use crate::arch::is_available;

/// What a call lacks.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Shortfall {
    /// The fewest features to add, in rustc's spelling where it has one. Empty on a GPU.
    pub features: Vec<String>,
    /// The GPUs that have the intrinsic, oldest first, if the chosen one doesn't.
    pub cpus: Vec<String>,
    /// The least PTX version, such as 80, if the one in force is too low.
    pub ptx: Option<u32>,
}

impl Capabilities {
    /// What a call lacks. It is `None` if that is nothing or is unknown, if the processor or an
    /// enabled feature is unknown, and for a GPU if no processor was chosen.
    pub fn shortfall(&self, link_name: &str) -> Option<Shortfall> {
        let needs = self.needs(link_name)?;
        let shortfall = match (self.vocabulary.is_gpu(), self.has_chosen_cpu) {
            (false, _) => Shortfall { features: self.features_for(needs), ..Shortfall::default() },
            (true, true) => self.gpu_shortfall(needs)?,
            (true, false) => return None,
        };
        (shortfall != Shortfall::default()).then_some(shortfall)
    }

    pub(super) fn needs(&self, link_name: &str) -> Option<Needs> {
        let applies = self.is_complete && is_available(link_name, &self.vocabulary.arch);
        self.table.needs(link_name).filter(|_| applies)
    }

    pub(super) fn features_for(&self, needs: Needs) -> Vec<String> {
        let (mut enabled, mut added) = (self.enabled.clone(), Vec::new());
        for mut clause in needs.clauses() {
            if !meets(&enabled, clause.clone())
                && let Some(best) = clause.next()
            {
                enabled.extend(self.vocabulary.closure(best));
                added.push(self.vocabulary.in_rustc(best).unwrap_or(best));
            }
        }
        self.vocabulary.fewest(added)
    }

    fn gpu_shortfall(&self, needs: Needs) -> Option<Shortfall> {
        let back_end = self.vocabulary.back_end?;
        let (mut ptx, mut of_cpu) = (None, Vec::new());
        for clause in needs.clauses() {
            match clause.clone().next().and_then(numbered) {
                Some(("ptx", least)) => ptx = (!meets(&self.enabled, clause)).then_some(least),
                _ => of_cpu.push(clause),
            }
        }
        let suffices = |enabled: &_| of_cpu.iter().all(|clause| meets(enabled, clause.clone()));
        let mut cpus = Vec::new();
        if !suffices(&self.enabled) {
            let features = |cpu| back_end.cpu(cpu).into_iter().flatten().collect();
            cpus.extend(back_end.cpus().filter(|cpu| suffices(&features(cpu))));
            // AMD's processors also go by code names, and by names for whole generations.
            cpus.retain(|cpu| numbered(cpu).is_some() && !cpu.contains('-'));
            cpus.retain(|cpu| cpu.starts_with("gfx") || self.vocabulary.is_nvptx());
            cpus.sort_by_key(|cpu| age(cpu));
        }
        let cpus = cpus.into_iter().map(str::to_owned).collect();
        Some(Shortfall { features: Vec::new(), cpus, ptx })
    }
}

fn age(cpu: &str) -> Option<u32> {
    crate::arch::amd_generation(cpu).or_else(|| numbered(cpu).map(|(_, level)| level))
}

fn meets<'a>(enabled: &BTreeSet<&str>, mut clause: impl Iterator<Item = &'a str>) -> bool {
    clause.any(|name| match name.strip_suffix('+').and_then(numbered) {
        Some((stem, least)) => {
            enabled.iter().filter_map(|it| numbered(it)).any(|it| it.0 == stem && it.1 >= least)
        }
        None => enabled.contains(name),
    })
}

/// The stem and the number of a name such as `sm_90a`.
fn numbered(name: &str) -> Option<(&str, u32)> {
    let (stem, rest) = name.split_at(name.find(|it: char| it.is_ascii_digit())?);
    Some((stem, rest.trim_end_matches(|it: char| !it.is_ascii_digit()).parse().ok()?))
}

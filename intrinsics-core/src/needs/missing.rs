//! What a function lacks for a call.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::fmt;

use intrinsics_db::RequiredFeatures;

use super::EnabledFeatures;
use super::names::numbered;
use crate::arch::{amd_generation, is_available};
use crate::prose::listed;

/// What a call lacks.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct MissingFeatures {
    /// The fewest features to add, in rustc's spelling where it has one. Empty on a GPU.
    pub features: Vec<String>,
    /// The GPUs that have the intrinsic, oldest first, if the chosen one doesn't.
    pub cpus: Vec<String>,
    /// The least PTX version, such as 80, if the one in force is too low.
    pub ptx: Option<u32>,
}

impl EnabledFeatures {
    /// What a call lacks. It is `None` if that is nothing or is unknown, if the processor or an
    /// enabled feature is unknown, and for a GPU if no processor was chosen.
    pub fn missing_for(&self, link_name: &str) -> Option<MissingFeatures> {
        let needs = self.needs(link_name)?;
        let missing = match (self.names.is_gpu(), self.has_chosen_cpu) {
            (false, _) => {
                MissingFeatures { features: self.features_for(needs), ..MissingFeatures::default() }
            }
            (true, true) => self.missing_on_gpu(needs)?,
            (true, false) => return None,
        };
        (missing != MissingFeatures::default()).then_some(missing)
    }

    /// These features, of either spelling, as they are named to the user.
    pub(crate) fn lacking(&self, features: &[impl AsRef<str>]) -> MissingFeatures {
        let spelled = features.iter().map(|it| self.names.spelled(it.as_ref()));
        MissingFeatures { features: self.names.fewest(spelled.collect()), ..Default::default() }
    }

    /// What the tables ask of a call, if they know the intrinsic and all of this caller's features are known.
    pub(super) fn needs(&self, link_name: &str) -> Option<RequiredFeatures> {
        let applies = self.is_complete && is_available(link_name, &self.names.arch);
        intrinsics_db::required_features(self.table, link_name).filter(|_| applies)
    }

    /// The fewest features that meet each clause which is not met yet.
    pub(super) fn features_for(&self, needs: RequiredFeatures) -> Vec<String> {
        let (mut enabled, mut added) = (Cow::Borrowed(&self.enabled), Vec::new());
        for mut clause in needs.clauses() {
            if !meets(&enabled, clause.clone())
                && let Some(best) = clause.next()
            {
                enabled.to_mut().extend(self.names.closure(best));
                added.push(self.names.spelled(best));
            }
        }
        self.names.fewest(added)
    }

    fn missing_on_gpu(&self, needs: RequiredFeatures) -> Option<MissingFeatures> {
        let back_end = self.names.back_end?;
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
            let fitting = back_end.cpus().filter(|cpu| suffices(&features(cpu)));
            cpus = gpus_by_age(fitting.filter(|cpu| self.takes_gpu(cpu)));
            // No GPU that rustc takes has it, which the trial will say.
            if cpus.is_empty() {
                return None;
            }
        }
        let cpus = cpus.into_iter().map(str::to_owned).collect();
        Some(MissingFeatures { features: Vec::new(), cpus, ptx })
    }
}

pub(super) fn gpus_by_age(cpus: impl Iterator<Item = &'static str>) -> Vec<&'static str> {
    // AMD's processors also go by code names, and by names for whole generations.
    let is_plain =
        |cpu: &&str| (cpu.starts_with("gfx") || cpu.starts_with("sm_")) && !cpu.contains('-');
    let mut cpus = Vec::from_iter(cpus.filter(is_plain));
    cpus.sort_by_key(|cpu| amd_generation(cpu).or_else(|| numbered(cpu).map(|(_, level)| level)));
    cpus
}

/// Whether any feature of a clause is enabled. `sm_80+` stands for `sm_80` and every later one.
fn meets<'a>(enabled: &BTreeSet<&str>, mut clause: impl Iterator<Item = &'a str>) -> bool {
    clause.any(|name| match name.strip_suffix('+').and_then(numbered) {
        Some((stem, least)) => {
            enabled.iter().filter_map(|it| numbered(it)).any(|it| it.0 == stem && it.1 >= least)
        }
        None => enabled.contains(name),
    })
}

/// It prints as words that follow "needs".
impl fmt::Display for MissingFeatures {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const CPUS_NAMED: usize = 4;
        let Self { features, cpus, ptx } = self;
        let quoted =
            |names: &[String]| names.iter().map(|name| format!("`{name}`")).collect::<Vec<_>>();
        let noun = if features.len() == 1 { "feature" } else { "features" };
        let features = (!features.is_empty())
            .then(|| format!("the target {noun} {}", listed(quoted(features), "and")));
        let others =
            (cpus.len() > CPUS_NAMED).then(|| format!("{} others", cpus.len() - CPUS_NAMED));
        let named = quoted(cpus).into_iter().take(CPUS_NAMED).chain(others);
        let cpus = (!cpus.is_empty()).then(|| format!("the processor {}", listed(named, "or")));
        let ptx = ptx.map(|version| format!("PTX {}.{}", version / 10, version % 10));
        f.write_str(&listed([features, cpus, ptx].into_iter().flatten(), "and"))
    }
}

//! The targets that a declaration is checked for, and what is known of `cfg` on each.

use std::sync::OnceLock;

use intrinsics_core::Target;
use intrinsics_core::arch::is_available;

use intrinsics_core::toolchain::Flags;
use intrinsics_source::{Cfg, CfgCondition};

use crate::crate_source::target_cfg;
use crate::project::{Configuration, Crate};
use crate::session::Session;

/// The targets that a crate is checked for.
pub(super) struct TargetGroups {
    are_explicit: bool,
    /// At most one target is taken from each group: the first that compiles the declaration.
    groups: Vec<Vec<Target>>,
}

impl TargetGroups {
    /// Gives each of the `named` targets a group of its own. If none is named, each architecture
    /// has a group, in which the targets of cargo's configuration come first.
    pub(super) fn new(named: &[Target], configuration: &Configuration, session: &Session) -> Self {
        let mut groups: Vec<Vec<Target>> = Vec::new();
        if named.is_empty() {
            let all: Vec<_> = Target::all().collect();
            groups.extend(all.chunk_by(|a, b| a.arch() == b.arch()).map(<[_]>::to_vec));
            for target in configuration.build_targets(session).into_iter().rev() {
                if let Some(group) = groups.iter_mut().find(|it| it[0].arch() == target.arch()) {
                    group.insert(0, target);
                }
            }
        }
        for target in named {
            if !groups.iter().any(|group| group[0] == *target) {
                groups.push(vec![target.clone()]);
            }
        }
        Self { are_explicit: !named.is_empty(), groups }
    }
}

/// A target with one crate's configuration on it.
#[derive(Clone, Copy)]
pub(super) struct Platform<'a> {
    pub(super) target: &'a Target,
    pub(super) cfg: &'a Cfg,
    pub(super) flags: &'a Flags,
}

/// The targets of a crate, each with the crate's configuration on it.
pub(super) struct Platforms<'a> {
    pub(super) session: &'a Session,
    /// The flags of the run, which win over cargo's.
    flags: &'a Flags,
    are_explicit: bool,
    /// `None` if cargo passes no flags to the crate.
    configuration: Option<&'a Configuration>,
    /// The flags that a build has given rustc for each target. They take the place of all others.
    built: &'a [(Target, Flags)],
    groups: Vec<PlatformGroup<'a>>,
}

struct PlatformGroup<'a> {
    arch: &'a str,
    /// What holds on all its targets, which rules most of them out at once.
    shared: Cfg,
    targets: Vec<PlatformSlot<'a>>,
}

/// A target, whose other facts are worked out when they are first needed.
struct PlatformSlot<'a> {
    listed: &'a Target,
    /// Its `cfg` and flags by the table, which are enough to choose among a group's targets.
    by_table: OnceLock<(Cfg, Flags)>,
    /// The target and its `cfg` in the release that is checked for.
    current: OnceLock<(Target, Cfg)>,
}

impl<'a> Platforms<'a> {
    pub(super) fn new(
        targets: &'a TargetGroups,
        krate: &Crate,
        flags: &'a Flags,
        configuration: Option<&'a Configuration>,
        built: &'a [(Target, Flags)],
        session: &'a Session,
    ) -> Self {
        let mut base = krate.features.cfg(krate.package.as_deref());
        if !krate.may_be_test {
            base.close("test");
        }
        let slot =
            |listed| PlatformSlot { listed, by_table: OnceLock::new(), current: OnceLock::new() };
        let group = |targets: &'a Vec<Target>| {
            let (arch, mut shared) = (targets[0].arch(), base.clone());
            shared.set("target_arch", Some(arch)).close("target_arch");
            PlatformGroup { arch, shared, targets: targets.iter().map(slot).collect() }
        };
        Self {
            session,
            flags,
            are_explicit: targets.are_explicit,
            configuration,
            built,
            groups: targets.groups.iter().map(group).collect(),
        }
    }

    /// Whether the user named the targets.
    pub(super) fn are_explicit(&self) -> bool {
        self.are_explicit
    }

    /// Whether any of the targets may compile code under this condition.
    pub(super) fn may_hold(&self, condition: &CfgCondition) -> bool {
        self.groups.iter().any(|group| self.first_compiling(group, &[condition]).is_some())
    }

    /// Where to check code that is compiled under any of `conditions`. Unless the user named the
    /// targets, only architectures that have its intrinsic count, if one of them compiles it.
    pub(super) fn of(
        &self,
        link_name: Option<&str>,
        conditions: &[&CfgCondition],
    ) -> Vec<Platform<'_>> {
        let compiling =
            |group| Some(self.platform(group, self.first_compiling(group, conditions)?));
        if !self.are_explicit
            && let Some(link_name) = link_name
        {
            let having = self.groups.iter().filter(|group| is_available(link_name, group.arch));
            let platforms = Vec::from_iter(having.filter_map(compiling));
            if !platforms.is_empty() {
                return platforms;
            }
        }
        self.groups.iter().filter_map(compiling).collect()
    }

    /// The platform of a target, if that is one of the crate's.
    pub(super) fn get(&self, target: &Target) -> Option<Platform<'_>> {
        for group in self.groups.iter().filter(|group| group.arch == target.arch()) {
            if let Some(slot) =
                group.targets.iter().find(|it| it.listed.triple() == target.triple())
            {
                return Some(self.platform(group, slot));
            }
        }
        None
    }

    /// The first target that passes `test` in each group that `is_wanted` by its architecture.
    pub(super) fn first_of_each(
        &self,
        is_wanted: impl Fn(&str) -> bool,
        test: impl Fn(&Target, &Cfg) -> bool,
    ) -> Vec<&Target> {
        let first = |group: &PlatformGroup<'a>| {
            let mut slots = group.targets.iter();
            Some(slots.find(|slot| test(slot.listed, &self.by_table(group, slot).0))?.listed)
        };
        self.groups.iter().filter(|group| is_wanted(group.arch)).filter_map(first).collect()
    }

    /// The group's first target on which one of the conditions may hold.
    fn first_compiling<'g>(
        &self,
        group: &'g PlatformGroup<'a>,
        conditions: &[&CfgCondition],
    ) -> Option<&'g PlatformSlot<'a>> {
        let allows = |cfg: &Cfg| conditions.iter().any(|condition| condition.may_hold(cfg));
        if !allows(&group.shared) {
            return None;
        }
        group.targets.iter().find(|slot| allows(&self.by_table(group, slot).0))
    }

    fn by_table<'g>(
        &self,
        group: &PlatformGroup<'_>,
        slot: &'g PlatformSlot<'_>,
    ) -> &'g (Cfg, Flags) {
        slot.by_table.get_or_init(|| {
            let flags = self.flags_for(slot.listed);
            (target_cfg(group.shared.clone(), slot.listed, &flags), flags)
        })
    }

    fn platform<'g>(&self, group: &PlatformGroup<'_>, slot: &'g PlatformSlot<'_>) -> Platform<'g> {
        let (_, flags) = self.by_table(group, slot);
        let (target, cfg) = slot.current.get_or_init(|| {
            // A build shows the features of every function by itself.
            let is_built = !self.built.is_empty();
            let target =
                if is_built { slot.listed.clone() } else { self.session.up_to_date(slot.listed) };
            let cfg = target_cfg(group.shared.clone(), &target, flags);
            (target, cfg)
        });
        Platform { target, cfg, flags }
    }

    /// Cargo's flags for a target, and then the run's.
    fn flags_for(&self, target: &Target) -> Flags {
        let mut flags = match self.configuration {
            Some(configuration) => configuration.flags(target, self.are_explicit, self.session),
            None => Flags::default(),
        };
        flags.extend(self.flags);
        if let Some((_, built)) = self.built.iter().find(|(other, _)| other == target) {
            flags.clone_from(built);
        }
        self.session.learn_features(target, flags.settings().into_iter().map(|(name, _)| name));
        flags
    }
}

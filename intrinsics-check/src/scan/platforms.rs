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
    /// Each target's `cfg` and flags are worked out when they are first needed.
    targets: Vec<(&'a Target, OnceLock<(Cfg, Flags)>)>,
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
        let group = |targets: &'a Vec<Target>| {
            let (arch, mut shared) = (targets[0].arch(), base.clone());
            shared.set("target_arch", Some(arch)).close("target_arch");
            PlatformGroup {
                arch,
                shared,
                targets: targets.iter().map(|it| (it, OnceLock::new())).collect(),
            }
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
        let compiling = |group| self.first_compiling(group, conditions);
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
            if let Some(index) = group.targets.iter().position(|(member, _)| *member == target) {
                return Some(self.platform(group, index));
            }
        }
        None
    }

    /// The group's first target on which one of the conditions may hold.
    fn first_compiling<'g>(
        &self,
        group: &'g PlatformGroup<'_>,
        conditions: &[&CfgCondition],
    ) -> Option<Platform<'g>> {
        let allows = |cfg| conditions.iter().any(|condition| condition.may_hold(cfg));
        if !allows(&group.shared) {
            return None;
        }
        let mut platforms = (0..group.targets.len()).map(|index| self.platform(group, index));
        platforms.find(|platform| allows(platform.cfg))
    }

    fn platform<'g>(&self, group: &'g PlatformGroup<'_>, index: usize) -> Platform<'g> {
        let (target, known) = &group.targets[index];
        let (cfg, flags) = known.get_or_init(|| {
            let flags = self.flags_for(target);
            (target_cfg(group.shared.clone(), target, &flags), flags)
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

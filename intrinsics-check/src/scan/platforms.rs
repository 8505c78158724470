//! The targets that a declaration is checked for, and what is known of `cfg` on each.

use std::sync::OnceLock;

use intrinsics_core::Target;
use intrinsics_core::arch::is_available;
use intrinsics_core::needs::Feature;
use intrinsics_core::toolchain::Flags;
use intrinsics_source::{Cfg, CfgCondition};

use crate::project::{Configuration, Crate};
use crate::session::Session;

/// The options that the target alone decides, so that one which it doesn't set is false.
const DECIDED_BY_TARGET: [&str; 13] = [
    "target_abi",
    "target_arch",
    "target_endian",
    "target_env",
    "target_family",
    "target_has_atomic",
    "target_has_atomic_equal_alignment",
    "target_has_atomic_load_store",
    "target_os",
    "target_pointer_width",
    "target_vendor",
    "unix",
    "windows",
];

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
        self.session.learn_features(target, flags.settings().into_iter().map(|(name, _)| name));
        flags
    }
}

/// Adds to `cfg` what a target and its flags decide.
fn target_cfg(mut cfg: Cfg, target: &Target, flags: &Flags) -> Cfg {
    for (key, value) in &flags.cfg {
        cfg.set(key, value.as_deref());
    }
    for (key, value) in target.cfg() {
        if DECIDED_BY_TARGET.contains(&key) || key == "target_feature" {
            cfg.set(key, value);
        }
    }
    for key in DECIDED_BY_TARGET {
        cfg.close(key);
    }
    for (name, is_on) in flags.settings() {
        if is_on {
            cfg.set("target_feature", Some(name));
            for implied in
                Feature::named(target.arch(), name).into_iter().flat_map(Feature::implied)
            {
                cfg.set("target_feature", Some(implied));
            }
        } else {
            cfg.unset("target_feature", Some(name));
        }
    }
    cfg
}

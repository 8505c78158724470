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
pub(super) struct Scope {
    are_explicit: bool,
    /// At most one target is taken from each group: the first that compiles the declaration.
    groups: Vec<Vec<Target>>,
}

impl Scope {
    /// Exactly these targets, or with none every architecture, for which cargo's own come first.
    pub(super) fn new(
        targets: &[Target],
        configuration: &Configuration,
        session: &Session,
    ) -> Self {
        let mut groups = Vec::new();
        for group in targets.chunks(1).map(<[_]>::to_vec) {
            if !groups.contains(&group) {
                groups.push(group);
            }
        }
        if targets.is_empty() {
            let all: Vec<_> = Target::all().collect();
            groups.extend(all.chunk_by(|a, b| a.arch() == b.arch()).map(<[_]>::to_vec));
            for target in configuration.build_targets(session).into_iter().rev() {
                if let Some(group) = groups.iter_mut().find(|it| it[0].arch() == target.arch()) {
                    group.insert(0, target);
                }
            }
        }
        Self { are_explicit: !targets.is_empty(), groups }
    }
}

/// A target with one crate's configuration on it.
#[derive(Clone, Copy)]
pub(super) struct Platform<'a> {
    pub(super) target: &'a Target,
    pub(super) cfg: &'a Cfg,
    pub(super) flags: &'a Flags,
}

/// A scope with one crate's configuration on it.
pub(super) struct Platforms<'a> {
    pub(super) session: &'a Session,
    /// Those of the run, which win over cargo's.
    flags: &'a Flags,
    are_explicit: bool,
    /// `None` if cargo passes no flags to the crate.
    configuration: Option<&'a Configuration>,
    groups: Vec<Group<'a>>,
}

struct Group<'a> {
    arch: &'a str,
    /// What holds on all its targets, which rules most of them out at once.
    shared: Cfg,
    targets: Vec<(&'a Target, OnceLock<(Cfg, Flags)>)>,
}

impl<'a> Platforms<'a> {
    pub(super) fn new(
        scope: &'a Scope,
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
            Group {
                arch,
                shared,
                targets: targets.iter().map(|it| (it, OnceLock::new())).collect(),
            }
        };
        Self {
            session,
            flags,
            are_explicit: scope.are_explicit,
            configuration,
            groups: scope.groups.iter().map(group).collect(),
        }
    }

    /// Whether the user named the targets.
    pub(super) fn are_explicit(&self) -> bool {
        self.are_explicit
    }

    pub(super) fn may_hold(&self, condition: &CfgCondition) -> bool {
        self.groups.iter().any(|group| self.first(group, &[condition]).is_some())
    }

    /// Where to check a link name that is compiled under any of `conditions`.
    pub(super) fn of(&self, link_name: &str, conditions: &[&CfgCondition]) -> Vec<Platform<'_>> {
        let among = |wanted: &dyn Fn(&str) -> bool| -> Vec<_> {
            let groups = self.groups.iter().filter(|group| wanted(group.arch));
            groups.filter_map(|group| self.first(group, conditions)).collect()
        };
        let own = among(&|arch| self.are_explicit() || is_available(link_name, arch));
        if own.is_empty() { among(&|_| true) } else { own }
    }

    /// One of the run's targets.
    pub(super) fn get(&self, target: &Target) -> Option<Platform<'_>> {
        let mut groups = self.groups.iter().filter(|group| group.arch == target.arch());
        groups.find_map(|group| {
            Some(self.platform(group, group.targets.iter().position(|it| it.0 == target)?))
        })
    }

    fn first<'g>(
        &self,
        group: &'g Group<'_>,
        conditions: &[&CfgCondition],
    ) -> Option<Platform<'g>> {
        let allows = |cfg| conditions.iter().any(|condition| condition.may_hold(cfg));
        let mut platforms = (0..group.targets.len()).map(|index| self.platform(group, index));
        allows(&group.shared).then(|| platforms.find(|platform| allows(platform.cfg)))?
    }

    fn platform<'g>(&self, group: &'g Group<'_>, index: usize) -> Platform<'g> {
        let (target, known) = &group.targets[index];
        let (cfg, flags) = known.get_or_init(|| {
            let of_cargo =
                self.configuration.map(|it| it.flags(target, self.are_explicit, self.session));
            let mut flags = of_cargo.unwrap_or_default();
            flags.extend(self.flags);
            self.session.learn_features(target, flags.settings().into_iter().map(|it| it.0));
            (Self::cfg(group, target, &flags), flags)
        });
        Platform { target, cfg, flags }
    }

    fn cfg(group: &Group<'_>, target: &Target, flags: &Flags) -> Cfg {
        let mut cfg = group.shared.clone();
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
            let implied = Feature::named(target.arch(), name)
                .filter(|_| is_on)
                .into_iter()
                .flat_map(Feature::implied);
            for name in [name].into_iter().chain(implied.map(|name| name as &str)) {
                let record = if is_on { Cfg::set } else { Cfg::unset };
                record(&mut cfg, "target_feature", Some(name));
            }
        }
        cfg
    }
}

//! Reading a crate's source, with its project answering for variables, dependencies and `cfg`.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Result;
use intrinsics_core::Target;
use intrinsics_core::attribute::LINK_PREFIX;
use intrinsics_core::needs::Feature;
use intrinsics_core::toolchain::Flags;
use intrinsics_source::{Cfg, CrateSource, Dependency, DependencyError, Environment, TypeMapping};

use crate::error::Error;
use crate::project::{Crate, Project};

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

struct CargoEnvironment {
    project: Arc<Project>,
    krate: Crate,
    /// The same crate as it is built if this feature of the checked crate is on too.
    alternatives: Vec<(String, Crate)>,
    type_mappings: Vec<TypeMapping>,
}

pub(crate) fn read(
    project: &Arc<Project>,
    krate: &Crate,
    type_mappings: Vec<TypeMapping>,
    linked: Vec<Arc<CrateSource>>,
) -> Result<CrateSource> {
    let (project, alternatives) = (Arc::clone(project), krate.with_each_open_feature());
    let environment =
        CargoEnvironment { project, krate: krate.clone(), alternatives, type_mappings };
    let environment = Arc::new(environment);
    Ok(CrateSource::read_linked(&krate.root, krate.edition, LINK_PREFIX, environment, linked)?)
}

impl Environment for CargoEnvironment {
    fn variable(&self, name: &str) -> Option<String> {
        self.project.env(&self.krate, name)
    }

    fn is_local(&self, name: &str) -> bool {
        self.project.local_libraries(&self.krate, true).iter().any(|(own, _)| own == name)
    }

    fn replaces_library(&self, name: &str) -> bool {
        self.krate.has_own_crate_named(name)
    }

    fn is_edition_known(&self) -> bool {
        self.krate.package.is_some()
    }

    fn type_mappings(&self) -> &[TypeMapping] {
        &self.type_mappings
    }

    fn dependency(&self, name: &str) -> Result<Dependency, DependencyError> {
        let krate = self.project.dependency(&self.krate, name).map_err(|it| Error::new(&it))?;
        let follow = |(cause, from): &(String, Crate)| {
            let found = self.project.dependency(from, name).ok();
            Some((cause.clone(), found.filter(|it| it.features != krate.features)?))
        };
        let alternatives = self.alternatives.iter().filter_map(follow).collect();
        let found = Arc::new(Self {
            project: Arc::clone(&self.project),
            krate,
            alternatives,
            type_mappings: Vec::new(),
        });
        let (krate, certain) = (&found.krate, &found.krate.features.enabled);
        let features = certain.iter().cloned().collect();
        let mut dependency =
            Dependency::new(krate.root.clone(), krate.edition, features, found.clone());
        for (cause, alternative) in &found.alternatives {
            for feature in alternative.features.enabled.difference(certain) {
                dependency.forward(cause, feature.clone());
            }
        }
        Ok(dependency)
    }
}

/// Adds to `cfg` what a target and its flags decide.
pub(crate) fn target_cfg(mut cfg: Cfg, target: &Target, flags: &Flags) -> Cfg {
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
    // The last flag that names or implies a feature decides.
    let mut features = BTreeMap::new();
    for (name, is_on) in flags.settings() {
        features.insert(name, is_on);
        if is_on && let Some(feature) = Feature::named(target.arch(), name) {
            features.extend(feature.implied().map(|implied| (implied, true)));
        }
    }
    for (name, is_on) in features {
        if is_on {
            cfg.set("target_feature", Some(name));
        } else {
            cfg.unset("target_feature", Some(name));
        }
    }
    cfg
}

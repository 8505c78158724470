//! What cargo's profiles do with a workspace's packages.

use std::fs;
use std::path::Path;

use anyhow::Result;
use cargo_config2::Walk;
use cargo_toml::Manifest;
use intrinsics_core::toolchain::output;
use serde::Deserialize;

use super::cargo::resolving;
use super::package::{CrateKind, MANIFEST, Package};
use crate::options::Selection;

/// What `--unit-graph` prints.
#[derive(Deserialize)]
struct UnitGraph {
    units: Vec<GraphUnit>,
}

#[derive(Debug, Deserialize)]
pub(super) struct GraphUnit {
    pkg_id: String,
    target: UnitTarget,
    mode: String,
    pub(super) profile: UnitProfile,
}

#[derive(Debug, Deserialize)]
struct UnitTarget {
    kind: CrateKind,
}

/// How one profile compiles a crate.
#[derive(Clone, Debug, Deserialize)]
pub(crate) struct UnitProfile {
    opt_level: String,
    pub(crate) debug_assertions: bool,
    pub(crate) overflow_checks: bool,
    #[serde(default)]
    pub(super) rustflags: Vec<String>,
}

impl GraphUnit {
    /// Whether it has the profile of a package's crates of this kind. A build script has its own.
    pub(super) fn stands_for(&self, package: &Package, kind: CrateKind) -> bool {
        self.pkg_id == package.id
            && self.mode != "run-custom-build"
            && (self.target.kind == CrateKind::BuildScript) == (kind == CrateKind::BuildScript)
    }
}

impl UnitProfile {
    /// Cargo's `dev` profile, if nothing changes it.
    pub(super) fn debug() -> Self {
        Self {
            opt_level: "0".to_owned(),
            debug_assertions: true,
            overflow_checks: true,
            rustflags: Vec::new(),
        }
    }

    pub(crate) fn is_optimised(&self) -> bool {
        self.opt_level != "0"
    }
}

/// The units of every profile. Cargo is asked, since profiles inherit, have overrides, and also come
/// from its configuration and its variables.
pub(super) fn units(root: &Path, selection: &Selection) -> Result<Vec<GraphUnit>> {
    let custom = Manifest::from_slice(&fs::read(root.join(MANIFEST))?)?.profile.custom;
    let mut units = Vec::new();
    for profile in ["dev", "test", "release"].into_iter().chain(custom.keys().map(String::as_str)) {
        let mut cargo = resolving(root, "check", selection);
        cargo.args(["--workspace", "--unit-graph", "-Zunstable-options", "--profile", profile]);
        let graph: UnitGraph = serde_json::from_str(&output(cargo.env("RUSTC_BOOTSTRAP", "1"))?)?;
        units.extend(graph.units);
    }
    Ok(units)
}

/// Whether the workspace or cargo's configuration turns on the `rustflags` of profiles.
pub(super) fn may_have_rustflags(root: &Path) -> bool {
    let mut files = Walk::new(root).chain([root.join(MANIFEST)]);
    files.any(|file| fs::read_to_string(file).is_ok_and(|it| it.contains("profile-rustflags")))
}

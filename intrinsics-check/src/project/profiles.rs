//! What cargo's profiles do with a workspace's packages.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use anyhow::Result;
use cargo_toml::Manifest;
use intrinsics_core::toolchain::output;
use serde::Deserialize;

use super::cargo::resolving;
use super::package::MANIFEST;
use crate::options::Selection;

/// What `--unit-graph` prints.
#[derive(Deserialize)]
struct UnitGraph {
    units: Vec<GraphUnit>,
}

#[derive(Deserialize)]
struct GraphUnit {
    pkg_id: String,
    profile: UnitProfile,
}

#[derive(Deserialize)]
struct UnitProfile {
    overflow_checks: bool,
}

/// The ids of the packages that some profile compiles with overflow checks. Cargo is asked, since
/// profiles inherit, have overrides, and also come from its configuration and its variables.
pub(super) fn overflow_checked(root: &Path, selection: &Selection) -> Result<BTreeSet<String>> {
    let custom = Manifest::from_slice(&fs::read(root.join(MANIFEST))?)?.profile.custom;
    let mut checked = BTreeSet::new();
    for profile in ["dev", "test", "release"].into_iter().chain(custom.keys().map(String::as_str)) {
        let mut cargo = resolving(root, "check", selection);
        cargo.args(["--workspace", "--unit-graph", "-Zunstable-options", "--profile", profile]);
        let graph: UnitGraph = serde_json::from_str(&output(cargo.env("RUSTC_BOOTSTRAP", "1"))?)?;
        let units = graph.units.into_iter().filter(|unit| unit.profile.overflow_checks);
        checked.extend(units.map(|unit| unit.pkg_id));
    }
    Ok(checked)
}

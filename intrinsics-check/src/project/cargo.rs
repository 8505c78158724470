//! The questions that are put to cargo.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;
use std::process::Command;

use anyhow::Result;
use intrinsics_core::toolchain::output;

use super::package::{Package, Workspace};
use crate::options::Selection;

/// The features of each build of a package, by its name and version as `cargo tree` prints them. A
/// package that a build script uses too is built twice.
#[derive(Debug, Default)]
pub(super) struct BuiltFeatures(HashMap<String, Vec<BTreeSet<String>>>);

impl BuiltFeatures {
    pub(super) fn of(&self, package: &Package) -> &[BTreeSet<String>] {
        self.0.get(&format!("{} v{}", package.name, package.version)).map_or(&[], Vec::as_slice)
    }
}

/// The workspace of the manifest in `folder`. This needs no network and no `Cargo.lock`.
pub(super) fn members(folder: &Path) -> Result<Workspace> {
    let mut cargo = command(folder);
    Ok(serde_json::from_str(&output(cargo.args(["metadata", "--format-version=1", "--no-deps"]))?)?)
}

/// The same with every dependency.
pub(super) fn graph(root: &Path, selection: &Selection) -> Result<Workspace> {
    let mut cargo = resolving(root, "metadata", selection);
    // A feature that was not given may still be on, so optional dependencies are wanted too.
    Ok(serde_json::from_str(&output(cargo.args(["--format-version=1", "--all-features"]))?)?)
}

/// What cargo builds for `packages` together. `edges` and `target` are options of `cargo tree`.
pub(super) fn builds<'a>(
    root: &Path,
    packages: impl Iterator<Item = &'a str>,
    selection: &Selection,
    edges: &str,
    target: Option<&str>,
) -> Result<BuiltFeatures> {
    let mut cargo = resolving(root, "tree", selection);
    cargo.args(["--prefix=none", "--format={f} {p}", "--color=never", "--edges", edges]);
    cargo.args(target.map(|triple| format!("--target={triple}")));
    cargo.args(packages.map(|id| format!("--package={id}")));
    cargo.args(selection.listed_features().map(|name| format!("--features={name}")));
    // Without either flag the default features are not taken to be on.
    cargo.arg(if selection.all_features { "--all-features" } else { "--no-default-features" });
    let mut builds = BuiltFeatures::default();
    for line in output(&mut cargo)?.lines() {
        if let [features, name, version, ..] = Vec::from_iter(line.split(' '))[..] {
            let known = builds.0.entry(format!("{name} {version}")).or_default();
            known.push(features.split_terminator(',').map(str::to_owned).collect());
        }
    }
    Ok(builds)
}

/// A command of cargo that resolves the dependencies of the workspace at `root`.
pub(crate) fn resolving(root: &Path, subcommand: &str, selection: &Selection) -> Command {
    // Cargo would otherwise update a lock file that is out of date.
    let is_locked = selection.locked || root.join("Cargo.lock").exists();
    let flags =
        [("--locked", is_locked), ("--offline", selection.offline), ("--frozen", selection.frozen)];
    let mut cargo = command(root);
    cargo.arg(subcommand).args(flags.into_iter().filter(|(_, is_on)| *is_on).map(|(flag, _)| flag));
    cargo
}

fn command(folder: &Path) -> Command {
    let mut cargo = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
    // A `rust-toolchain.toml` in the folder is no reason to download a toolchain.
    cargo.current_dir(folder).env("RUSTUP_AUTO_INSTALL", "0");
    cargo
}

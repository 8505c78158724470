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

/// Which dependencies `cargo tree` follows, and for which targets.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct TreeQuery {
    pub(super) edges: TreeEdges,
    pub(super) targets: TreeTargets,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum TreeEdges {
    /// Only what is built for the target.
    ForTarget,
    /// Also what build scripts and procedural macros use.
    WithHost,
    /// Also what tests and examples use.
    WithHostAndTests,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum TreeTargets {
    /// The target that cargo builds when none is named.
    Default,
    All,
    One(String),
}

impl TreeEdges {
    /// The value of `--edges`.
    fn flag(self) -> &'static str {
        match self {
            Self::ForTarget => "normal,no-proc-macro",
            Self::WithHost => "normal,build",
            Self::WithHostAndTests => "normal,build,dev",
        }
    }
}

/// The workspace of the manifest in `folder`. This needs no network and no `Cargo.lock`.
pub(super) fn members(folder: &Path) -> Result<Workspace> {
    let mut cargo = command(folder);
    Ok(serde_json::from_str(&output(cargo.args(["metadata", "--format-version=1", "--no-deps"]))?)?)
}

/// The workspace at `root` with every dependency.
pub(super) fn graph(root: &Path, selection: &Selection) -> Result<Workspace> {
    let mut cargo = resolving(root, "metadata", selection);
    // A feature that was not given may still be on, so optional dependencies are wanted too.
    Ok(serde_json::from_str(&output(cargo.args(["--format-version=1", "--all-features"]))?)?)
}

/// Asks `cargo tree` what is built for `packages` together.
pub(super) fn builds<'a>(
    root: &Path,
    packages: impl Iterator<Item = &'a str>,
    selection: &Selection,
    TreeQuery { edges, targets }: &TreeQuery,
) -> Result<BuiltFeatures> {
    let mut cargo = resolving(root, "tree", selection);
    cargo.args(["--prefix=none", "--format={f} {p}", "--color=never", "--edges", edges.flag()]);
    match targets {
        TreeTargets::Default => {}
        TreeTargets::All => _ = cargo.arg("--target=all"),
        TreeTargets::One(triple) => _ = cargo.arg(format!("--target={triple}")),
    }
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

/// The configuration that applies in `folder`, as lines of TOML with dotted keys.
pub(super) fn merged_configuration(folder: &Path) -> Result<String> {
    let mut cargo = command(folder);
    Ok(output(cargo.env("RUSTC_BOOTSTRAP", "1").args(["-Zunstable-options", "config", "get"]))?)
}

/// A command of cargo that resolves the dependencies of the workspace at `root`.
pub(crate) fn resolving(root: &Path, subcommand: &str, selection: &Selection) -> Command {
    // Cargo would otherwise update a lock file that is out of date.
    let is_locked = selection.locked || root.join("Cargo.lock").exists();
    let mut cargo = command(root);
    cargo.arg(subcommand);
    for (flag, is_on) in
        [("--locked", is_locked), ("--offline", selection.offline), ("--frozen", selection.frozen)]
    {
        if is_on {
            cargo.arg(flag);
        }
    }
    cargo
}

fn command(folder: &Path) -> Command {
    let mut cargo = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
    // A `rust-toolchain.toml` in the folder is no reason to download a toolchain.
    cargo.current_dir(folder).env("RUSTUP_AUTO_INSTALL", "0");
    cargo
}

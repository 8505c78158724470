//! Packages and workspaces, as `cargo metadata` describes them.
//!
//! The crate `cargo_metadata` has such types too, but its dependencies need the newest Rust.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use intrinsics_source::Edition;
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::error::Error;
use crate::paths::canonical;

pub(super) const MANIFEST: &str = "Cargo.toml";

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct Workspace {
    #[serde(rename = "workspace_root")]
    pub(crate) root: PathBuf,
    pub(super) packages: Vec<Arc<Package>>,
    /// The ids of the packages that cargo builds when none is named.
    pub(super) workspace_default_members: Vec<String>,
    pub(super) metadata: Value,
    pub(super) target_directory: Option<PathBuf>,
    pub(super) build_directory: Option<PathBuf>,
    /// Set only if cargo was asked for the dependencies too.
    pub(super) resolve: Option<DependencyGraph>,
    /// Why cargo would not describe it, if its manifests had to be parsed.
    #[serde(skip)]
    pub(super) refusal: Option<Error>,
    #[serde(skip)]
    pub(super) broken: Vec<BrokenMember>,
}

/// A member whose manifest can't be read, so that its name and its id are not known.
#[derive(Debug)]
pub(super) struct BrokenMember {
    pub(super) folder: PathBuf,
    pub(super) error: Error,
    /// Whether cargo would build it when no package is named.
    pub(super) is_default: bool,
}

#[derive(Debug, Deserialize)]
pub(crate) struct Package {
    pub(crate) name: String,
    pub(super) version: String,
    pub(crate) id: String,
    pub(crate) manifest_path: PathBuf,
    pub(super) metadata: Value,
    pub(super) targets: Vec<CrateTarget>,
    pub(super) dependencies: Vec<DependencyEntry>,
    /// What each feature enables. Optional dependencies have their implicit features here.
    pub(super) features: BTreeMap<String, Vec<String>>,
    /// The other keys, such as `description`.
    #[serde(flatten)]
    pub(super) fields: Map<String, Value>,
}

/// What cargo calls a target.
#[derive(Debug, Deserialize)]
pub(crate) struct CrateTarget {
    pub(crate) name: String,
    pub(crate) kind: CrateKind,
    pub(super) src_path: PathBuf,
    pub(super) edition: String,
    #[serde(default, rename = "required-features")]
    pub(super) required_features: Vec<String>,
    /// Whether `--tests` selects it.
    pub(super) test: bool,
}

/// The kinds of crate that a package has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(from = "Vec<String>")]
pub(crate) enum CrateKind {
    Lib,
    /// A library of procedural macros.
    Macro,
    Bin,
    Example,
    Test,
    Bench,
    BuildScript,
}

#[derive(Debug, Deserialize)]
pub(super) struct DependencyEntry {
    /// The name of its package.
    pub(super) name: String,
    pub(super) rename: Option<String>,
    /// `None` for a normal dependency.
    pub(super) kind: Option<DependencyKind>,
    /// The triple or `cfg` that it is for, unless it is for all.
    pub(super) target: Option<String>,
    /// `None` for a registry or git dependency.
    pub(super) path: Option<PathBuf>,
    pub(super) optional: bool,
    pub(super) uses_default_features: bool,
    pub(super) features: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum DependencyKind {
    Dev,
    Build,
}

#[derive(Debug, Deserialize)]
pub(super) struct DependencyGraph {
    pub(super) nodes: Vec<GraphNode>,
}

#[derive(Debug, Deserialize)]
pub(super) struct GraphNode {
    pub(super) id: String,
    pub(super) deps: Vec<GraphEdge>,
}

#[derive(Debug, Deserialize)]
pub(super) struct GraphEdge {
    /// What the source calls it.
    pub(super) name: String,
    /// The id of its package.
    pub(super) pkg: String,
}

impl Workspace {
    pub(crate) fn target_folder(&self) -> PathBuf {
        self.target_directory.clone().unwrap_or_else(|| self.root.join("target"))
    }

    /// The member in a folder, whose path is canonical.
    pub(super) fn package_in(&self, folder: &Path) -> Option<&Arc<Package>> {
        let is_linked = |it: &&Arc<Package>| canonical(it.folder()).is_ok_and(|it| it == folder);
        let direct = self.packages.iter().find(|it| it.folder() == folder);
        direct.or_else(|| self.packages.iter().find(is_linked))
    }

    /// Fails if the member in a folder can't be read.
    pub(super) fn ensure_readable(&self, folder: &Path) -> Result<(), Error> {
        match self.broken.iter().find(|member| member.folder == folder) {
            Some(member) => Err(member.error.clone()),
            None => Ok(()),
        }
    }

    /// Our table in the workspace's metadata and then in the package's, each with its manifest.
    pub(crate) fn settings<'a>(
        &'a self,
        package: &'a Package,
    ) -> impl Iterator<Item = (PathBuf, &'a Value)> {
        let tables = [
            (self.root.join(MANIFEST), &self.metadata),
            (package.manifest_path.clone(), &package.metadata),
        ];
        tables
            .into_iter()
            .filter_map(|(manifest, table)| Some((manifest, table.get("intrinsics")?)))
    }
}

impl Package {
    pub(crate) fn folder(&self) -> &Path {
        self.manifest_path.parent().unwrap_or(&self.manifest_path)
    }

    pub(crate) fn has_build_script(&self) -> bool {
        self.targets.iter().any(|target| target.kind == CrateKind::BuildScript)
    }

    pub(crate) fn has_features(&self) -> bool {
        !self.features.is_empty()
    }

    /// The names of the packages that it depends on, in any way.
    pub(crate) fn dependency_names(&self) -> impl Iterator<Item = &str> {
        self.dependencies.iter().map(|it| it.name.as_str())
    }

    /// What an item of `--features` asks of this package, if it is meant for it.
    pub(super) fn request<'a>(&self, item: &'a str) -> Option<&'a str> {
        let declared =
            |name: &'a str| (name == "default" || self.features.contains_key(name)).then_some(name);
        let Some((owner, feature)) = item.split_once('/') else { return declared(item) };
        if self.dependencies.iter().any(|entry| entry.key() == owner.trim_end_matches('?')) {
            return Some(item);
        }
        if owner == self.name { declared(feature) } else { None }
    }

    pub(super) fn library(&self) -> Option<&CrateTarget> {
        self.targets.iter().find(|target| matches!(target.kind, CrateKind::Lib | CrateKind::Macro))
    }
}

impl CrateTarget {
    pub(crate) fn root(&self) -> PathBuf {
        canonical(&self.src_path).unwrap_or_else(|_| self.src_path.clone())
    }

    pub(crate) fn edition(&self) -> Edition {
        self.edition.parse().map_or(Edition::LATEST, Edition::nearest)
    }
}

impl CrateKind {
    /// The value of rustc's `--crate-type`.
    pub(crate) fn crate_type(self) -> &'static str {
        if matches!(self, Self::Lib | Self::Macro) { self.name() } else { "bin" }
    }

    /// The word for it in cargo's JSON.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Lib => "lib",
            Self::Macro => "proc-macro",
            Self::Bin => "bin",
            Self::Example => "example",
            Self::Test => "test",
            Self::Bench => "bench",
            Self::BuildScript => "custom-build",
        }
    }
}

/// Cargo lists a library's crate types, such as `cdylib`, as its kinds.
impl From<Vec<String>> for CrateKind {
    fn from(words: Vec<String>) -> Self {
        let others =
            [Self::Macro, Self::Bin, Self::Example, Self::Test, Self::Bench, Self::BuildScript];
        others
            .into_iter()
            .find(|kind| words.iter().any(|it| it == kind.name()))
            .unwrap_or(Self::Lib)
    }
}

impl DependencyEntry {
    /// Its key in the manifest.
    pub(super) fn key(&self) -> &str {
        self.rename.as_ref().unwrap_or(&self.name)
    }
}

/// The name of a package or a target as Rust code spells it.
pub(super) fn identifier(name: &str) -> String {
    name.replace('-', "_")
}

//! The parts of a `Cargo.toml` that matter here, as they are written.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::{Map, Value};

pub(super) const FILE_NAME: &str = "Cargo.toml";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
pub(crate) enum Edition {
    #[serde(rename = "2015")]
    E2015 = 2015,
    #[serde(rename = "2018")]
    E2018 = 2018,
    #[serde(rename = "2021")]
    E2021 = 2021,
    #[serde(rename = "2024", alias = "2027", alias = "2030")]
    E2024 = 2024,
}

impl Edition {
    /// Later editions are read as the last that is known.
    pub(crate) fn year(self) -> String {
        (self as u16).to_string()
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Manifest {
    #[serde(skip)]
    pub(super) folder: PathBuf,
    #[serde(alias = "project")]
    pub(super) package: Option<PackageTable>,
    pub(super) workspace: Option<WorkspaceTable>,
    pub(super) features: BTreeMap<String, Vec<String>>,
    pub(super) lib: Option<TargetTable>,
    pub(super) bin: Vec<TargetTable>,
    pub(super) example: Vec<TargetTable>,
    pub(super) test: Vec<TargetTable>,
    pub(super) bench: Vec<TargetTable>,
    pub(super) target: BTreeMap<String, DependencyTables>,
    #[serde(flatten)]
    pub(super) everywhere: DependencyTables,
}

#[derive(Deserialize)]
pub(super) struct PackageTable {
    pub(super) name: String,
    pub(super) workspace: Option<PathBuf>,
    /// The other keys, many of which may be inherited.
    #[serde(flatten)]
    pub(super) fields: Map<String, Value>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub(super) struct WorkspaceTable {
    pub(super) members: Vec<String>,
    pub(super) default_members: Option<Vec<String>>,
    pub(super) exclude: Vec<PathBuf>,
    pub(super) package: Map<String, Value>,
    pub(super) dependencies: BTreeMap<String, DependencyEntry>,
    pub(super) metadata: Value,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub(super) struct TargetTable {
    pub(super) name: Option<String>,
    pub(super) path: Option<PathBuf>,
    pub(super) edition: Option<Edition>,
    pub(super) required_features: Vec<String>,
    #[serde(alias = "proc_macro")]
    pub(super) proc_macro: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub(super) struct DependencyTables {
    pub(super) dependencies: BTreeMap<String, DependencyEntry>,
    #[serde(alias = "dev_dependencies")]
    pub(super) dev_dependencies: BTreeMap<String, DependencyEntry>,
    #[serde(alias = "build_dependencies")]
    pub(super) build_dependencies: BTreeMap<String, DependencyEntry>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "a dependency is a version or a table")]
pub(super) enum DependencyEntry {
    Version(#[expect(dead_code, reason = "cargo picks the version")] String),
    Table(DependencyTable),
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub(super) struct DependencyTable {
    pub(super) package: Option<String>,
    pub(super) path: Option<PathBuf>,
    pub(super) workspace: bool,
    pub(super) optional: bool,
    pub(super) features: Vec<String>,
    #[serde(alias = "default_features")]
    pub(super) default_features: Option<bool>,
}

impl Manifest {
    pub(super) fn read(folder: &Path) -> Result<Self> {
        let path = folder.join(FILE_NAME);
        let text = std::fs::read_to_string(&path)
            .with_context(|| format!("could not read `{}`", path.display()))?;
        let manifest: Self = toml::from_str(&text)
            .with_context(|| format!("could not parse `{}`", path.display()))?;
        ensure!(
            manifest.package.is_some() || manifest.workspace.is_some(),
            "`{}` has neither a `[package]` nor a `[workspace]`",
            path.display()
        );
        Ok(Self { folder: folder.to_owned(), ..manifest })
    }

    pub(super) fn path(&self) -> PathBuf {
        self.folder.join(FILE_NAME)
    }
}

impl DependencyEntry {
    pub(super) fn table(&self) -> DependencyTable {
        match self {
            Self::Version(_) => DependencyTable::default(),
            Self::Table(table) => table.clone(),
        }
    }
}

/// The absolute path without links, by which files are compared.
pub(super) fn canonical(path: &Path) -> Result<PathBuf> {
    path.canonicalize().with_context(|| format!("could not read `{}`", path.display()))
}

/// The folders from `start` upwards that hold a manifest.
pub(super) fn enclosing_folders(start: &Path) -> impl Iterator<Item = &Path> {
    start.ancestors().filter(|folder| folder.join(FILE_NAME).is_file())
}

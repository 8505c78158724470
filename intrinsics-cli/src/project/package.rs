//! A package, with all that it inherits from its workspace filled in.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context, Result};
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use serde::Deserialize;
use serde_json::{Map, Value};

use super::dependencies::{self, Dependency};
use super::manifest::{self, Manifest, PackageTable};
use super::targets::{self, CrateKind, CrateTarget};
use super::{Edition, features};

#[derive(Debug)]
pub(crate) struct Package {
    pub(crate) name: String,
    pub(crate) version: String,
    pub(crate) folder: PathBuf,
    pub(crate) manifest_path: PathBuf,
    /// The package's own folder if it belongs to no workspace.
    pub(crate) workspace_root: PathBuf,
    /// Our table in the workspace's metadata and then in the package's, each with its manifest.
    pub(crate) metadata: Vec<(PathBuf, Value)>,
    pub(super) fields: Map<String, Value>,
    pub(super) targets: Vec<CrateTarget>,
    pub(super) dependencies: Vec<Dependency>,
    /// What each feature enables. Optional dependencies have their implicit features here.
    pub(super) features: BTreeMap<String, Vec<String>>,
}

/// Reads each manifest once.
#[derive(Default)]
pub(super) struct Packages {
    manifests: Cache<Manifest>,
    packages: Cache<Package>,
}

type Cache<T> = Mutex<HashMap<PathBuf, Arc<T>>>;

impl Packages {
    pub(super) fn manifest(&self, folder: &Path) -> Result<Arc<Manifest>> {
        cached(&self.manifests, folder, Manifest::read)
    }

    pub(super) fn package(&self, folder: &Path) -> Result<Arc<Package>> {
        cached(&self.packages, folder, |folder| {
            let manifest = self.manifest(folder)?;
            let root = self.workspace_root(&manifest)?;
            Package::new(&manifest, &root)
                .with_context(|| format!("could not use `{}`", manifest.path().display()))
        })
    }
}

fn cached<T>(
    cache: &Cache<T>,
    folder: &Path,
    read: impl FnOnce(&Path) -> Result<T>,
) -> Result<Arc<T>> {
    let folder = manifest::canonical(folder)?;
    let mut cache = cache.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(known) = cache.get(&folder) {
        return Ok(Arc::clone(known));
    }
    let value = Arc::new(read(&folder)?);
    cache.insert(folder, Arc::clone(&value));
    Ok(value)
}

impl Package {
    fn new(manifest: &Manifest, root: &Manifest) -> Result<Self> {
        let table = manifest.package.as_ref().context("it has no `[package]`")?;
        let fields = inherit(table, root)?;
        let edition = fields.get("edition").map_or(Ok(Edition::E2015), Edition::deserialize);
        let edition = edition.context("the `edition` is not known")?;
        let dependencies = dependencies::declared(manifest, root)?;
        let metadata = [
            (root, root.workspace.as_ref().map(|workspace| &workspace.metadata)),
            (manifest, table.fields.get("metadata")),
        ];
        let ours = |(manifest, tables): (&Manifest, Option<&Value>)| {
            Some((manifest.path(), tables?.get("intrinsics")?.clone()))
        };
        Ok(Self {
            metadata: metadata.into_iter().filter_map(ours).collect(),
            name: table.name.clone(),
            version: fields.get("version").and_then(Value::as_str).unwrap_or("0.0.0").to_owned(),
            folder: manifest.folder.clone(),
            manifest_path: manifest.path(),
            workspace_root: root.folder.clone(),
            targets: targets::discover(manifest, table, edition)?,
            features: features::with_implicit(&manifest.features, &dependencies),
            dependencies,
            fields,
        })
    }

    /// The id that cargo gives the package when it is found by its path.
    pub(crate) fn id(&self) -> String {
        const ESCAPED: &AsciiSet = &CONTROLS
            .add(b' ')
            .add(b'"')
            .add(b'#')
            .add(b'%')
            .add(b'<')
            .add(b'>')
            .add(b'?')
            .add(b'`')
            .add(b'{')
            .add(b'}');
        let url =
            format!("path+file://{}", utf8_percent_encode(&self.folder.to_string_lossy(), ESCAPED));
        if self.folder.ends_with(&self.name) {
            format!("{url}#{}", self.version)
        } else {
            format!("{url}#{}@{}", self.name, self.version)
        }
    }

    pub(super) fn library(&self) -> Option<&CrateTarget> {
        self.targets.iter().find(|target| matches!(target.kind, CrateKind::Lib | CrateKind::Macro))
    }
}

fn inherit(table: &PackageTable, root: &Manifest) -> Result<Map<String, Value>> {
    let mut fields = table.fields.clone();
    for (key, value) in fields.iter_mut().filter(|(_, value)| value["workspace"] == true) {
        let shared = root.workspace.as_ref().and_then(|workspace| workspace.package.get(key));
        *value = shared.cloned().with_context(|| {
            format!("it inherits `{key}`, but no `[workspace.package]` gives one")
        })?;
    }
    Ok(fields)
}

//! One crate of a build.

use std::path::{Path, PathBuf};

use intrinsics_core::Target;
use intrinsics_source::Edition;
use serde::Deserialize;

use crate::project::{Crate, CrateKind, CrateTarget};

pub(crate) struct Artifact {
    /// The file of IR.
    pub(crate) module: PathBuf,
    pub(crate) target: Target,
    /// A lone file is in no package.
    pub(crate) package: Option<BuiltPackage>,
    pub(crate) name: String,
    pub(crate) kind: CrateKind,
    pub(crate) root: PathBuf,
    pub(crate) edition: Edition,
}

pub(crate) struct BuiltPackage {
    pub(crate) id: String,
    pub(crate) name: String,
    pub(crate) version: String,
    pub(crate) manifest_path: PathBuf,
}

/// Cargo's message that it has compiled a crate.
#[derive(Deserialize)]
pub(super) struct ArtifactMessage {
    package_id: String,
    manifest_path: PathBuf,
    target: CrateTarget,
    filenames: Vec<PathBuf>,
}

impl Artifact {
    /// `None` for what runs on the host, and for the standard library. Cargo writes what it builds
    /// for the target to `folder`.
    pub(super) fn of(
        message: ArtifactMessage,
        target: &Target,
        folder: &Path,
        sysroot: &Path,
    ) -> Option<Self> {
        let ArtifactMessage { package_id: id, manifest_path, target: krate, filenames } = message;
        if manifest_path.starts_with(sysroot) || id.contains("/rustlib/src/rust/") {
            return None;
        }
        let mut for_the_target = filenames.iter().filter(|file| file.starts_with(folder));
        let (name, version) = name_and_version(&id);
        let (name, version) = (name.to_owned(), version.to_owned());
        Some(Self {
            module: for_the_target.find_map(|file| module_beside(file))?,
            target: target.clone(),
            package: Some(BuiltPackage { id, name, version, manifest_path }),
            kind: krate.kind,
            root: krate.root(),
            edition: krate.edition(),
            name: krate.name,
        })
    }

    pub(super) fn of_lone_file(krate: &Crate, module: PathBuf, target: &Target) -> Self {
        let Crate { name, kind, root, edition, .. } = krate.clone();
        Self { module, target: target.clone(), package: None, name, kind, root, edition }
    }

    pub(crate) fn package_id(&self) -> Option<&str> {
        Some(&self.package.as_ref()?.id)
    }

    pub(crate) fn package_name(&self) -> Option<&str> {
        Some(&self.package.as_ref()?.name)
    }

    /// Whether a path is in the folder that the crate was built into, as generated code is.
    pub(crate) fn has_made(&self, path: &Path) -> bool {
        let mut folders = self.module.ancestors();
        folders.find(|it| it.ends_with(self.target.triple())).is_some_and(|it| path.starts_with(it))
    }

    /// The folder of its package, or of a lone file.
    pub(crate) fn folder(&self) -> &Path {
        let file = self.package.as_ref().map_or(&self.root, |package| &package.manifest_path);
        file.parent().unwrap_or(&self.root)
    }
}

/// Cargo names only `libNAME-HASH.rmeta`, beside which rustc writes `NAME-HASH.ll`.
fn module_beside(file: &Path) -> Option<PathBuf> {
    let stem = file.file_stem()?.to_str()?.strip_prefix("lib")?;
    Some(file.with_file_name(format!("{stem}.ll")))
}

/// An id ends in `#name@version`, or in `name#version` where the URL's last part is the name.
fn name_and_version(id: &str) -> (&str, &str) {
    let (url, fragment) = id.rsplit_once('#').unwrap_or((id, ""));
    if let Some(name_and_version) = fragment.split_once('@') {
        return name_and_version;
    }
    let without_query = url.split_once('?').map_or(url, |(before, _)| before);
    (without_query.rsplit_once('/').map_or(without_query, |(_, last)| last), fragment)
}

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
    /// Empty for a lone file, as is `version`.
    pub(crate) package: String,
    pub(crate) version: String,
    pub(crate) package_id: Option<String>,
    pub(crate) manifest_path: Option<PathBuf>,
    pub(crate) name: String,
    pub(crate) kind: CrateKind,
    pub(crate) root: PathBuf,
    pub(crate) edition: Edition,
}

/// The lines of `--message-format=json` that matter here.
#[derive(Deserialize)]
#[serde(tag = "reason", rename_all = "kebab-case")]
pub(super) enum Line {
    CompilerArtifact(Compiled),
    CompilerMessage {
        message: Diagnostic,
    },
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
pub(super) struct Diagnostic {
    pub(super) level: String,
    pub(super) rendered: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct Compiled {
    package_id: String,
    manifest_path: PathBuf,
    target: CrateTarget,
    filenames: Vec<PathBuf>,
}

impl Artifact {
    /// `None` for what runs on the host, and for the standard library. `folder` is cargo's for the target.
    pub(super) fn of(
        compiled: Compiled,
        target: &Target,
        folder: &Path,
        sysroot: &Path,
    ) -> Option<Self> {
        // Cargo names only `libNAME-HASH.rmeta`, beside which rustc writes `NAME-HASH.ll`.
        let beside = |file: &PathBuf| {
            let stem = file.file_stem()?.to_str()?.strip_prefix("lib")?;
            file.starts_with(folder).then(|| file.with_file_name(format!("{stem}.ll")))
        };
        let Compiled { package_id, manifest_path, target: krate, filenames } = compiled;
        let is_standard =
            manifest_path.starts_with(sysroot) || package_id.contains("/rustlib/src/rust/");
        let (package, version) = name_and_version(&package_id);
        Some(Self {
            module: filenames.iter().find_map(beside).filter(|_| !is_standard)?,
            target: target.clone(),
            package: package.to_owned(),
            version: version.to_owned(),
            package_id: Some(package_id),
            manifest_path: Some(manifest_path),
            kind: krate.kind,
            root: krate.root(),
            edition: krate.edition(),
            name: krate.name,
        })
    }

    pub(super) fn of_lone_file(krate: &Crate, module: PathBuf, target: &Target) -> Self {
        let Crate { name, kind, root, edition, .. } = krate.clone();
        let (package, version, package_id, manifest_path) = Default::default();
        let target = target.clone();
        Self {
            module,
            target,
            package,
            version,
            package_id,
            manifest_path,
            name,
            kind,
            root,
            edition,
        }
    }

    /// Whether a path is in the folder of its build, as generated code is.
    pub(crate) fn has_made(&self, path: &Path) -> bool {
        let mut folders = self.module.ancestors();
        folders.find(|it| it.ends_with(self.target.triple())).is_some_and(|it| path.starts_with(it))
    }

    /// That of its package, or else of its root.
    pub(crate) fn folder(&self) -> &Path {
        self.manifest_path.as_ref().unwrap_or(&self.root).parent().unwrap_or(&self.root)
    }
}

/// An id ends in `#name@version`, or in `name#version` where the URL's last part is the name.
fn name_and_version(id: &str) -> (&str, &str) {
    let (url, fragment) = id.rsplit_once('#').unwrap_or((id, ""));
    let last_part = || url.split('?').next().and_then(|it| it.rsplit('/').next()).unwrap_or(url);
    fragment.split_once('@').unwrap_or_else(|| (last_part(), fragment))
}

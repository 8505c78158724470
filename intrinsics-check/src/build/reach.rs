//! The intrinsics and the inline assembly that a build reaches.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};

use super::artifact::Artifact;
use super::packages::Packages;
use super::summary::BuiltModule;
use crate::paths::with_slashes;

/// What one package's code reaches in a build, itself or through the standard library.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Reach {
    /// The package's name, or for a lone file its stem.
    pub package: String,
    /// Its version, which is empty for a lone file.
    pub version: String,
    /// The link names, sorted.
    pub intrinsics: Vec<String>,
    /// The pieces of inline assembly, sorted by file and line.
    pub assembly: Vec<Assembly>,
}

/// A piece of inline assembly.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[non_exhaustive]
pub struct Assembly {
    /// The file, relative to the package's folder.
    pub file: PathBuf,
    /// The line from 1, or 0 if it is not known.
    pub line: usize,
    /// The first line of its template.
    pub text: String,
}

pub(super) fn by_package<'a>(
    modules: &[BuiltModule<'a>],
    packages: &Packages<'a>,
    no_deps: bool,
) -> Vec<Reach> {
    let mut all = BTreeMap::new();
    for &BuiltModule { artifact, ref summary } in modules {
        // The crate that code in a file is put down to, unless its package is left out.
        let listed_owner = |file: Option<&Path>| {
            let owner = file.map_or(artifact, |file| packages.owner(file, artifact));
            (!no_deps || packages.is_selected(owner)).then_some(owner)
        };
        for (name, file) in &summary.intrinsics {
            if let Some(owner) = listed_owner(file.as_deref()) {
                entry_for(&mut all, owner).intrinsics.push(name.clone());
            }
        }
        for (text, frame) in &summary.assembly {
            if let Some(owner) = listed_owner(frame.as_ref().map(|it| &*it.function.file)) {
                let (file, line) =
                    frame.as_ref().map_or((&owner.root, 0), |it| (&it.file, it.line));
                let file = file.strip_prefix(owner.folder()).unwrap_or(file).to_owned();
                entry_for(&mut all, owner).assembly.push(Assembly {
                    file,
                    line,
                    text: text.clone(),
                });
            }
        }
    }
    for Reach { intrinsics, assembly, .. } in all.values_mut() {
        intrinsics.sort();
        intrinsics.dedup();
        assembly.sort();
        assembly.dedup();
    }
    all.into_values().collect()
}

/// The entry for a crate's package, among entries by name and version.
fn entry_for<'r>(
    all: &'r mut BTreeMap<(String, String), Reach>,
    owner: &Artifact,
) -> &'r mut Reach {
    let (package, version) = match &owner.package {
        Some(package) => (package.name.clone(), package.version.clone()),
        None => (owner.name.clone(), String::new()),
    };
    let key = (package.clone(), version.clone());
    all.entry(key).or_insert(Reach { package, version, intrinsics: vec![], assembly: vec![] })
}

impl fmt::Display for Reach {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.package)?;
        if !self.version.is_empty() {
            write!(f, " v{}", self.version)?;
        }
        for name in &self.intrinsics {
            write!(f, "\n    {}", name.escape_debug())?;
        }
        for Assembly { file, line, text } in &self.assembly {
            let (file, text) = (with_slashes(file.display()), text.replace(char::is_control, " "));
            write!(f, "\n    asm at {file}:{line}: {text}")?;
        }
        Ok(())
    }
}

//! The intrinsics and the inline assembly that a build reaches.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::artifact::Artifact;
use super::packages::Packages;
use super::summary::Summary;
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
    /// By file and line.
    pub assembly: Vec<Assembly>,
}

/// A piece of inline assembly.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[non_exhaustive]
pub struct Assembly {
    /// From the package's folder.
    pub file: PathBuf,
    /// From 1, or 0 if it is not known.
    pub line: usize,
    /// The first line of its template.
    pub text: String,
}

pub(super) fn by_package<'a>(
    modules: &[(&'a Arc<Artifact>, &'a Summary)],
    packages: &Packages<'a>,
    no_deps: bool,
) -> Vec<Reach> {
    let mut all = BTreeMap::new();
    for (module, summary) in modules {
        let mut add = |file: Option<&Path>, change: &dyn Fn(&mut Reach, &Artifact)| {
            let owner = file.map_or(*module, |it| packages.owner(it, module));
            if !no_deps || packages.is_selected(owner) {
                let package = if owner.package.is_empty() { &owner.name } else { &owner.package };
                let (package, version, intrinsics, assembly) =
                    (package.clone(), owner.version.clone(), Vec::new(), Vec::new());
                let key = (package.clone(), version.clone());
                change(
                    all.entry(key).or_insert(Reach { package, version, intrinsics, assembly }),
                    owner,
                );
            }
        };
        for (name, file) in &summary.intrinsics {
            add(file.as_deref(), &|reach, _| reach.intrinsics.push(name.clone()));
        }
        for (text, frame) in &summary.assembly {
            add(frame.as_ref().map(|it| &*it.function.file), &|reach, owner| {
                let (file, line) =
                    frame.as_ref().map_or((&owner.root, 0), |it| (&it.file, it.line));
                let file = file.strip_prefix(owner.folder()).unwrap_or(file).to_owned();
                reach.assembly.push(Assembly { file, line, text: text.clone() });
            });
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

impl fmt::Display for Reach {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.package)?;
        if !self.version.is_empty() {
            write!(f, " v{}", self.version)?;
        }
        self.intrinsics.iter().try_for_each(|name| write!(f, "\n    {}", name.escape_debug()))?;
        self.assembly.iter().try_for_each(|Assembly { file, line, text }| {
            write!(
                f,
                "\n    asm at {}:{line}: {}",
                with_slashes(file.display()),
                text.replace(char::is_control, " ")
            )
        })
    }
}

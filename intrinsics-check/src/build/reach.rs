//! The intrinsics and the inline assembly that a build reaches.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};

use super::artifact::{Artifact, ModuleRole};
use super::global_assembly;
use super::modules::{BuiltCode, BuiltModule};
use super::packages::Packages;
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
    /// The pieces of `asm!`, `global_asm!` and `naked_asm!`, sorted by file and line.
    pub assembly: Vec<Assembly>,
}

/// A piece of assembly.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[non_exhaustive]
pub struct Assembly {
    /// The file, relative to the package's folder.
    pub file: PathBuf,
    /// The line from 1, or 0 if it is not known.
    pub line: usize,
    /// Its whole template, with each line trimmed.
    pub text: String,
}

pub(super) fn by_package<'a>(
    code: &'a BuiltCode,
    packages: &Packages<'a>,
    no_deps: bool,
) -> Vec<Reach> {
    let (mut all, macro_calls) = (BTreeMap::new(), global_assembly::macro_calls(&code.artifacts));
    let add_assembly = |all: &mut _, owner: &Artifact, file: &Path, line, text: &str| {
        if owner.is_selected || !no_deps {
            let file = file.strip_prefix(owner.folder()).unwrap_or(file).to_owned();
            entry_for(all, owner).assembly.push(Assembly { file, line, text: text.to_owned() });
        }
    };
    for module @ BuiltModule { artifact, summary, file: module_file, .. } in &code.modules {
        let owner_of =
            |file: Option<&Path>| file.map_or(artifact, |it| packages.owner(it, artifact));
        for (name, file) in module.counted().flat_map(|function| &function.intrinsics) {
            let owner = owner_of(file.as_deref());
            if owner.is_selected || !no_deps {
                entry_for(&mut all, owner).intrinsics.push(name.clone());
            }
        }
        for (text, frame) in module.counted().flat_map(|function| &function.assembly) {
            let owner = owner_of(frame.as_ref().map(|it| &*it.function.file));
            let (file, line) = frame.as_ref().map_or((&owner.root, 0), |it| (&it.file, it.line));
            add_assembly(&mut all, owner, file, line, text);
        }
        if matches!(module_file.role, ModuleRole::Compiled | ModuleRole::Uncompiled) {
            for piece in global_assembly::pieces(&summary.global_assembly) {
                match global_assembly::origin(&piece, &macro_calls, artifact) {
                    Some(call) => {
                        add_assembly(&mut all, call.artifact, call.file, call.line, &piece)
                    }
                    None => add_assembly(&mut all, artifact, &artifact.root, 0, &piece),
                }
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
            let lines =
                Vec::from_iter(text.lines().map(|line| line.replace(char::is_control, " ")));
            let (file, text) = (with_slashes(file.display()), lines.join("\n        "));
            write!(f, "\n    asm at {file}:{line}: {text}")?;
        }
        Ok(())
    }
}

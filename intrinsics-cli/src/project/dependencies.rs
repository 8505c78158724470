//! A package's declared dependencies, and the crate that an extern name stands for.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};

use super::manifest::{DependencyEntry, Manifest};
use super::{Crate, CrateKind, Features, Package, Project, identifier};

#[derive(Debug)]
pub(super) struct Dependency {
    /// Its key in the manifest.
    pub(super) key: String,
    /// `None` for a registry or git dependency.
    pub(super) path: Option<PathBuf>,
    pub(super) optional: bool,
    /// The package's real name, if the key renames it.
    package: Option<String>,
    /// What it asks for, including `default`.
    features: Vec<String>,
    scope: Scope,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Scope {
    Always,
    /// Only on some targets, or only in tests.
    Sometimes,
    BuildScript,
}

type Candidate<'a> = (&'a Dependency, Arc<Package>);

pub(super) fn declared(manifest: &Manifest, root: &Manifest) -> Result<Vec<Dependency>> {
    let specific = manifest.target.values().map(|tables| (tables, Scope::Sometimes));
    let groups = [(&manifest.everywhere, Scope::Always)].into_iter().chain(specific);
    let tables = groups.flat_map(|(tables, scope)| {
        [
            (&tables.dependencies, scope),
            (&tables.dev_dependencies, Scope::Sometimes),
            (&tables.build_dependencies, Scope::BuildScript),
        ]
    });
    let entries = tables.flat_map(|(table, scope)| table.iter().map(move |entry| (entry, scope)));
    entries
        .map(|((key, entry), scope)| Dependency::new(key, entry, scope, manifest, root))
        .collect()
}

impl Dependency {
    fn new(
        key: &str,
        entry: &DependencyEntry,
        scope: Scope,
        manifest: &Manifest,
        root: &Manifest,
    ) -> Result<Self> {
        let own = entry.table();
        let (source, base) = if own.workspace {
            let shared = root.workspace.as_ref().and_then(|table| table.dependencies.get(key));
            let shared = shared.with_context(|| {
                format!("it inherits `{key}`, but no `[workspace.dependencies]` has it")
            })?;
            (shared.table(), &root.folder)
        } else {
            (own.clone(), &manifest.folder)
        };
        let mut features = [source.features, own.features].concat();
        if source.default_features != Some(false) || own.default_features == Some(true) {
            features.push("default".to_owned());
        }
        let path = source.path.map(|path| base.join(path));
        let (key, package) = (key.to_owned(), source.package);
        Ok(Self { key, path, optional: own.optional, package, features, scope })
    }

    fn has_key(&self, name: &str) -> bool {
        identifier(&self.key) == name
    }

    /// Whether code reaches `package` by `name` through this declaration.
    fn provides(&self, name: &str, package: &Package) -> bool {
        match &self.package {
            Some(real_name) => *real_name == package.name && self.has_key(name),
            None => self.key == package.name && package.library().is_some_and(|l| l.name == name),
        }
    }
}

impl Project {
    /// The library that `name` stands for in the code of `from`, or the reason why there is none.
    ///
    /// Its features are those that `from` turns on. Other crates may turn on more.
    pub(crate) fn dependency(&self, from: &Crate, name: &str) -> Result<Crate> {
        let package = from.package.as_ref().context("a lone file has no dependencies")?;
        if let Some(own) = package.library().filter(|own| own.name == name && own.root != from.root)
        {
            return Ok(Crate::new(package, own, from.features.clone(), &from.resolver));
        }
        let candidates = self.candidates(from, package, name)?;
        let Some((_, found)) = candidates.first() else {
            bail!("`{}` has no dependency named `{name}`", package.name);
        };
        ensure!(
            candidates.iter().all(|(_, other)| Arc::ptr_eq(found, other)),
            "`{name}` stands for different packages on different targets"
        );
        let library = found.library().with_context(|| format!("`{name}` has no library"))?;
        ensure!(library.kind != CrateKind::Macro, "`{name}` is a crate of procedural macros");
        let features = Features::closure(found, certain_features(from, &candidates), false);
        Ok(Crate::new(found, library, features, &from.resolver))
    }

    fn candidates<'a>(
        &self,
        from: &Crate,
        package: &'a Package,
        name: &str,
    ) -> Result<Vec<Candidate<'a>>> {
        // Unless it is renamed, only a dependency's own manifest tells what its library is called.
        let (local, remote): (Vec<_>, Vec<_>) = (package.dependencies.iter())
            .filter(|entry| entry.scope != Scope::BuildScript)
            .filter(|entry| entry.package.is_none() || entry.has_key(name))
            .partition(|entry| entry.path.is_some());
        let mut candidates = Vec::new();
        for entry in local {
            match entry.path.as_ref().map(|path| self.packages.package(path)) {
                Some(Ok(found)) if entry.provides(name, &found) => candidates.push((entry, found)),
                Some(Err(error)) if entry.has_key(name) => return Err(error),
                _ => {}
            }
        }
        if remote.iter().any(|entry| candidates.is_empty() || entry.has_key(name)) {
            for folder in from.resolver.locate(package, name)? {
                let found = self.packages.package(folder)?;
                let entries = remote.iter().filter(|entry| entry.provides(name, &found));
                candidates.extend(entries.map(|&entry| (entry, Arc::clone(&found))));
            }
        }
        Ok(candidates)
    }
}

/// The features that are asked for whichever of the declarations applies.
fn certain_features<'a>(from: &'a Crate, candidates: &[Candidate<'a>]) -> BTreeSet<&'a str> {
    let always = candidates.iter().find(|(entry, _)| entry.scope == Scope::Always);
    let requests = always.map_or(candidates, std::slice::from_ref).iter().map(|&(entry, _)| {
        let listed = entry.features.iter().map(String::as_str);
        listed.chain(from.features.forwarded_to(&entry.key)).collect::<BTreeSet<_>>()
    });
    requests.reduce(|common, request| &common & &request).unwrap_or_default()
}

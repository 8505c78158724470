//! The crate that an extern name stands for.

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};

use super::cargo::TreeEdges;
use super::features::{CargoFeatures, OtherFeatures};
use super::krate::Crate;
use super::package::{CrateKind, DependencyEntry, DependencyKind, Package, identifier};
use super::selection::Project;

/// An entry of a manifest, and the package that it leads to.
type DeclaredPackage<'a> = (&'a DependencyEntry, Arc<Package>);

impl DependencyEntry {
    fn has_key(&self, name: &str) -> bool {
        identifier(self.key()) == name
    }

    /// Whether code reaches `package` by `name` through this entry.
    fn provides(&self, name: &str, package: &Package) -> bool {
        let is_library = || package.library().is_some_and(|it| it.name == name);
        let has_name = if self.rename.is_some() { self.has_key(name) } else { is_library() };
        self.name == package.name && has_name
    }
}

/// Our own packages, whose macros the check knows without reading them.
const OWN_PACKAGES: [&str; 2] = ["llvm-intrinsics", "intrinsics-build"];

impl Crate {
    /// Whether its manifest gives a dependency this name. The packages that let the standard library
    /// depend on a crate go by `core` and the like, and are no others.
    pub(crate) fn has_own_crate_named(&self, name: &str) -> bool {
        let mut entries = self.package.iter().flat_map(|package| &package.dependencies);
        entries.any(|it| {
            it.has_key(name) && self.uses(it) && !it.name.starts_with("rustc-std-workspace-")
        })
    }

    fn uses(&self, entry: &DependencyEntry) -> bool {
        (entry.kind == Some(DependencyKind::Build)) == (self.kind == CrateKind::BuildScript)
    }
}

impl Project {
    /// The library of the package of `from`, and those of its path dependencies, each with the name
    /// that `from` has for it. One whose manifest can't be read stops cargo too, and is left out.
    pub(crate) fn local_libraries(&self, from: &Crate, with_dev: bool) -> Vec<(String, Crate)> {
        let Some(package) = &from.package else { return Vec::new() };
        let mut libraries = Vec::new();
        if let Some(own) = package.library()
            && from.kind != CrateKind::BuildScript
            && own.root() != from.root
        {
            let library = Crate::new(package, own, from.features.clone(), &from.build);
            libraries.push((own.name.clone(), library));
        }
        let is_wanted = |entry: &&DependencyEntry| {
            from.uses(entry)
                && (with_dev || entry.kind != Some(DependencyKind::Dev))
                && !OWN_PACKAGES.contains(&entry.name.as_str())
        };
        for entry in package.dependencies.iter().filter(is_wanted) {
            if let Some(found) = self.local_package(from, package, entry)
                && let Some(library) = found.library()
            {
                let requested = requested_features(from, entry);
                let features = CargoFeatures::closure(&found, requested, OtherFeatures::Open);
                let name = entry.rename.as_deref().map_or(library.name.clone(), identifier);
                libraries.push((name, Crate::new(&found, library, features, &from.build)));
            }
        }
        libraries
    }

    /// The package that an entry of `user` leads to by its path, or through a patch.
    fn local_package(
        &self,
        from: &Crate,
        user: &Package,
        entry: &DependencyEntry,
    ) -> Option<Arc<Package>> {
        if let Some(path) = &entry.path {
            return self.workspaces.package(path, from.workspace()).ok();
        }
        let resolver = &from.build.resolver;
        let patches = resolver.patches().iter().filter(|patch| patch.name == entry.name);
        let mut patched =
            patches.filter_map(|it| self.workspaces.package(&it.folder, from.workspace()).ok());
        // Cargo ignores a patch whose version doesn't fit. If it does not say, the patch counts.
        patched.find(|found| {
            let Some(library) = found.library() else { return false };
            let name = entry.rename.as_deref().map_or(library.name.clone(), identifier);
            let is_same =
                |it: &Arc<Package>| it.library().is_some_and(|it| it.root() == library.root());
            resolver.locate(user, &name).map_or(true, |used| used.iter().any(is_same))
        })
    }

    /// The library that `name` stands for in the code of `from`, or the reason why there is none.
    pub(crate) fn dependency(&self, from: &Crate, name: &str) -> Result<Crate> {
        let package = from.package.as_ref().context("a lone file has no dependencies")?;
        let is_script = from.kind == CrateKind::BuildScript;
        if let Some(own) = package
            .library()
            .filter(|own| own.name == name && !is_script && own.root() != from.root)
        {
            return Ok(Crate::new(package, own, from.features.clone(), &from.build));
        }
        let candidates = self.candidates(from, package, name)?;
        let Some((_, found)) = candidates.first() else {
            bail!("`{}` has no dependency named `{name}`", package.name);
        };
        ensure!(
            candidates.iter().all(|(_, other)| found.id == other.id),
            "`{name}` stands for different packages on different targets"
        );
        let library = found.library().with_context(|| format!("`{name}` has no library"))?;
        ensure!(library.kind != CrateKind::Macro, "`{name}` is a crate of procedural macros");
        let mut features =
            CargoFeatures::closure(found, certain_features(from, &candidates), OtherFeatures::Open);
        // Cargo builds it once, with the features that any of its users asks for. Another dependency may
        // be such a user, so cargo is asked about the features that are still undecided. What a build
        // script uses is built apart.
        let resolver = &from.build.resolver;
        let has_other_users = match &resolver.selected[..] {
            [only] => only.id != package.id || only.dependencies.len() > 1,
            _ => true,
        };
        if has_other_users && !is_script && features.open_among(found).next().is_some() {
            features = features.with(found, &resolver.least_features(found, TreeEdges::ForTarget));
        }
        Ok(Crate::new(found, library, features, &from.build))
    }

    /// The entries of `package`'s manifest by which the crate `from` may reach a library called `name`.
    fn candidates<'a>(
        &self,
        from: &Crate,
        package: &'a Package,
        name: &str,
    ) -> Result<Vec<DeclaredPackage<'a>>> {
        // Unless it is renamed, only a dependency's own manifest tells what its library is called.
        let (local, remote): (Vec<_>, Vec<_>) = (package.dependencies.iter())
            .filter(|entry| from.uses(entry))
            .filter(|entry| entry.rename.is_none() || entry.has_key(name))
            .partition(|entry| entry.path.is_some());
        // A library usually has its package's name. If one does, the other packages are not read.
        let is_key_of_local = local.iter().any(|entry| entry.has_key(name));
        let mut candidates = Vec::new();
        for entry in local.into_iter().filter(|entry| !is_key_of_local || entry.has_key(name)) {
            match entry.path.as_ref().map(|path| self.workspaces.package(path, from.workspace())) {
                Some(Ok(found)) if entry.provides(name, &found) => candidates.push((entry, found)),
                Some(Err(error)) if entry.has_key(name) => return Err(error),
                _ => {}
            }
        }
        let may_be_remote = candidates.is_empty() || remote.iter().any(|entry| entry.has_key(name));
        if may_be_remote && !remote.is_empty() {
            for found in from.build.resolver.locate(package, name)? {
                let entries = remote.iter().filter(|entry| entry.provides(name, &found));
                candidates.extend(entries.map(|&entry| (entry, Arc::clone(&found))));
            }
        }
        Ok(candidates)
    }
}

/// The features that `from` asks of a dependency, whichever of the entries applies to a build.
fn certain_features<'a>(from: &'a Crate, candidates: &[DeclaredPackage<'a>]) -> BTreeSet<&'a str> {
    let entries = || candidates.iter().map(|&(entry, _)| entry);
    let always_applies =
        |it: &&DependencyEntry| it.target.is_none() && it.kind != Some(DependencyKind::Dev);
    if let Some(entry) = entries().find(always_applies) {
        return requested_features(from, entry);
    }
    let requests = entries().map(|entry| requested_features(from, entry));
    requests.reduce(|common, request| &common & &request).unwrap_or_default()
}

/// The features that an entry lists, and those that the features of `from` turn on through it.
fn requested_features<'a>(from: &'a Crate, entry: &'a DependencyEntry) -> BTreeSet<&'a str> {
    let mut features = BTreeSet::from_iter(entry.features.iter().map(String::as_str));
    if entry.uses_default_features {
        features.insert("default");
    }
    features.extend(from.features.forwarded_to(entry.key()));
    features
}

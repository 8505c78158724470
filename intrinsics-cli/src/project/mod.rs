//! Finds the crates that the command line names, and on demand their dependencies.
//!
//! Manifests are read directly: that takes milliseconds, and works where cargo refuses. Cargo is
//! run only to learn where a registry or git dependency lies.

mod dependencies;
mod environment;
mod features;
mod manifest;
mod package;
mod resolver;
mod selection;
mod targets;
#[cfg(test)]
mod tests;
mod wildcard;
mod workspace;

use std::path::PathBuf;
use std::sync::Arc;

pub(crate) use features::Features;
pub(crate) use manifest::Edition;
pub(crate) use package::Package;
use package::Packages;
use resolver::Resolver;
pub(crate) use selection::Selection;
pub(crate) use targets::CrateKind;
use targets::CrateTarget;

/// The selected crates, and the manifests that have been read for them.
#[derive(Default)]
pub(crate) struct Project {
    crates: Vec<Crate>,
    packages: Packages,
}

/// A crate to read. Paths are absolute.
#[derive(Clone, Debug)]
pub(crate) struct Crate {
    /// The name of cargo's target, or the stem of a lone file.
    pub(crate) name: String,
    pub(crate) kind: CrateKind,
    pub(crate) root: PathBuf,
    pub(crate) edition: Edition,
    pub(crate) features: Features,
    /// `None` for a lone file.
    pub(crate) package: Option<Arc<Package>>,
    /// That of the selected workspace, also for a dependency: it decides versions and outputs.
    resolver: Arc<Resolver>,
}

impl Project {
    /// The selected crates: in the order of the paths, and each package's library first.
    pub(crate) fn crates(&self) -> &[Crate] {
        &self.crates
    }
}

impl Crate {
    /// That of its package, or else of its root.
    pub(crate) fn folder(&self) -> &std::path::Path {
        self.package
            .as_ref()
            .map_or_else(|| self.root.parent().unwrap_or(&self.root), |it| &it.folder)
    }

    /// Each feature that may be on or off, with this crate as it is when that one is on.
    pub(crate) fn with_each_open_feature(&self) -> Vec<(String, Self)> {
        let Some(package) = self.package.as_ref().filter(|_| !self.features.exact) else {
            return Vec::new();
        };
        let enabled = &self.features.enabled;
        let with = |feature: &String| {
            let requested = enabled.iter().chain([feature]).map(String::as_str);
            let features = Features::closure(package, requested, false);
            (feature.clone(), Self { features, ..self.clone() })
        };
        package.features.keys().filter(|feature| !enabled.contains(*feature)).map(with).collect()
    }

    /// Whether the files beside its root are meant to be its modules. Those beside a lone file, a
    /// test or an example are often crates or fixtures of their own.
    pub(crate) fn owns_its_folder(&self) -> bool {
        self.package.is_some()
            && matches!(self.kind, CrateKind::Lib | CrateKind::Macro | CrateKind::Bin)
    }

    fn new(
        package: &Arc<Package>,
        target: &CrateTarget,
        features: Features,
        resolver: &Arc<Resolver>,
    ) -> Self {
        Self {
            name: target.name.clone(),
            kind: target.kind,
            root: target.root.clone(),
            edition: target.edition,
            features,
            package: Some(Arc::clone(package)),
            resolver: Arc::clone(resolver),
        }
    }
}

/// The name of a package or a target as Rust code spells it.
fn identifier(name: &str) -> String {
    name.replace('-', "_")
}

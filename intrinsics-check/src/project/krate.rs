//! One crate to read.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use intrinsics_core::toolchain::Flags;
use intrinsics_source::Edition;

use super::configuration::Configuration;
use super::features::{CargoFeatures, OtherFeatures};
use super::package::{CrateKind, CrateTarget, Package, Workspace};
use super::profiles::{self, UnitProfile};
use super::resolver::CargoResolver;

/// A crate of a package, or a lone file. Its paths are absolute.
#[derive(Clone, Debug)]
pub(crate) struct Crate {
    /// The name of cargo's target, or the stem of a lone file.
    pub(crate) name: String,
    pub(crate) kind: CrateKind,
    pub(crate) root: PathBuf,
    pub(crate) edition: Edition,
    pub(crate) features: CargoFeatures,
    /// Whether the selection builds it with `cfg(test)` too.
    pub(crate) may_be_test: bool,
    /// Whether this is a library's second build, for a build script or a procedural macro.
    pub(crate) is_host_copy: bool,
    /// `None` for a lone file.
    pub(crate) package: Option<Arc<Package>>,
    pub(super) build: SharedBuild,
}

/// What a selected crate hands down to its dependencies, as it does in cargo.
#[derive(Clone, Debug)]
pub(super) struct SharedBuild {
    pub(super) resolver: Arc<CargoResolver>,
    pub(super) configuration: Arc<Configuration>,
}

impl Crate {
    pub(super) fn new(
        package: &Arc<Package>,
        target: &CrateTarget,
        features: CargoFeatures,
        build: &SharedBuild,
    ) -> Self {
        Self {
            name: target.name.clone(),
            kind: target.kind,
            root: target.root(),
            edition: target.edition(),
            features,
            may_be_test: true,
            is_host_copy: false,
            package: Some(Arc::clone(package)),
            build: build.clone(),
        }
    }

    /// The library as it is built for the build scripts and procedural macros that use it.
    pub(crate) fn host_copy(&self) -> Self {
        Self { may_be_test: false, is_host_copy: true, ..self.clone() }
    }

    /// The folder of its package. For a lone file, the folder that holds the file.
    pub(crate) fn folder(&self) -> &Path {
        match &self.package {
            Some(package) => package.folder(),
            None => self.root.parent().unwrap_or(&self.root),
        }
    }

    /// The selected workspace, also for a dependency.
    pub(crate) fn workspace(&self) -> &Workspace {
        &self.build.resolver.workspace
    }

    pub(crate) fn configuration(&self) -> &Configuration {
        &self.build.configuration
    }

    /// How each profile compiles it. If cargo does not say, a debug build stands for them all.
    pub(crate) fn profiles(&self) -> Vec<UnitProfile> {
        let known = self.package.as_ref().map(|it| self.build.resolver.profiles(it, self.kind));
        known.filter(|it| !it.is_empty()).unwrap_or_else(|| vec![UnitProfile::debug()])
    }

    /// Whether the `rustflags` of some profile choose a processor or target features for it.
    pub(crate) fn has_features_from_profile(&self) -> bool {
        if self.package.is_none() || !profiles::may_have_rustflags(&self.workspace().root) {
            return false;
        }
        let mut flags = Flags::default();
        for profile in self.profiles() {
            flags.read(profile.rustflags.iter().map(String::as_str));
        }
        flags.cpu.is_some() || !flags.features.is_empty()
    }

    /// Each feature that may be on or off, with this crate as it is when that one is on.
    pub(crate) fn with_each_open_feature(&self) -> Vec<(String, Self)> {
        let Some(package) = &self.package else { return Vec::new() };
        let with = |feature: &String| {
            let requested = self.features.enabled.iter().chain([feature]).map(String::as_str);
            let features = CargoFeatures::closure(package, requested, OtherFeatures::Open);
            (feature.clone(), Self { features, ..self.clone() })
        };
        self.features.open_among(package).map(with).collect()
    }

    /// Whether the files beside its root are meant to be its modules. The files beside a lone file,
    /// a test or an example are often crates or fixtures of their own.
    pub(crate) fn owns_its_folder(&self) -> bool {
        self.package.is_some()
            && matches!(self.kind, CrateKind::Lib | CrateKind::Macro | CrateKind::Bin)
    }
}

//! From paths and cargo's flags to the crates to read.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};

use super::manifest::{self, FILE_NAME};
use super::package::Packages;
use super::resolver::Resolver;
use super::{Crate, CrateKind, Edition, Features, Package, Project, wildcard};

/// What the command line says about which crates to read. The flags mean what they mean to cargo.
#[derive(clap::Args, Clone, Debug, Default)]
pub(crate) struct Selection {
    /// A package or workspace folder, a Cargo.toml, a crate root, or to check a .ll or .bc file
    /// [default: the current package]
    #[arg(value_name = "PATH")]
    pub(crate) paths: Vec<PathBuf>,
    /// The Cargo.toml to start from
    #[arg(long, value_name = "FILE", help_heading = "Packages")]
    pub(crate) manifest_path: Option<PathBuf>,
    /// Read this member of the workspace (repeatable)
    #[arg(short, long = "package", value_name = "SPEC", help_heading = "Packages")]
    pub(crate) packages: Vec<String>,
    /// Read every member of the workspace
    #[arg(long, help_heading = "Packages")]
    pub(crate) workspace: bool,
    /// Features that are on, between commas or spaces; the others may be on or off
    #[arg(short = 'F', long, help_heading = "Packages")]
    pub(crate) features: Vec<String>,
    /// Turn every feature on
    #[arg(long, help_heading = "Packages")]
    pub(crate) all_features: bool,
    /// Leave the default features off
    #[arg(long, help_heading = "Packages")]
    pub(crate) no_default_features: bool,
}

/// What a path stands for.
enum Unit {
    /// All crates of a package, or only the one with this root.
    Package(Arc<Package>, Option<PathBuf>),
    LoneFile(PathBuf),
}

impl Project {
    pub(crate) fn load(selection: &Selection) -> Result<Self> {
        let packages = Packages::default();
        let mut units = Vec::new();
        for path in selection.starting_points()? {
            units.extend(selection.units(&packages, &path)?);
        }
        selection.check_packages(&units)?;
        selection.check_features(&units)?;

        let mut resolvers = HashMap::new();
        let mut crates = Vec::new();
        for unit in &units {
            match unit {
                Unit::LoneFile(root) => crates.push(selection.lone_crate(root)),
                Unit::Package(package, only) => {
                    let root = &package.workspace_root;
                    let resolver =
                        resolvers.entry(root).or_insert_with(|| Resolver::new(root).into());
                    crates.extend(selection.crates(package, only.as_deref(), resolver)?);
                }
            }
        }
        let mut seen = HashSet::new();
        crates.retain(|krate| {
            seen.insert((krate.root.clone(), krate.package.as_ref().map(|p| p.folder.clone())))
        });
        Ok(Self { crates, packages })
    }
}

impl Selection {
    /// Whether the command line names a crate, rather than leaving it to the current folder.
    pub(crate) fn names_something(&self) -> bool {
        self.workspace
            || self.manifest_path.is_some()
            || !(self.paths.is_empty() && self.packages.is_empty())
    }

    fn starting_points(&self) -> Result<Vec<PathBuf>> {
        if let Some(path) = &self.manifest_path {
            ensure!(path.ends_with(FILE_NAME), "`{}` is not a `{FILE_NAME}`", path.display());
        }
        let given = Vec::from_iter(self.paths.iter().chain(&self.manifest_path).cloned());
        if !given.is_empty() {
            return Ok(given);
        }
        let here = std::env::current_dir().context("could not read the current folder")?;
        let folder = manifest::enclosing_folders(&here).next().with_context(|| {
            format!("could not find `{FILE_NAME}` in `{}` or any folder above", here.display())
        })?;
        Ok(vec![folder.to_owned()])
    }

    fn units(&self, packages: &Packages, given: &Path) -> Result<Vec<Unit>> {
        let mut path = manifest::canonical(given)?;
        if path.is_file() && path.extension().is_some_and(|extension| extension == "rs") {
            return Ok(vec![file_unit(packages, path)?]);
        } else if path.ends_with(FILE_NAME) {
            path.pop();
        } else if !path.is_dir() {
            bail!("`{}` is not a folder, a `{FILE_NAME}` or a `.rs` file", given.display());
        }
        let manifest = packages.manifest(&path)?;
        let mut chosen = if self.workspace || !self.packages.is_empty() {
            packages.members(&*packages.workspace_root(&manifest)?)?
        } else {
            packages.default_members(&manifest)?
        };
        ensure!(!chosen.is_empty(), "`{}` has no packages", manifest.path().display());
        if !self.workspace && !self.packages.is_empty() {
            chosen.retain(|package| self.packages.iter().any(|spec| is_named(package, spec)));
        }
        Ok(chosen.into_iter().map(|package| Unit::Package(package, None)).collect())
    }

    fn check_packages(&self, units: &[Unit]) -> Result<()> {
        let is_found = |spec| units.iter().filter_map(Unit::package).any(|p| is_named(p, spec));
        let Some(spec) = self.packages.iter().find(|spec| !is_found(spec)) else { return Ok(()) };
        let places = self.starting_points()?;
        let places = Vec::from_iter(places.iter().map(|path| path.to_string_lossy()));
        bail!("no package `{spec}` in the workspace of `{}`", places.join("` or `"))
    }

    /// A lone file takes any feature, since nothing declares its features.
    fn check_features(&self, units: &[Unit]) -> Result<()> {
        let Some(packages) = units.iter().map(Unit::package).collect::<Option<Vec<_>>>() else {
            return Ok(());
        };
        let is_known = |feature| packages.iter().any(|p| request(p, feature).is_some());
        let Some(feature) = self.listed_features().find(|feature| !is_known(feature)) else {
            return Ok(());
        };
        let manifests = Vec::from_iter(packages.iter().map(|p| p.manifest_path.to_string_lossy()));
        bail!("no feature `{feature}` in `{}`", manifests.join("` or `"))
    }

    fn listed_features(&self) -> impl Iterator<Item = &str> {
        self.features.iter().flat_map(|list| list.split([',', ' '])).filter(|name| !name.is_empty())
    }

    fn lone_crate(&self, root: &Path) -> Crate {
        let exact = self.no_default_features && !self.all_features;
        Crate {
            name: root.file_stem().unwrap_or_default().to_string_lossy().into_owned(),
            kind: CrateKind::Lib,
            root: root.to_owned(),
            edition: Edition::E2024,
            features: Features::literal(self.listed_features().map(str::to_owned), exact),
            package: None,
            resolver: Resolver::new(root.parent().unwrap_or(root)).into(),
        }
    }

    fn crates(
        &self,
        package: &Arc<Package>,
        only: Option<&Path>,
        resolver: &Arc<Resolver>,
    ) -> Result<Vec<Crate>> {
        let exact = self.all_features || self.no_default_features;
        let all = package.features.keys().filter(|_| self.all_features).map(String::as_str);
        let listed = self.listed_features().filter_map(|feature| request(package, feature));
        let requested = Vec::from_iter(all.chain(listed));
        let given = Features::closure(package, requested.iter().copied(), exact);

        let mut crates = Vec::new();
        for target in package.targets.iter().filter(|t| only.is_none_or(|root| t.root == root)) {
            // A crate is built only with its required features, so in its code they are on.
            let required = target.required_features.iter().map(String::as_str);
            let features = Features::closure(package, required.chain(requested.clone()), exact);
            if exact && features.enabled != given.enabled && only.is_none() {
                continue;
            }
            ensure!(
                target.root.is_file(),
                "`{}` names the {} `{}`, but there is no `{}`",
                package.manifest_path.display(),
                target.kind.name(),
                target.name,
                target.root.display()
            );
            crates.push(Crate::new(package, target, features, resolver));
        }
        Ok(crates)
    }
}

impl Unit {
    fn package(&self) -> Option<&Package> {
        match self {
            Self::Package(package, _) => Some(package),
            Self::LoneFile(_) => None,
        }
    }
}

fn file_unit(packages: &Packages, file: PathBuf) -> Result<Unit> {
    let folder = manifest::enclosing_folders(&file).next();
    if let Some(folder) = folder
        && packages.manifest(folder)?.package.is_some()
    {
        let package = packages.package(folder)?;
        if package.targets.iter().any(|target| target.root == file) {
            return Ok(Unit::Package(package, Some(file)));
        }
    }
    Ok(Unit::LoneFile(file))
}

/// Whether a value of `-p` names the package: by a pattern, as `name@version`, or by its id.
fn is_named(package: &Package, spec: &str) -> bool {
    let (name, version) = spec.split_once('@').unwrap_or((spec, &package.version));
    let has_version = format!("{}.", package.version).starts_with(&format!("{version}."));
    (wildcard::matches(name, &package.name) && has_version) || spec == package.id()
}

/// What an item of `--features` asks of this package, if it is meant for it.
fn request<'a>(package: &Package, item: &'a str) -> Option<&'a str> {
    let declared =
        |name: &'a str| (name == "default" || package.features.contains_key(name)).then_some(name);
    let Some((owner, feature)) = item.split_once('/') else { return declared(item) };
    if package.dependencies.iter().any(|entry| entry.key == owner.trim_end_matches('?')) {
        return Some(item);
    }
    declared(feature).filter(|_| owner == package.name)
}

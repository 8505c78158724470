//! From paths and cargo's flags to the crates to read.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use intrinsics_core::prose::Visible;
use intrinsics_source::Edition;

use super::configuration::Configuration;
use super::features::{CargoFeatures, OtherFeatures};
use super::krate::{Crate, SharedBuild};
use super::members::enclosing_folders;
use super::package::{BrokenMember, CrateKind, CrateTarget, MANIFEST, Package, Workspace};
use super::resolver::CargoResolver;
use super::wildcard;
use super::workspaces::Workspaces;
use crate::options::{Kinds, Selection};
use crate::paths::canonical;
use crate::session::Session;

/// The selected crates, and the workspaces that have been read for them.
pub(crate) struct Project {
    /// In the order of the paths, and each package's library first.
    pub(crate) crates: Vec<Crate>,
    /// Why a selected package or crate can't be read. The others still are.
    pub(crate) failures: Vec<String>,
    /// `OUT_DIR` and the variables that a build script has set, by its package's id. Only `--build` has them.
    pub(crate) built_variables: HashMap<String, Vec<(String, String)>>,
    pub(super) workspaces: Workspaces,
}

/// What a path stands for.
struct StartingPoint {
    workspace: Arc<Workspace>,
    /// Empty for a lone file.
    packages: Vec<Arc<Package>>,
    /// Set if the path is one crate's root.
    root: Option<PathBuf>,
}

impl Project {
    pub(crate) fn empty(session: &Arc<Session>) -> Self {
        Self {
            crates: Vec::new(),
            failures: Vec::new(),
            built_variables: HashMap::new(),
            workspaces: Workspaces::new(Arc::clone(session)),
        }
    }

    /// Finds the crates that the flags select. `targets` are the values of `--target`.
    pub(crate) fn load(
        selection: &Selection,
        targets: &[String],
        session: &Arc<Session>,
    ) -> Result<Self> {
        ensure!(
            selection.workspace || selection.exclude.is_empty(),
            "`--exclude` needs `--workspace`"
        );
        let (mut project, paths) = (Self::empty(session), starting_points(selection)?);
        let starts =
            paths.iter().map(|path| project.start(selection, path)).collect::<Result<Vec<_>>>()?;
        if project.failures.is_empty() {
            check_packages(selection, &starts, &paths)?;
            check_features(selection, &starts)?;
        }
        for spec in &selection.exclude {
            if !starts.iter().any(|start| has_member(&start.workspace, spec)) {
                session.events.warning(&format!("no package `{spec}` to exclude"));
            }
        }
        for start in starts {
            project.add_all(selection, targets, start);
        }
        let mut seen = HashSet::new();
        project.crates.retain(|it| {
            seen.insert((it.root.clone(), it.package.as_ref().map(|it| it.id.clone())))
        });
        let has_crates = project.crates.iter().any(|it| it.kind != CrateKind::BuildScript);
        let is_narrowed = selection.kinds != Kinds::default() || !selection.exclude.is_empty();
        ensure!(
            has_crates || !is_narrowed || !project.failures.is_empty(),
            "the flags select no crate in {}",
            listed(&paths)
        );
        Ok(project)
    }

    /// Finds the workspace of a path, and the packages that the flags select in it.
    fn start(&mut self, selection: &Selection, given: &Path) -> Result<StartingPoint> {
        let mut path = canonical(given)?;
        if path.is_file() && path.extension().is_some_and(|extension| extension == "rs") {
            return self.start_at_file(path);
        } else if path.ends_with(MANIFEST) {
            path.pop();
        } else if !path.is_dir() {
            bail!("`{}` is not a folder, a `{MANIFEST}` or a `.rs` file", given.visible());
        }
        let workspace = self.workspaces.of(&path)?;
        ensure!(
            !workspace.packages.is_empty() || !workspace.broken.is_empty(),
            "`{}` has no packages",
            path.join(MANIFEST).visible()
        );
        let is_chosen = |package: &&Arc<Package>| is_selected(selection, &workspace, package);
        let packages = workspace.packages.iter().filter(is_chosen).cloned().collect();
        for member in &workspace.broken {
            if may_be_selected(selection, &workspace, member) {
                self.failures.push(member.error.to_string());
            }
        }
        Ok(StartingPoint { workspace, packages, root: None })
    }

    /// A file belongs to a package only as the root of one of its crates.
    fn start_at_file(&self, file: PathBuf) -> Result<StartingPoint> {
        let Some(folder) = enclosing_folders(&file).next() else {
            return Ok(StartingPoint {
                workspace: Arc::default(),
                packages: Vec::new(),
                root: Some(file),
            });
        };
        let workspace = self.workspaces.of(folder)?;
        workspace.ensure_readable(folder)?;
        let owner =
            workspace.package_in(folder).filter(|it| it.targets.iter().any(|it| it.root() == file));
        Ok(StartingPoint { packages: Vec::from_iter(owner.cloned()), workspace, root: Some(file) })
    }

    /// Adds the crates of a starting point, and a failure for each package that can't be added.
    fn add_all(&mut self, selection: &Selection, targets: &[String], start: StartingPoint) {
        let StartingPoint { workspace, packages, root } = start;
        let resolver =
            Arc::new(CargoResolver::new(workspace, packages.clone(), selection, targets));
        let mut results = Vec::new();
        if let Some(file) = &root
            && packages.is_empty()
        {
            results.push(self.add_lone(selection, file, &resolver));
        }
        for package in &packages {
            results.push(self.add(selection, package, root.as_deref(), &resolver));
        }
        let errors = results.into_iter().filter_map(Result::err);
        self.failures.extend(errors.map(|error| format!("{error:#}")));
    }

    /// Adds a file that is the root of no package's crate.
    fn add_lone(
        &mut self,
        selection: &Selection,
        root: &Path,
        resolver: &Arc<CargoResolver>,
    ) -> Result<()> {
        let is_exact = selection.no_default_features && !selection.all_features;
        let others = if is_exact { OtherFeatures::Off } else { OtherFeatures::Open };
        self.crates.push(Crate {
            name: root.file_stem().unwrap_or_default().to_string_lossy().into_owned(),
            kind: CrateKind::Lib,
            root: root.to_owned(),
            edition: selection.edition.map_or(Edition::LATEST, Edition::nearest),
            features: CargoFeatures::literal(
                selection.listed_features().map(str::to_owned),
                others,
            ),
            may_be_test: selection.kinds.builds_tests(),
            is_host_copy: false,
            package: None,
            build: shared_build(root.parent().unwrap_or(root), resolver)?,
        });
        Ok(())
    }

    /// Adds a package's crates, or `only` the one with this root.
    fn add(
        &mut self,
        selection: &Selection,
        package: &Arc<Package>,
        only: Option<&Path>,
        resolver: &Arc<CargoResolver>,
    ) -> Result<()> {
        let build = shared_build(package.folder(), resolver)?;
        let given = CargoFeatures::selected(package, selection, resolver);
        let is_chosen = |target: &&CrateTarget| match only {
            Some(root) => target.root() == root,
            None => selection.kinds.selects(target),
        };
        for target in package.targets.iter().filter(is_chosen) {
            // A crate is built only with its required features, so in its code they are on.
            let features = given.with(package, &target.required_features);
            if only.is_none() && !features.enabled.iter().all(|name| given.may_have(name)) {
                continue;
            }
            let krate = Crate::new(package, target, features, &build);
            if !krate.root.is_file() {
                let (manifest, kind, root) =
                    (package.manifest_path.visible(), target.kind.name(), krate.root.visible());
                self.failures.push(format!(
                    "`{manifest}` names the {kind} `{}`, but there is no `{root}`",
                    target.name
                ));
                continue;
            }
            let may_be_test = selection.kinds.builds_tests()
                && target.kind != CrateKind::BuildScript
                || matches!(target.kind, CrateKind::Test | CrateKind::Bench);
            self.crates.push(Crate { may_be_test, ..krate });
        }
        Ok(())
    }
}

impl Kinds {
    /// As in cargo, whatever is built brings the library and the build script with it.
    fn selects(self, target: &CrateTarget) -> bool {
        let by_kind = match target.kind {
            CrateKind::Lib | CrateKind::Macro | CrateKind::BuildScript => true,
            CrateKind::Bin => self.bins || self.benches,
            CrateKind::Example => self.examples,
            CrateKind::Test => false,
            CrateKind::Bench => self.benches,
        };
        self.selects_all() || by_kind || self.tests && target.test
    }
}

fn shared_build(folder: &Path, resolver: &Arc<CargoResolver>) -> Result<SharedBuild> {
    Ok(SharedBuild {
        resolver: Arc::clone(resolver),
        configuration: Arc::new(Configuration::load(folder)?),
    })
}

/// The paths that were given, or else the nearest folder with a manifest.
fn starting_points(selection: &Selection) -> Result<Vec<PathBuf>> {
    if let Some(path) = &selection.manifest_path {
        ensure!(path.ends_with(MANIFEST), "`{}` is not a `{MANIFEST}`", path.visible());
    }
    let given = Vec::from_iter(selection.given_paths().cloned());
    if !given.is_empty() {
        return Ok(given);
    }
    let here = std::env::current_dir().context("could not read the current folder")?;
    let folder = enclosing_folders(&here).next().with_context(|| {
        format!("could not find `{MANIFEST}` in `{}` or any folder above", here.visible())
    })?;
    Ok(vec![folder.to_owned()])
}

/// Fails if a value of `-p` names no package.
fn check_packages(
    selection: &Selection,
    starts: &[StartingPoint],
    paths: &[PathBuf],
) -> Result<()> {
    let is_found = |spec| starts.iter().flat_map(|it| &it.packages).any(|it| is_named(it, spec));
    let Some(spec) = selection.packages.iter().find(|spec| !is_found(spec)) else { return Ok(()) };
    bail!("no package `{spec}` in the workspace of {}", listed(paths))
}

/// Fails if no selected package has a feature that `--features` lists.
fn check_features(selection: &Selection, starts: &[StartingPoint]) -> Result<()> {
    // A lone file takes any feature, since nothing declares its features.
    let has_lone_file = starts.iter().any(|it| it.root.is_some() && it.packages.is_empty());
    let packages = || starts.iter().flat_map(|it| &it.packages);
    let is_known = |feature| has_lone_file || packages().any(|it| it.request(feature).is_some());
    let Some(feature) = selection.listed_features().find(|it| !is_known(it)) else { return Ok(()) };
    bail!("no feature `{feature}` in {}", listed(packages().map(|it| &it.manifest_path)))
}

fn listed<'a>(paths: impl IntoIterator<Item = &'a PathBuf>) -> String {
    Vec::from_iter(paths.into_iter().map(|path| format!("`{}`", path.visible()))).join(" or ")
}

/// Whether `--workspace`, `--exclude` and `-p` select a member.
fn is_selected(selection: &Selection, workspace: &Workspace, package: &Package) -> bool {
    if selection.workspace {
        !selection.exclude.iter().any(|spec| is_named(package, spec))
    } else if selection.packages.is_empty() {
        workspace.workspace_default_members.contains(&package.id)
    } else {
        selection.packages.iter().any(|spec| is_named(package, spec))
    }
}

/// Whether the flags may select a member whose name is not known. `--exclude` goes by its folder,
/// and `-p` may mean it with a pattern, or with a name that no other member has.
fn may_be_selected(selection: &Selection, workspace: &Workspace, member: &BrokenMember) -> bool {
    let is_claimed = |spec| workspace.packages.iter().any(|package| is_named(package, spec));
    if selection.workspace {
        !selection.exclude.iter().any(|spec| member.folder.ends_with(spec))
    } else if selection.packages.is_empty() {
        member.is_default
    } else {
        selection.packages.iter().any(|spec| wildcard::is_pattern(spec) || !is_claimed(spec))
    }
}

/// Whether a value of `--exclude` names a member, or the folder of a broken one.
fn has_member(workspace: &Workspace, spec: &str) -> bool {
    workspace.packages.iter().any(|package| is_named(package, spec))
        || workspace.broken.iter().any(|member| member.folder.ends_with(spec))
}

/// Whether a value of `-p` names the package: by a pattern, as `name@version`, or by its id.
fn is_named(package: &Package, spec: &str) -> bool {
    let (name, version) = spec.split_once('@').unwrap_or((spec, &package.version));
    let has_version = format!("{}.", package.version).starts_with(&format!("{version}."));
    (wildcard::matches(name, &package.name) && has_version) || spec == package.id
}

//! What cargo makes of one workspace's dependencies. Each question is asked once, and only if needed.

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use anyhow::{Result, anyhow, bail};

use super::cargo::{self, BuiltFeatures};
use super::package::{Package, Workspace};
use crate::options::Selection;

/// Targets that share no architecture, system, vendor, width or byte order. What is on for them all
/// is taken to be on everywhere.
const UNLIKE_TARGETS: [&str; 4] = [
    "powerpc64-unknown-linux-gnu",
    "i686-pc-windows-msvc",
    "aarch64-apple-darwin",
    "wasm32-unknown-unknown",
];

/// The edges and the target of a `cargo tree`.
type TreeQuery = (&'static str, Option<String>);

#[derive(Debug)]
pub(super) struct CargoResolver {
    pub(super) workspace: Arc<Workspace>,
    /// The members that are built together.
    pub(super) selected: Vec<Arc<Package>>,
    selection: Selection,
    graph: OnceLock<Result<Workspace>>,
    /// Those that the run names.
    targets: Vec<String>,
    builds: Mutex<HashMap<TreeQuery, Option<BuiltFeatures>>>,
}

impl CargoResolver {
    pub(super) fn new(
        workspace: Arc<Workspace>,
        selected: Vec<Arc<Package>>,
        selection: &Selection,
        targets: &[String],
    ) -> Self {
        Self {
            workspace,
            selected,
            selection: selection.clone(),
            graph: OnceLock::new(),
            targets: targets.to_vec(),
            builds: Mutex::default(),
        }
    }

    /// The packages that `from` calls `name`.
    pub(super) fn locate(&self, from: &Package, name: &str) -> Result<Vec<Arc<Package>>> {
        if let Some(refusal) = &self.workspace.refusal {
            bail!("could not locate `{name}`: {refusal}");
        }
        let graph = self.graph.get_or_init(|| cargo::graph(&self.workspace.root, &self.selection));
        let graph =
            graph.as_ref().map_err(|error| anyhow!("could not locate `{name}`: {error:#}"))?;
        let nodes = graph.resolve.iter().flat_map(|it| &it.nodes).filter(|node| node.id == from.id);
        let edges = nodes.flat_map(|node| &node.deps).filter(|edge| edge.name == name);
        Ok(edges
            .filter_map(|edge| graph.packages.iter().find(|it| it.id == edge.pkg).cloned())
            .collect())
    }

    /// The features of a package that are on for every target, as far as cargo says. With
    /// `on_host_too`, they are also on where a build script or a proc-macro uses the package.
    pub(super) fn least_features(&self, package: &Package, on_host_too: bool) -> BTreeSet<String> {
        let edges = if on_host_too { "normal,build" } else { "normal,no-proc-macro" };
        let mut members = self.workspace.packages.iter().flat_map(|it| &it.dependencies);
        let targets = match &self.targets[..] {
            [] if members.any(|it| it.target.is_some()) => UNLIKE_TARGETS.map(Some).to_vec(),
            [] => vec![None],
            named => named.iter().map(|it| Some(it.as_str())).collect(),
        };
        let builds = targets
            .into_iter()
            .map(|it| self.builds(package, edges, it))
            .collect::<Option<Vec<_>>>();
        builds.into_iter().flatten().flatten().reduce(|a, b| &a & &b).unwrap_or_default()
    }

    /// Those that are on in some build, such as of the tests or for one target, if cargo says.
    pub(super) fn most_features(&self, package: &Package) -> Option<BTreeSet<String>> {
        let kinds = self.selection.kinds;
        let edges = if kinds.builds_tests() || kinds.examples {
            "normal,build,dev"
        } else {
            "normal,build"
        };
        let targets = if self.targets.is_empty() { &["all".to_owned()] } else { &self.targets[..] };
        let builds = targets
            .iter()
            .map(|it| self.builds(package, edges, Some(it)))
            .collect::<Option<Vec<_>>>()?;
        Some(builds.into_iter().flatten().flatten().collect())
    }

    fn builds(
        &self,
        package: &Package,
        edges: &'static str,
        target: Option<&str>,
    ) -> Option<Vec<BTreeSet<String>>> {
        if self.workspace.refusal.is_some() {
            return None;
        }
        let ids = self.selected.iter().map(|package| package.id.as_str());
        let ask = || cargo::builds(&self.workspace.root, ids, &self.selection, edges, target).ok();
        let mut known = self.builds.lock().unwrap_or_else(PoisonError::into_inner);
        let builds = known.entry((edges, target.map(str::to_owned))).or_insert_with(ask);
        Some(builds.as_ref()?.of(package).to_vec())
    }
}

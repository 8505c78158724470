//! What cargo makes of one workspace's dependencies. Each question is asked once, and only if needed.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use anyhow::{Result, anyhow, bail};
use elsa::sync::FrozenMap;

use super::cargo::{self, BuiltFeatures, TreeEdges, TreeQuery, TreeTargets};
use super::package::{CrateKind, Package, Workspace};
use super::patches::{self, Patch};
use super::profiles::{self, GraphUnit, UnitProfile};
use crate::options::Selection;

/// Targets that share no architecture, system, vendor, width or byte order. What is on for them all
/// is taken to be on everywhere.
const UNLIKE_TARGETS: [&str; 4] = [
    "powerpc64-unknown-linux-gnu",
    "i686-pc-windows-msvc",
    "aarch64-apple-darwin",
    "wasm32-unknown-unknown",
];

#[derive(Debug)]
pub(super) struct CargoResolver {
    pub(super) workspace: Arc<Workspace>,
    /// The members that are built together.
    pub(super) selected: Vec<Arc<Package>>,
    selection: Selection,
    graph: OnceLock<Result<Workspace>>,
    /// What every profile compiles. It is empty if cargo does not say.
    units: OnceLock<Vec<GraphUnit>>,
    patches: OnceLock<Vec<Patch>>,
    /// The targets that the run names.
    targets: Vec<String>,
    /// `None` where cargo could not answer.
    builds: FrozenMap<TreeQuery, Box<Option<BuiltFeatures>>>,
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
            units: OnceLock::new(),
            patches: OnceLock::new(),
            targets: targets.to_vec(),
            builds: FrozenMap::new(),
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

    /// The features of a package that are on in every build along these edges, for every target.
    /// There are none if cargo does not say.
    pub(super) fn least_features(&self, package: &Package, edges: TreeEdges) -> BTreeSet<String> {
        let mut dependencies = self.workspace.packages.iter().flat_map(|it| &it.dependencies);
        let targets = if !self.targets.is_empty() {
            self.named_targets()
        } else if dependencies.any(|it| it.target.is_some()) {
            UNLIKE_TARGETS.map(|triple| TreeTargets::One(triple.to_owned())).into()
        } else {
            vec![TreeTargets::Default]
        };
        let builds = self.builds(package, edges, targets).unwrap_or_default();
        builds.into_iter().cloned().reduce(|common, build| &common & &build).unwrap_or_default()
    }

    /// The features of a package that are on in some build, such as of the tests or for one target.
    /// `None` if cargo does not say.
    pub(super) fn most_features(&self, package: &Package) -> Option<BTreeSet<String>> {
        let kinds = self.selection.kinds;
        let edges = if kinds.builds_tests() || kinds.examples {
            TreeEdges::WithHostAndTests
        } else {
            TreeEdges::WithHost
        };
        let targets =
            if self.targets.is_empty() { vec![TreeTargets::All] } else { self.named_targets() };
        Some(self.builds(package, edges, targets)?.into_iter().flatten().cloned().collect())
    }

    /// How the profiles compile a package's crates of one kind. There are none if cargo does not say.
    pub(super) fn profiles(&self, package: &Package, kind: CrateKind) -> Vec<UnitProfile> {
        let ask = || profiles::units(&self.workspace.root, &self.selection).unwrap_or_default();
        let units = self.units.get_or_init(ask).iter().filter(|it| it.stands_for(package, kind));
        units.map(|unit| unit.profile.clone()).collect()
    }

    pub(super) fn patches(&self) -> &[Patch] {
        self.patches.get_or_init(|| patches::read(&self.workspace.root))
    }

    fn named_targets(&self) -> Vec<TreeTargets> {
        self.targets.iter().cloned().map(TreeTargets::One).collect()
    }

    /// The features of each build of a package for these targets. `None` if cargo does not say.
    fn builds(
        &self,
        package: &Package,
        edges: TreeEdges,
        each: Vec<TreeTargets>,
    ) -> Option<Vec<&BTreeSet<String>>> {
        if self.workspace.refusal.is_some() {
            return None;
        }
        let ask = |query: &TreeQuery| {
            let ids = self.selected.iter().map(|package| package.id.as_str());
            Box::new(cargo::builds(&self.workspace.root, ids, &self.selection, query).ok())
        };
        let mut builds = Vec::new();
        for targets in each {
            let answer = self.builds.insert_with_key(TreeQuery { edges, targets }, ask);
            builds.extend(answer.as_ref()?.of(package));
        }
        Some(builds)
    }
}

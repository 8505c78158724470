//! What cargo makes of one workspace's dependencies. Each question is asked once, and only if needed.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use anyhow::{Result, anyhow, bail};

use super::cargo::{self, Enabled};
use super::package::{Package, Workspace};
use crate::options::Selection;

#[derive(Debug)]
pub(super) struct Resolver {
    pub(super) workspace: Arc<Workspace>,
    /// The members that are built together.
    pub(super) selected: Vec<Arc<Package>>,
    selection: Selection,
    graph: OnceLock<Result<Workspace>>,
    features: [OnceLock<Option<Enabled>>; 2],
}

impl Resolver {
    pub(super) fn new(
        workspace: Arc<Workspace>,
        selected: Vec<Arc<Package>>,
        selection: &Selection,
    ) -> Self {
        Self {
            workspace,
            selected,
            selection: selection.clone(),
            graph: OnceLock::new(),
            features: Default::default(),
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

    /// The features of a package that are on in every build of the selected ones, if cargo says.
    pub(super) fn least_features(&self, package: &Package) -> Option<&BTreeSet<String>> {
        self.features(false)?.of(package)
    }

    /// Those that are on in some build, such as of the tests or for one target.
    pub(super) fn most_features(&self, package: &Package) -> Option<&BTreeSet<String>> {
        self.features(true)?.of(package)
    }

    fn features(&self, is_widest: bool) -> Option<&Enabled> {
        if self.workspace.refusal.is_some() {
            return None;
        }
        let ids = self.selected.iter().map(|package| package.id.as_str());
        let ask = || cargo::features(&self.workspace.root, ids, &self.selection, is_widest).ok();
        self.features[usize::from(is_widest)].get_or_init(ask).as_ref()
    }
}

//! Asks cargo, at most once for each workspace, where registry and git dependencies lie.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use anyhow::{Result, anyhow};
use cargo_metadata::{CargoOpt, DependencyKind, MetadataCommand};

use super::{Package, manifest};

/// From a package's folder and an extern name to the folders of the packages of that name.
type Edges = HashMap<(PathBuf, String), Vec<PathBuf>>;

#[derive(Debug)]
pub(super) struct Resolver {
    pub(super) workspace_root: PathBuf,
    edges: OnceLock<Result<Edges, cargo_metadata::Error>>,
}

impl Resolver {
    pub(super) fn new(workspace_root: &Path) -> Self {
        Self { workspace_root: workspace_root.to_owned(), edges: OnceLock::new() }
    }

    pub(super) fn locate(&self, from: &Package, name: &str) -> Result<&[PathBuf]> {
        let edges = self.edges.get_or_init(|| self.resolve()).as_ref();
        let edges = edges.map_err(|error| anyhow!("could not locate `{name}`: {error}"))?;
        Ok(edges.get(&(from.folder.clone(), name.to_owned())).map_or(&[], Vec::as_slice))
    }

    fn resolve(&self) -> Result<Edges, cargo_metadata::Error> {
        // A feature that was not given may still be on, so optional dependencies are wanted too.
        let metadata = MetadataCommand::new()
            .current_dir(&self.workspace_root)
            .manifest_path(self.workspace_root.join(manifest::FILE_NAME))
            .features(CargoOpt::AllFeatures)
            .exec()?;
        let folders: HashMap<_, _> = (metadata.packages.iter())
            .filter_map(|package| {
                Some((&package.id, package.manifest_path.parent()?.canonicalize().ok()?))
            })
            .collect();
        let mut edges = Edges::new();
        for node in metadata.resolve.iter().flat_map(|resolve| &resolve.nodes) {
            for edge in &node.deps {
                if edge.dep_kinds.iter().any(|info| info.kind != DependencyKind::Build)
                    && let (Some(from), Some(to)) = (folders.get(&node.id), folders.get(&edge.pkg))
                {
                    edges.entry((from.clone(), edge.name.clone())).or_default().push(to.clone());
                }
            }
        }
        Ok(edges)
    }
}

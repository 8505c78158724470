//! Asks cargo, at most once for each workspace, where registry and git dependencies lie.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use anyhow::{Result, anyhow};
use intrinsics_core::internal::output;
use serde::Deserialize;
use serde_json::Value;

use super::Package;

/// From a package's folder and an extern name to the folders of the packages of that name.
type Edges = HashMap<(PathBuf, String), Vec<PathBuf>>;

#[derive(Debug)]
pub(super) struct Resolver {
    workspace_root: PathBuf,
    edges: OnceLock<Result<Edges>>,
}

impl Resolver {
    pub(super) fn new(workspace_root: &Path) -> Self {
        Self { workspace_root: workspace_root.to_owned(), edges: OnceLock::new() }
    }

    pub(super) fn locate(&self, from: &Package, name: &str) -> Result<&[PathBuf]> {
        let edges = self.edges.get_or_init(|| self.resolve()).as_ref();
        let edges = edges.map_err(|error| anyhow!("could not locate `{name}`: {error:#}"))?;
        Ok(edges.get(&(from.folder.clone(), name.to_owned())).map_or(&[], Vec::as_slice))
    }

    /// Where cargo keeps what build scripts make. Only cargo can fill in `build.build-dir`.
    pub(super) fn build_folder(&self) -> Option<PathBuf> {
        let mut cargo = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
        cargo
            .args(["metadata", "--format-version=1", "--no-deps"])
            .current_dir(&self.workspace_root);
        let metadata: Value = serde_json::from_str(&output(&mut cargo).ok()?).ok()?;
        ["build_directory", "target_directory"]
            .iter()
            .find_map(|key| Some(metadata[key].as_str()?.into()))
    }

    fn resolve(&self) -> Result<Edges> {
        let mut cargo = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
        // A feature that was not given may still be on, so optional dependencies are wanted too.
        cargo.args(["metadata", "--format-version=1", "--all-features"]);
        let metadata: Metadata =
            serde_json::from_str(&output(cargo.current_dir(&self.workspace_root))?)?;
        let folders: HashMap<_, _> = (metadata.packages.iter())
            .filter_map(|it| Some((&it.id, it.manifest_path.parent()?.canonicalize().ok()?)))
            .collect();
        let mut edges = Edges::new();
        for node in &metadata.resolve.nodes {
            for edge in &node.deps {
                if edge.dep_kinds.iter().any(|it| it["kind"] != "build")
                    && let (Some(from), Some(to)) = (folders.get(&node.id), folders.get(&edge.pkg))
                {
                    edges.entry((from.clone(), edge.name.clone())).or_default().push(to.clone());
                }
            }
        }
        Ok(edges)
    }
}

// The crate `cargo_metadata` would do, but its dependencies soon need the newest Rust to install.
#[derive(Deserialize)]
struct Metadata {
    packages: Vec<Located>,
    resolve: Graph,
}

#[derive(Deserialize)]
struct Located {
    id: String,
    manifest_path: PathBuf,
}

#[derive(Deserialize)]
struct Graph {
    nodes: Vec<Node>,
}

#[derive(Deserialize)]
struct Node {
    id: String,
    deps: Vec<Edge>,
}

#[derive(Deserialize)]
struct Edge {
    name: String,
    pkg: String,
    dep_kinds: Vec<Value>,
}

//! Which package a place in a build belongs to.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use super::artifact::Artifact;
use crate::ir::SourceFrame;
use crate::project::{Crate, Project};

pub(super) struct Packages<'a> {
    project: &'a Project,
    /// A crate of the package in each folder.
    by_folder: HashMap<&'a Path, &'a Arc<Artifact>>,
}

impl<'a> Packages<'a> {
    pub(super) fn new(project: &'a Project, artifacts: &'a [Arc<Artifact>]) -> Self {
        Self { project, by_folder: artifacts.iter().map(|it| (it.folder(), it)).collect() }
    }

    /// A selected crate whose manifest names this dependency, or else any.
    pub(super) fn user_of(&self, dependency: &str) -> Option<&'a Crate> {
        let names_it = |krate: &&Crate| {
            krate
                .package
                .as_ref()
                .is_some_and(|it| it.dependency_names().any(|name| name == dependency))
        };
        self.project.crates.iter().find(names_it).or(self.project.crates.first())
    }

    /// The selected crate that an artifact is built from, or else another of its package.
    pub(super) fn selected(&self, artifact: &Artifact) -> Option<&'a Crate> {
        let is_of_package = |krate: &&Crate| {
            krate.package.as_ref().map(|package| package.id.as_str()) == artifact.package_id()
        };
        let of_package = || self.project.crates.iter().filter(is_of_package);
        of_package().find(|krate| krate.root == artifact.root).or_else(|| of_package().next())
    }

    /// A crate of the package that has this file. The IR of `naming` is what names the file.
    pub(super) fn owner(&self, file: &Path, naming: &'a Arc<Artifact>) -> &'a Arc<Artifact> {
        // Generated code lies in the target folder, which may be inside any package's.
        if naming.has_made(file) {
            return naming;
        }
        // A package may lie inside another's folder.
        match file.ancestors().find_map(|folder| self.by_folder.get(folder)) {
            Some(innermost) if innermost.package_id() != naming.package_id() => innermost,
            _ => naming,
        }
    }

    /// The frames from the one at which a finding is reported outwards. That is the innermost in a
    /// selected package, since the user can change its code, or else the innermost of all.
    pub(super) fn frames_from_reported<'f>(
        &self,
        frames: &'f [SourceFrame],
        naming: &'a Arc<Artifact>,
    ) -> &'f [SourceFrame] {
        let is_own = |frame: &SourceFrame| self.owner(&frame.function.file, naming).is_selected;
        &frames[frames.iter().position(is_own).unwrap_or(0)..]
    }
}

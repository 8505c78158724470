//! Which package a place in a build belongs to.

use std::path::Path;
use std::sync::Arc;

use super::artifact::Artifact;
use crate::ir::SourceFrame;
use crate::project::{Crate, Project};

pub(super) struct Packages<'a> {
    project: &'a Project,
    artifacts: &'a [Arc<Artifact>],
}

impl<'a> Packages<'a> {
    pub(super) fn new(project: &'a Project, artifacts: &'a [Arc<Artifact>]) -> Self {
        Self { project, artifacts }
    }

    /// The selected crate that an artifact is built from, or else another of its package.
    pub(super) fn selected(&self, artifact: &Artifact) -> Option<&'a Crate> {
        let is_of_package = |krate: &&Crate| {
            krate.package.as_ref().map(|package| package.id.as_str()) == artifact.package_id()
        };
        let of_package = || self.project.crates.iter().filter(is_of_package);
        of_package().find(|krate| krate.root == artifact.root).or_else(|| of_package().next())
    }

    pub(super) fn is_selected(&self, artifact: &Artifact) -> bool {
        self.selected(artifact).is_some()
    }

    /// A crate of the package that has this file. The IR of `naming` is what names the file.
    pub(super) fn owner(&self, file: &Path, naming: &'a Arc<Artifact>) -> &'a Arc<Artifact> {
        // Generated code lies in the target folder, which may be inside any package's.
        if naming.has_made(file) {
            return naming;
        }
        // A package may lie inside another's folder.
        let holders = self.artifacts.iter().filter(|it| file.starts_with(it.folder()));
        match holders.max_by_key(|it| it.folder().components().count()) {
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
        let is_own =
            |frame: &SourceFrame| self.is_selected(self.owner(&frame.function.file, naming));
        &frames[frames.iter().position(is_own).unwrap_or(0)..]
    }
}

//! Which package a place in a build belongs to.

use std::path::Path;
use std::sync::Arc;

use super::artifact::Artifact;
use crate::ir::Frame;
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
        let is_of_package =
            |it: &&Crate| it.package.as_ref().map(|it| &it.id) == artifact.package_id.as_ref();
        self.project.crates.iter().filter(is_of_package).min_by_key(|it| it.root != artifact.root)
    }

    pub(super) fn is_selected(&self, artifact: &Artifact) -> bool {
        self.selected(artifact).is_some()
    }

    /// A crate of the package that has this file. `module` is the one whose IR names the file.
    pub(super) fn owner(&self, file: &Path, module: &'a Arc<Artifact>) -> &'a Arc<Artifact> {
        // A package may lie inside another's folder. Generated code lies in the target folder.
        let holders = self.artifacts.iter().filter(|it| file.starts_with(it.folder()));
        let is_generated = module.has_made(file);
        let innermost = holders.max_by_key(|it| it.folder().components().count());
        innermost.filter(|it| !is_generated && it.package_id != module.package_id).unwrap_or(module)
    }

    /// The index of the frame at which a finding stands: the innermost in a selected package, since
    /// that is code which the user can change, or else the innermost of all.
    pub(super) fn chosen(&self, frames: &[Frame], module: &'a Arc<Artifact>) -> usize {
        frames
            .iter()
            .position(|it| self.is_selected(self.owner(&it.function.file, module)))
            .unwrap_or(0)
    }
}

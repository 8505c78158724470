//! Decides where code outside a build may start to run it.

use std::collections::HashMap;
use std::path::PathBuf;

use intrinsics_source::{Nameable, Openness};

use super::artifact::{Artifact, ModuleRole};
use super::sources::Sources;
use crate::guards::{EntryCandidate, EntryKind};
use crate::ir::FramedFunction;

#[derive(Default)]
pub(super) struct EntryFinder {
    sources: Sources,
    /// For the root of each crate that has been asked about.
    openness: HashMap<PathBuf, Openness>,
}

impl EntryFinder {
    /// Whether a function of a selected crate is `main`, is there for other languages, or is safe and
    /// public. A public `unsafe` function leaves the test to its caller.
    pub(super) fn kind(
        &mut self,
        artifact: &Artifact,
        role: ModuleRole,
        candidate: &EntryCandidate<'_>,
    ) -> Option<EntryKind> {
        if candidate.c_name == Some("main") {
            return Some(EntryKind::Open);
        }
        let has_uncalled = artifact.modules.iter().any(|it| it.role == ModuleRole::Uncalled);
        let has_api = artifact.call.is_library() && (role == ModuleRole::Uncalled || !has_uncalled);
        if candidate.c_name.is_none() && !has_api {
            return None;
        }
        let source = (candidate.source)()?;
        let is_own = source.path.first().is_some_and(|it| it == artifact.call.crate_name());
        if !is_own || source.may_be_shared() {
            return None;
        }
        if candidate.is_merged {
            return Some(EntryKind::Doubtful);
        }
        let Some(written) = self.sources.outlined(&source) else {
            // A procedural macro has made it.
            return candidate.c_name.map(|_| EntryKind::Doubtful);
        };
        let (is_unsafe, is_public) = (written.is_unsafe, written.is_public);
        // A value of some crate's type may be a token, which only a test of the processor gives out.
        let kind = if written.takes_own_type { EntryKind::Doubtful } else { EntryKind::Open };
        match candidate.c_name {
            Some(_) if is_unsafe => Some(EntryKind::Doubtful),
            Some(_) => Some(kind),
            None if is_unsafe || !is_public => None,
            None => match self.nameable(artifact, &source) {
                Nameable::Yes => Some(kind),
                Nameable::Perhaps => Some(EntryKind::Doubtful),
                Nameable::No => None,
            },
        }
    }

    fn nameable(&mut self, artifact: &Artifact, function: &FramedFunction) -> Nameable {
        if artifact.source_files.is_empty() {
            return Nameable::Perhaps;
        }
        let openness = self.openness.entry(artifact.root.clone()).or_insert_with(|| {
            let mut openness = Openness::default();
            for file in artifact.source_files.iter().filter_map(|path| self.sources.file(path)) {
                openness.add(file.file());
            }
            openness
        });
        openness.of_function(&function.path)
    }
}

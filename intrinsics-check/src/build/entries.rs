//! Decides where code outside a build may start to run it.
//!
//! It starts at `main`, at the tests and examples that are built, and at a library's safe public
//! functions. A safe function that takes `self`, or a value of some crate's type, may rely on that
//! value as proof of a test. So may a function that is only handed out, as in a `static`, and a
//! program's `#[no_mangle]` function. What these don't test themselves is unproved.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use intrinsics_source::{Nameable, Openness};

use super::artifact::{Artifact, ModuleRole};
use super::call_graph::{SourceKey, source_key};
use super::modules::BuiltModule;
use super::sources::Sources;
use crate::guards::{EntryCandidate, EntryKind};
use crate::ir::FramedFunction;

pub(super) struct EntryFinder<'a> {
    sources: Sources,
    /// For the root of each crate that has been asked about.
    openness: HashMap<PathBuf, Openness>,
    /// The functions that are inlined somewhere in the selected crates.
    inlined: HashSet<SourceKey<'a>>,
}

impl<'a> EntryFinder<'a> {
    pub(super) fn new(modules: &'a [BuiltModule]) -> Self {
        let selected = modules.iter().filter(|it| it.artifact.is_selected);
        let inlined = selected.flat_map(|it| &it.summary.inlined).map(source_key).collect();
        Self { sources: Sources::default(), openness: HashMap::new(), inlined }
    }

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
        if !is_own || source.is_generic {
            return None;
        }
        if candidate.is_merged && !source.is_closure {
            return Some(EntryKind::Doubtful);
        }
        let Some(written) = self.sources.outlined(&source) else {
            // A procedural macro has made it.
            return candidate.c_name.map(|_| EntryKind::Doubtful);
        };
        let (is_unsafe, is_public) = (written.is_unsafe, written.is_public && !source.is_closure);
        // A value of some crate's type may be a token, which only a test of the processor gives out.
        let kind = if written.takes_own_type { EntryKind::Doubtful } else { EntryKind::Open };
        let owners = written.owners.clone();
        let is_linked_into_others =
            artifact.call.is_library() || artifact.call.has_type(&["cdylib", "staticlib"]);
        match candidate.c_name {
            Some(_) if is_unsafe || !is_linked_into_others => Some(EntryKind::Doubtful),
            Some(_) => Some(kind),
            None if is_unsafe => None,
            None if !is_public => self.spare(&source),
            None => match self.nameable(artifact, &source, &owners) {
                Nameable::Yes => Some(kind),
                Nameable::Perhaps => Some(EntryKind::Doubtful),
                Nameable::No => self.spare(&source),
            },
        }
    }

    /// Other crates may get to a function without its name: through a constant, a generic function,
    /// or a closure that is returned. One that is inlined is judged where that has happened.
    fn spare(&self, function: &FramedFunction) -> Option<EntryKind> {
        (!self.inlined.contains(&source_key(function))).then_some(EntryKind::Spare)
    }

    fn nameable(
        &mut self,
        artifact: &Artifact,
        function: &FramedFunction,
        owners: &[String],
    ) -> Nameable {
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
        openness.of_function(&function.path, owners)
    }
}

//! The configuration and the lint attributes that hold where a build has a finding.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::sync::Arc;

use intrinsics_core::Lint;
use intrinsics_source::CrateSource;

use crate::crate_source;
use crate::diagnostic::FindingIdentity;
use crate::ir::FramedFunction;
use crate::levels::{LevelScope, Levels};
use crate::paths::canonical;
use crate::project::{Crate, Project};
use crate::settings::Settings;

/// Reads the source of each selected crate in which there is a finding, and of no other.
pub(super) struct LevelScopes<'a> {
    project: &'a Arc<Project>,
    /// The settings of each of the project's crates.
    settings: &'a [Settings],
    /// The source of each crate by its root, or `None` if it can't be read.
    sources: HashMap<PathBuf, Option<CrateSource>>,
    /// The levels in the configuration of each package that was asked about, by its name.
    pub(super) configured: BTreeMap<String, Levels>,
}

impl<'a> LevelScopes<'a> {
    pub(super) fn new(project: &'a Arc<Project>, settings: &'a [Settings]) -> Self {
        Self { project, settings, sources: HashMap::new(), configured: BTreeMap::new() }
    }

    /// The scope of a finding of `lint` in a function of a selected crate.
    pub(super) fn at(
        &mut self,
        krate: &Crate,
        function: Option<&FramedFunction>,
        lint: Lint,
    ) -> LevelScope {
        let mut crates = self.project.crates.iter().zip(self.settings);
        let Some((_, settings)) = crates.find(|(other, _)| other.root == krate.root) else {
            return LevelScope::default();
        };
        self.configured.insert(FindingIdentity::package_of(krate), settings.levels.clone());
        let scope = LevelScope::in_package(&settings.levels);
        let read = || crate_source::read(self.project, krate, Default::default()).ok();
        if let Some(function) = function
            && let Some(source) = self.sources.entry(krate.root.clone()).or_insert_with(read)
            && let Some(written) = as_written(function, source)
        {
            return scope.under_attributes(lint, &written.lint_levels, &[]);
        }
        scope
    }
}

/// The function of the source that debug information means: the last one of that name in its file
/// that starts no later than its line.
fn as_written<'a>(
    wanted: &FramedFunction,
    source: &'a CrateSource,
) -> Option<&'a intrinsics_source::SourceFunction> {
    let candidates = source.functions().iter().filter(|function| {
        function.name.text() == wanted.name()
            && function.name.line_column().0 <= wanted.line
            && canonical(function.name.file().path()).ok() == canonical(&wanted.file).ok()
    });
    candidates.max_by_key(|function| function.name.range().start)
}

//! The configuration and the lint attributes that hold where a build has a finding.

use std::collections::HashMap;
use std::path::PathBuf;

use intrinsics_core::Lint;
use intrinsics_source::{CrateSource, SourceFunction};

use super::sources::Sources;
use crate::ir::FramedFunction;
use crate::levels::{LevelScope, Levels};
use crate::project::Crate;

/// A selected crate, as the check of source has read it.
#[derive(Clone, Copy)]
pub(crate) struct ReadCrate<'a> {
    pub(crate) krate: &'a Crate,
    pub(crate) source: &'a CrateSource,
    /// The levels in its package's configuration.
    pub(crate) levels: &'a Levels,
}

pub(super) struct LevelScopes<'a> {
    crates: &'a [ReadCrate<'a>],
    /// The functions of all those crates, by their files and names.
    functions: HashMap<(PathBuf, &'a str), Vec<&'a SourceFunction>>,
}

impl<'a> LevelScopes<'a> {
    pub(super) fn new(crates: &'a [ReadCrate<'a>], sources: &mut Sources) -> Self {
        let mut functions = HashMap::<_, Vec<_>>::new();
        for function in crates.iter().flat_map(|read| read.source.functions()) {
            let key = (sources.canonical(function.name.file().path()), function.name.text());
            functions.entry(key).or_default().push(function);
        }
        for namesakes in functions.values_mut() {
            namesakes.sort_by_key(|function| function.name.range().start);
        }
        Self { crates, functions }
    }

    /// The scope of a finding of `lint` in a function of a selected crate.
    pub(super) fn at(
        &self,
        krate: &Crate,
        function: Option<&FramedFunction>,
        lint: Lint,
        sources: &mut Sources,
    ) -> LevelScope {
        let Some(read) = self.crates.iter().find(|read| read.krate.root == krate.root) else {
            return LevelScope::default();
        };
        let scope = LevelScope::in_package(read.levels);
        match function.and_then(|function| self.as_written(function, sources)) {
            Some(written) => scope.under_attributes(lint, &written.lint_levels, &[]),
            None => scope,
        }
    }

    /// The function of the source that debug information means: the last one of that name in its file
    /// that starts no later than its line.
    fn as_written(
        &self,
        wanted: &FramedFunction,
        sources: &mut Sources,
    ) -> Option<&SourceFunction> {
        let namesakes = self.functions.get(&(sources.canonical(&wanted.file), wanted.name()))?;
        let started = namesakes.partition_point(|it| it.name.line_column().0 <= wanted.line);
        namesakes[..started].last().copied()
    }
}

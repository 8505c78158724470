//! Checking a build: emitting its IR, summarising each module, and adding the summaries up.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use anyhow::{Result, ensure};
use intrinsics_core::{Checker, Target};
use rayon::prelude::*;

use super::findings::BuildPlacer;
use super::level_scopes::LevelScopes;
use super::packages::Packages;
use super::reach::{self, Reach};
use super::sources::Sources;
use super::summary::{BuiltModule, ModuleSummary};
use super::{emit, summarise};
use crate::diagnostic::Diagnostic;
use crate::events::Event;
use crate::levels::Levels;
use crate::options::{CompileOptions, Options};
use crate::project::Project;
use crate::session::Session;
use crate::settings::Settings;

/// What a build was found to hold.
#[derive(Default)]
pub(crate) struct Built {
    pub(crate) diagnostics: Vec<Diagnostic>,
    /// The levels in the configuration of each selected package that has findings, by its name.
    pub(crate) configured_levels: BTreeMap<String, Levels>,
    pub(crate) reach: Vec<Reach>,
    pub(crate) targets: Vec<Target>,
    /// The names of the packages that were checked, as a baseline has them: empty for a lone file.
    pub(crate) packages: Vec<String>,
    pub(crate) crates: usize,
    pub(crate) functions: usize,
    pub(crate) declarations: usize,
    pub(crate) unresolved: usize,
    pub(crate) checked_calls: usize,
    pub(crate) unchecked_calls: usize,
}

/// `settings` has an entry for each of the project's crates.
pub(crate) fn check(
    project: &Arc<Project>,
    settings: &[Settings],
    options: &Options,
    checkers: &[Checker],
    session: &Arc<Session>,
) -> Result<Built> {
    let CompileOptions { no_deps, reach, .. } = options.compile;
    let llvm = session.llvm()?;
    ensure!(project.failures.is_empty(), "{}", project.failures.join("\n"));
    ensure!(
        checkers.len() == 1 && checkers[0].llvm() == llvm,
        "a build is checked against the LLVM that makes it, which is {llvm}"
    );
    let scratch = tempfile::tempdir()?;
    let artifacts = emit::all(project, options, scratch.path(), session)?;
    let packages = Packages::new(project, &artifacts);
    let wanted = Vec::from_iter(artifacts.iter().filter(|it| !no_deps || packages.is_selected(it)));
    let summarised = wanted.par_iter().with_max_len(1).map(|&artifact| {
        session.events.send(Event::Progress(&artifact.name, wanted.len()));
        let make = || summarise::module(artifact, &checkers[0]);
        let summary = ModuleSummary::kept_or(artifact, &options.oracle, make)?;
        Ok(BuiltModule { artifact, summary })
    });
    let modules = summarised.collect::<Result<Vec<_>>>()?;
    warn_of_unoptimised(&modules, session);

    let mut built = totals(&modules);
    let mut level_scopes = LevelScopes::new(project, settings);
    let placer = BuildPlacer {
        packages: &packages,
        level_scopes: &mut level_scopes,
        sources: Sources::default(),
        llvm,
        no_deps,
    };
    built.diagnostics = placer.place_all(&modules);
    built.configured_levels = level_scopes.configured;
    if reach {
        built.reach = reach::by_package(&modules, &packages, no_deps);
    }
    built.targets = artifacts.iter().map(|artifact| artifact.target.clone()).collect();
    built.targets.dedup();
    Ok(built)
}

fn totals(modules: &[BuiltModule<'_>]) -> Built {
    let mut built = Built { crates: modules.len(), ..Built::default() };
    for BuiltModule { artifact, summary } in modules {
        built.packages.push(artifact.package_name().unwrap_or_default().to_owned());
        built.functions += summary.functions;
        built.declarations += summary.declarations;
        built.unresolved += summary.unresolved;
        built.checked_calls += summary.checked_calls;
        built.unchecked_calls += summary.unchecked_calls;
    }
    built
}

fn warn_of_unoptimised(modules: &[BuiltModule<'_>], session: &Session) {
    let unoptimised = modules.iter().filter(|module| module.summary.is_unoptimised);
    let names = BTreeSet::from_iter(unoptimised.map(|module| &module.artifact.name));
    let Some(first) = names.first() else { return };
    let others =
        if names.len() > 1 { format!(" and {} more", names.len() - 1) } else { String::new() };
    session.events.warning(&format!(
        "`inline_blocked` is not checked in crates that are not optimised: `{first}`{others}"
    ));
}

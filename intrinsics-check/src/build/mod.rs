//! `check --build`: the findings in what the compiler really emits.
//!
//! rustc writes each crate's optimised IR as text, which can be read without a libLLVM. Each module
//! is boiled down to a summary, which is kept beside it until the module changes.

mod artifact;
mod blocked;
mod emit;
mod findings;
mod left_calls;
mod packages;
mod places;
mod reach;
mod sources;
mod summarise;
mod summary;

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::{Result, ensure};
use intrinsics_core::{Checker, Target};
use rayon::prelude::*;

pub(crate) use self::artifact::Artifact;
pub(crate) use self::findings::Placed;
use self::packages::Packages;
pub use self::reach::{Assembly, Reach};
use self::summary::Summary;
use crate::events::Event;
use crate::options::{CompileOptions, Options};
use crate::project::Project;
use crate::session::Session;

/// What a build was found to hold.
#[derive(Default)]
pub(crate) struct Built {
    pub(crate) findings: Vec<Placed>,
    pub(crate) reach: Vec<Reach>,
    pub(crate) targets: Vec<Target>,
    /// The names of the packages that were checked.
    pub(crate) packages: Vec<String>,
    pub(crate) crates: usize,
    pub(crate) functions: usize,
    pub(crate) declarations: usize,
    pub(crate) unresolved: usize,
    pub(crate) checked_calls: usize,
    pub(crate) unchecked_calls: usize,
}

pub(crate) fn check(
    project: &Project,
    options: &Options,
    checkers: &[Checker],
    session: &Arc<Session>,
) -> Result<Built> {
    let (CompileOptions { no_deps, reach, .. }, own) = (&options.compile, session.llvm()?);
    ensure!(project.failures.is_empty(), "{}", project.failures.join("\n"));
    ensure!(
        checkers.len() == 1 && checkers[0].llvm() == own,
        "a build is checked against the LLVM that makes it, which is {own}"
    );
    let (checker, scratch) = (&checkers[0], tempfile::tempdir()?);
    let artifacts = emit::all(project, options, scratch.path(), session)?;
    let packages = Packages::new(project, &artifacts);
    let wanted = Vec::from_iter(artifacts.iter().filter(|it| !no_deps || packages.is_selected(it)));
    let summarise = |artifact: &&Arc<Artifact>| {
        session.events.send(Event::Progress(&artifact.name, wanted.len()));
        Summary::kept_or(artifact, &options.oracle, || summarise::module(artifact, checker))
    };
    let summaries = wanted.par_iter().with_max_len(1).map(summarise).collect::<Result<Vec<_>>>()?;
    let modules = Vec::from_iter(wanted.iter().copied().zip(&summaries));
    let unoptimised =
        BTreeSet::from_iter(modules.iter().filter(|it| it.1.is_unoptimised).map(|it| &it.0.name));
    if let Some(first) = unoptimised.first() {
        let others = if unoptimised.len() > 1 {
            format!(" and {} more", unoptimised.len() - 1)
        } else {
            String::new()
        };
        session.events.warning(&format!(
            "`inline_blocked` is not checked in crates that are not optimised: `{first}`{others}"
        ));
    }

    let mut findings = findings::place(&modules, &packages);
    findings.retain(|it| !no_deps || it.krate.is_some());
    let total = |count: fn(&Summary) -> usize| summaries.iter().map(count).sum();
    let mut targets = Vec::from_iter(artifacts.iter().map(|it| it.target.clone()));
    targets.dedup();
    Ok(Built {
        findings,
        reach: if *reach { reach::by_package(&modules, &packages, *no_deps) } else { Vec::new() },
        targets,
        packages: wanted.iter().map(|it| it.package.clone()).collect(),
        crates: wanted.len(),
        functions: total(|it| it.functions),
        declarations: total(|it| it.declarations),
        unresolved: total(|it| it.unresolved),
        checked_calls: total(|it| it.checked_calls),
        unchecked_calls: total(|it| it.unchecked_calls),
    })
}

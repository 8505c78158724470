//! Checking a build: running it, and then adding up the summaries of its modules.

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use intrinsics_core::lints::BuildFact;
use intrinsics_core::toolchain::Flags;
use intrinsics_core::{Checker, Lint, Target};

use super::artifact::{Artifact, ModuleRole};
use super::builder::Builder;
use super::call_graph::CallGraph;
use super::findings::BuildPlacer;
use super::level_scopes::{LevelScopes, ReadCrate};
use super::modules::{BuiltCode, BuiltModule};
use super::packages::Packages;
use super::reach::{self, Reach};
use super::sources::Sources;
use super::summary::BuildFinding;
use super::uninstantiated::Instantiated;
use super::{blocked, emit, floors, legacy_sse, slow, wasm};
use crate::crate_source::target_cfg;
use crate::diagnostic::{Content, Diagnostic};
use crate::options::{CompileOptions, Options};
use crate::project::{Crate, Project};
use crate::session::Session;
use crate::settings::{Settings, check_min_cpu};

/// What a build was found to hold.
#[derive(Default)]
pub(crate) struct Built {
    pub(crate) diagnostics: Vec<Diagnostic>,
    pub(crate) reach: Vec<Reach>,
    pub(crate) targets: Vec<Target>,
    /// The names of the packages that were checked, as a baseline has them: empty for a lone file.
    pub(crate) packages: BTreeSet<String>,
    pub(crate) crates: usize,
    pub(crate) functions: usize,
    /// The names of the intrinsics that its modules declare.
    pub(crate) declarations: BTreeSet<String>,
    pub(crate) unresolved: usize,
    pub(crate) checked_calls: usize,
    /// The calls that could not be checked, and one for each function that could not.
    pub(crate) unchecked_calls: usize,
    /// How many of those are functions that use SIMD and have no code.
    pub(crate) uninstantiated: usize,
    /// For each program, a line that says which processors it runs on.
    pub(crate) support: Vec<String>,
}

impl Built {
    /// Whether a diagnostic of the check of source is only a doubt, which the build has settled. The build
    /// has judged every call that is compiled, and has counted the functions that are not.
    pub(crate) fn settles(&self, Diagnostic { content, .. }: &Diagnostic) -> bool {
        let is_declared =
            content.cause.link_name.as_ref().is_some_and(|it| self.declarations.contains(it));
        match content.lint() {
            Some(Lint::UncheckedCall) => true,
            Some(Lint::UnresolvedDeclaration) => is_declared,
            _ => false,
        }
    }
}

/// Builds the project. `settings` has an entry for each of its crates.
pub(crate) fn run(
    project: &Project,
    settings: &[Settings],
    options: &Options,
    checkers: &[Checker],
    session: &Session,
) -> Result<BuiltCode> {
    let llvm = session.llvm()?;
    check_min_cpu(&options.compile.min_cpu).context("could not use `--min-cpu`")?;
    ensure!(project.failures.is_empty(), "{}", project.failures.join("\n"));
    ensure!(
        checkers.len() == 1 && checkers[0].llvm() == llvm,
        "a build is checked against the LLVM that makes it, which is {llvm}"
    );
    let (builder, mut all) = (
        Builder { project, settings, options, checker: &checkers[0], session },
        BuiltCode::default(),
    );
    for job in emit::jobs(project, settings, options, session)? {
        let BuiltCode { artifacts, modules, programs } = builder.build(&job)?;
        all.programs.extend(programs);
        all.artifacts.extend(artifacts);
        all.modules.extend(modules);
    }
    warn_of_unoptimised(&all.modules, session);
    Ok(all)
}

impl BuiltCode {
    /// The artifacts of a crate's package, its own first.
    fn artifacts_for(&self, krate: &Crate) -> Vec<&Arc<Artifact>> {
        let id = krate.package.as_ref().map(|package| package.id.as_str());
        let is_of_package =
            |it: &&Arc<Artifact>| it.package_id() == id && (id.is_some() || it.root == krate.root);
        let mut artifacts = Vec::from_iter(self.artifacts.iter().filter(is_of_package));
        artifacts.sort_by_key(|artifact| artifact.root != krate.root);
        artifacts
    }

    /// Each target that a crate's package was built for, with the flags that rustc got.
    pub(crate) fn flags_for(&self, krate: &Crate) -> Vec<(Target, Flags)> {
        let mut all = Vec::<(Target, Flags)>::new();
        for artifact in self.artifacts_for(krate) {
            if all.iter().all(|(target, _)| *target != artifact.target) {
                all.push((artifact.target.clone(), self.resolved_flags(artifact)));
            }
        }
        all
    }

    /// An artifact's flags, with what `native` stood for in its place.
    pub(super) fn resolved_flags(&self, artifact: &Arc<Artifact>) -> Flags {
        let mut flags = artifact.flags();
        let own = self.modules.iter().filter(|module| Arc::ptr_eq(&module.artifact, artifact));
        let sets =
            own.flat_map(|module| &module.summary.feature_sets).filter(|(cpu, _)| cpu.is_some());
        if flags.cpu.as_deref() == Some("native")
            && let Some((cpu, features)) =
                sets.min_by_key(|(_, features)| features.as_ref().map(String::len))
        {
            flags.cpu.clone_from(cpu);
            flags.add_features(features.iter().flat_map(|list| list.split(',')));
        }
        flags
    }

    /// For each package's id, `OUT_DIR` and the variables that its build script has set.
    pub(crate) fn variables(&self) -> impl Iterator<Item = (String, Vec<(String, String)>)> {
        let packages = self.artifacts.iter().rev().filter_map(|artifact| artifact.package.as_ref());
        packages.map(|package| (package.id.clone(), package.variables.clone()))
    }

    /// Finds what is wrong in the code. `crates` are the selected ones.
    pub(crate) fn judge(
        self,
        project: &Project,
        crates: &[ReadCrate<'_>],
        options: &Options,
        session: &Session,
    ) -> Result<Built> {
        let (CompileOptions { no_deps, reach, .. }, llvm) = (&options.compile, session.llvm()?);
        let (no_deps, reach) = (*no_deps, *reach);
        let mut sources = Sources::default();

        let mut built = self.totals(no_deps);
        let packages = Packages::new(project, &self.artifacts);
        let level_scopes = LevelScopes::new(crates, &mut sources);
        let mut placer = BuildPlacer { packages: &packages, level_scopes, sources, llvm, no_deps };
        for target in &built.targets {
            let modules =
                Vec::from_iter(self.modules.iter().filter(|it| it.artifact.target == *target));
            let graph = CallGraph::new(&modules);
            let mut findings = placer.distinct_findings(&modules);
            findings.extend(blocked::all(&graph, &packages, &mut placer.sources));
            findings.extend(slow::all(&graph, &packages, &mut placer.sources));
            let untried = slow::untried(&graph);
            built.unchecked_calls += untried.len();
            findings.extend(untried);
            let unbuilt = self.unbuilt_code(target, &graph, crates, &mut placer.sources);
            built.uninstantiated += unbuilt.len();
            findings.extend(unbuilt);
            findings.extend(wasm::findings(&graph));
            findings.extend(legacy_sse::findings(&graph));
            for program in self.programs.iter().filter(|it| it.selected[0].target == *target) {
                findings.extend(program.findings(&packages, &mut placer.sources));
                built.diagnostics.extend(floors::diagnostics(
                    program,
                    &session.folder,
                    &mut placer,
                ));
                built.support.extend(program.summary(llvm, self.programs.len() > 1));
            }
            for (artifact, finding) in findings {
                built.diagnostics.extend(placer.place(finding, artifact));
            }
        }
        built.unchecked_calls += built.uninstantiated;
        if reach {
            built.reach = reach::by_package(&self, &packages, no_deps);
        }
        Ok(built)
    }

    /// A finding on each function of the selected crates that uses SIMD, and has no code for the target.
    fn unbuilt_code(
        &self,
        target: &Target,
        graph: &CallGraph<'_>,
        crates: &[ReadCrate<'_>],
        sources: &mut Sources,
    ) -> Vec<(&Arc<Artifact>, BuildFinding)> {
        let instantiated = Instantiated::in_graph(graph, sources);
        let (mut findings, mut seen) = (Vec::new(), BTreeSet::new());
        for artifact in self.artifacts.iter().filter(|it| it.is_selected && it.target == *target) {
            let mut add = |fact: BuildFact<'_>, frames| {
                let contents =
                    fact.findings().into_iter().map(|it| Content::at(it, Vec::clone(&frames)));
                findings.extend(contents.map(|content| (artifact, BuildFinding::new(content))));
            };
            if artifact.lacks_uncalled {
                add(BuildFact::UncalledFailed { name: &artifact.name }, Vec::new());
            }
            let Some(read) = crates.iter().find(|read| read.krate.root == artifact.root) else {
                continue;
            };
            let mut cfg = target_cfg(Default::default(), target, &artifact.flags());
            if artifact.call.is_test() {
                cfg.set("test", None);
            }
            for key in ["feature", "test", "doc", "miri"] {
                cfg.close(key);
            }
            for function in instantiated.missing(read.source, &cfg, sources) {
                if seen.insert(function.clone()) {
                    add(
                        BuildFact::Uninstantiated { function: function.name() },
                        vec![function.clone().start()],
                    );
                }
            }
        }
        findings
    }

    fn totals(&self, no_deps: bool) -> Built {
        let mut built = Built::default();
        for artifact in self.artifacts.iter().filter(|it| it.is_selected || !no_deps) {
            built.crates += 1;
            built.packages.insert(artifact.package_name().unwrap_or_default().to_owned());
            if !built.targets.contains(&artifact.target) {
                built.targets.push(artifact.target.clone());
            }
        }
        for module in self.modules.iter().filter(|module| module.file.role != ModuleRole::Died) {
            if module.file.role != ModuleRole::Uncalled {
                built.declarations.extend(module.summary.declarations.iter().cloned());
                built.unresolved += module.summary.unresolved;
            }
            built.unchecked_calls += usize::from(module.summary.has_unread_part);
            for function in module.counted() {
                built.functions += 1;
                built.checked_calls += function.checked_calls;
                built.unchecked_calls += function.unchecked_calls;
            }
        }
        built
    }
}

fn warn_of_unoptimised(modules: &[BuiltModule], session: &Session) {
    let unoptimised = modules.iter().filter(|module| module.summary.is_unoptimised);
    let names = BTreeSet::from_iter(unoptimised.map(|module| &module.artifact.name));
    let Some(first) = names.first() else { return };
    let others =
        if names.len() > 1 { format!(" and {} more", names.len() - 1) } else { String::new() };
    session.events.warning(&format!(
        "`inline_blocked` is not checked in crates that are not optimised: `{first}`{others}"
    ));
    for name in names.iter().skip(1) {
        session.events.detail("Unoptimised", name);
    }
}

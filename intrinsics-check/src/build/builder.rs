//! Running the passes that one job needs, and summarising their modules.

use std::sync::Arc;

use anyhow::{Context, Result};
use intrinsics_core::arch::is_gpu;
use intrinsics_core::{Checker, EnabledFeatures, Target};
use rayon::prelude::*;

use super::artifact::Artifact;
use super::emit::{BuildFailure, Job, OpenJob, Pass};
use super::modules::{BuiltCode, BuiltModule};
use super::sources::Sources;
use super::summary::SummaryCache;
use super::{linking, programs, summarise, uncalled, vectoriser};
use crate::events::Event;
use crate::options::Options;
use crate::project::Project;
use crate::session::Session;
use crate::settings::Settings;

/// Builds and summarises.
pub(super) struct Builder<'a> {
    pub(super) project: &'a Project,
    /// There is an entry for each of the project's crates.
    pub(super) settings: &'a [Settings],
    pub(super) options: &'a Options,
    pub(super) checker: &'a Checker,
    pub(super) session: &'a Session,
}

impl Builder<'_> {
    pub(super) fn build(&self, job: &Job<'_>) -> Result<BuiltCode> {
        let open = job.open()?;
        let mut code = self.compile(job, &open)?;
        // The modules' files are only certain to be there while the job is open.
        code.programs = programs::of_build(&code, |artifact| self.min_cpu(artifact), self.session)?;
        Ok(code)
    }

    /// The oldest processors that a selected artifact must run on. The command line wins.
    fn min_cpu(&self, artifact: &Artifact) -> &[String] {
        let given = &self.options.compile.min_cpu;
        let mut crates = self.project.crates.iter().zip(self.settings);
        let own = crates.find(|(krate, _)| {
            krate.package.as_ref().map(|it| it.id.as_str()) == artifact.package_id()
        });
        own.filter(|_| given.is_empty()).map_or(given, |(_, settings)| &settings.min_cpu)
    }

    fn compile(&self, job: &Job<'_>, open: &OpenJob<'_>) -> Result<BuiltCode> {
        if job.targets.iter().any(|target| has_no_back_end(target) || self.may_hang(target)) {
            let code = self.summarise(open.run(Pass::Check)?.map_err(|it| it.error)?)?;
            if job.targets.iter().any(has_no_back_end) || code.fails() || code.has_unchecked_calls()
            {
                return Ok(code);
            }
        }
        match open.run(Pass::Build)? {
            Ok(artifacts) => self.summarise(with_lacking_ir(artifacts, open)?),
            Err(failure) => self.explain(failure, open),
        }
    }

    /// Whether the target lacks its architecture's vector registers. LLVM may then loop for ever on a
    /// vector, so the back end runs only once trials, which have a time limit, have found nothing.
    fn may_hang(&self, target: &Target) -> bool {
        !EnabledFeatures::new(target, self.checker.llvm(), None, &[]).has_usual_registers()
    }

    /// The code of a build that has failed, if some finding in it says why. Otherwise it is the build's error.
    fn explain(&self, failure: BuildFailure, open: &OpenJob<'_>) -> Result<BuiltCode> {
        if failure.is_of_llvm() {
            let mut artifacts = open.run(Pass::Check)?.map_err(|it| it.error)?;
            failure.add_modules_to(&mut artifacts);
            let code = self.summarise(artifacts)?;
            if code.fails() {
                return Ok(code);
            }
        }
        Err(failure.error)
    }

    fn summarise(&self, artifacts: Vec<Artifact>) -> Result<BuiltCode> {
        let Self { options, checker, session, .. } = *self;
        let artifacts = Vec::from_iter(artifacts.into_iter().map(Arc::new));
        let wanted = artifacts.iter().filter(|it| it.is_selected || !options.compile.no_deps);
        let files =
            Vec::from_iter(wanted.flat_map(|it| it.modules.iter().map(move |file| (it, file))));
        let modules = files.par_iter().with_max_len(1).map(|&(artifact, file)| {
            session.events.send(Event::Progress(&artifact.name, files.len()));
            let cache = SummaryCache::of(file, artifact.is_selected, &options.oracle);
            let summary = match cache.load() {
                Some(kept) => kept,
                None => summarise::module(artifact, file, checker).inspect(|it| cache.save(it))?,
            };
            Ok(BuiltModule::new(artifact, file, summary, checker.llvm()))
        });
        let mut modules = modules.collect::<Result<Vec<_>>>()?;
        linking::drop_unreached(&mut modules);
        uncalled::count_public_functions(&mut modules, &mut Sources::default());
        for changed in vectoriser::settle(&mut modules, checker) {
            let BuiltModule { artifact, file, summary, .. } = &modules[changed];
            SummaryCache::of(file, artifact.is_selected, &options.oracle).save(summary);
        }
        Ok(BuiltCode { artifacts, modules, programs: Vec::new() })
    }
}

/// Whether rustc writes bitcode for the target, and leaves the back end to the linker.
fn has_no_back_end(target: &Target) -> bool {
    is_gpu(target.arch()) || target.arch() == "bpf"
}

/// Gives each artifact that lacks IR that of a pass without LTO.
fn with_lacking_ir(mut artifacts: Vec<Artifact>, open: &OpenJob<'_>) -> Result<Vec<Artifact>> {
    if artifacts.iter().any(|artifact| artifact.lacks_ir) {
        let checked = open.run(Pass::Check)?.map_err(|it| it.error)?;
        for artifact in artifacts.iter_mut().filter(|artifact| artifact.lacks_ir) {
            let same = checked.iter().find(|other| other.is_same_crate(artifact));
            let same = same.with_context(|| format!("rustc gave no IR of `{}`", artifact.name))?;
            artifact.modules.clone_from(&same.modules);
        }
    }
    Ok(artifacts)
}

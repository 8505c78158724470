//! From a run's options to a verdict for every declaration.

mod abi;
mod calls;
mod doubt;
mod environment;
mod ir_functions;
mod kernels;
mod options;
mod outcome;
mod platforms;
mod requests;
mod scanned;
mod sites;

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::Result;
use intrinsics_core::{Checker, Level, Lint, Target};
use intrinsics_source::{self as source, Declaration};
use rayon::prelude::*;

pub(crate) use self::abi::AbiFinding;
pub(crate) use self::calls::CallFinding;
pub(crate) use self::outcome::Outcome;
pub(crate) use self::requests::{Requested, Requests};
pub(crate) use self::scanned::Scanned;
use crate::build::{self, Built};
use crate::events::Event;
use crate::options::{Options, Selection};
use crate::project::{Crate, Project};
use crate::session::Session;
use crate::settings::Settings;
use crate::{ir, oracles, paths};

/// Everything that was read and judged in one run.
pub(crate) struct Scan {
    pub(crate) checkers: Vec<Checker>,
    pub(crate) crates: Vec<Scanned>,
    pub(crate) modules: Vec<ir::Checked>,
    /// Set for `--build`, which judges no source.
    pub(crate) built: Option<Built>,
    /// The selected crates in which a build has findings, for their levels. One whose source can't be
    /// read has only those of its manifests.
    pub(crate) built_crates: Vec<(Crate, Settings, Option<source::CrateSource>)>,
    /// Why some source could not be read. The rest is still checked.
    pub(crate) failures: Vec<String>,
    /// Whether each package was read whole, and not as `--lib` or the like selects.
    pub(crate) is_whole: bool,
}

impl Scan {
    pub(crate) fn run(options: &Options, session: &Arc<Session>) -> Result<Self> {
        let (targets, flags) = (session.targets(&options.build.targets)?, options.build.flags()?);
        let mut selection = options.selection.clone();
        let ir_files: Vec<_> = selection.paths.extract_if(.., |path| ir::is_ir(path)).collect();
        let is_all_ir = !ir_files.is_empty() && !selection.names_something();
        let asks_rustc = options.oracle.rustc_version.is_none() || options.oracle.llvm.is_empty();
        // Cargo and rustc each take longer to start than a small crate takes to check.
        let (project, _) = rayon::join(
            || {
                if is_all_ir {
                    Ok(Project::empty(session))
                } else {
                    Project::load(&selection, &options.build.targets, session)
                }
            },
            || asks_rustc.then(|| session.rustc()),
        );
        let project = Arc::new(project?);
        let mut settings = project
            .crates
            .iter()
            .map(|it| Settings::of(it, session))
            .collect::<Result<Vec<_>>>()?;
        if !targets.is_empty() {
            settings.iter_mut().for_each(|settings| settings.targets.clone_from(&targets));
        }
        if options.compile.is_asked {
            anyhow::ensure!(ir_files.is_empty(), "`--build` takes packages and Rust files, not IR");
            return Self::of_build(&project, settings, options, session);
        }
        let checkers = oracles::for_crates(&options.oracle, &mut settings, session)?;
        let generators = crate::generators::Generators::new(&options.oracle);
        let scan = |(krate, settings): (&Crate, Settings)| {
            session.events.send(Event::Progress(&krate.name, project.crates.len()));
            session.events.detail("Reading", &paths::shown(&krate.root));
            let source = environment::read(&project, krate, settings.type_mappings())?;
            anyhow::Ok(Scanned::new(
                krate,
                source,
                settings,
                &flags,
                &checkers,
                &generators,
                session,
            ))
        };
        let (mut crates, mut failures) = (Vec::new(), project.failures.clone());
        for result in project.crates.par_iter().zip(settings).map(scan).collect::<Vec<_>>() {
            match result {
                Ok(mut scanned) => {
                    failures.append(&mut scanned.faults);
                    crates.push(scanned);
                }
                Err(error) => failures.push(format!("{error:#}")),
            }
        }
        let check = |path: &std::path::PathBuf| {
            let checked = ir::check(path, options, &targets, &checkers, session);
            checked.map_err(|error| failures.push(format!("{error:#}"))).ok()
        };
        let modules = ir_files.iter().filter_map(check).collect();
        failures.dedup();
        let is_whole = selection.kinds.selects_all();
        // A file that no module reaches may belong to a crate that was not read.
        if failures.is_empty() && is_whole {
            mention_unreached_files(&mut crates);
        }
        Ok(Self {
            checkers,
            crates,
            modules,
            built: None,
            built_crates: Vec::new(),
            failures,
            is_whole,
        })
    }

    fn of_build(
        project: &Arc<Project>,
        settings: Vec<Settings>,
        options: &Options,
        session: &Arc<Session>,
    ) -> Result<Self> {
        // `INTRINSICS_LLVM_LIB` may name another major for shims, but rustc's own compiles the build.
        let mut oracle = options.oracle.clone();
        if oracle.llvm.is_empty() {
            oracle.llvm.push(session.llvm()?);
        }
        let checkers = oracles::checkers(&oracle, session)?;
        let built = build::check(project, options, &checkers, session)?;
        let has_findings = |krate: &Crate| {
            built.findings.iter().flat_map(|it| &it.krate).any(|it| it.root == krate.root)
        };
        let crates =
            project.crates.par_iter().zip(settings).filter(|(krate, _)| has_findings(krate));
        let built_crates = crates
            .map(|(krate, settings)| {
                (krate.clone(), settings, environment::read(project, krate, Vec::new()).ok())
            })
            .collect();
        let (crates, modules, failures) = Default::default();
        // Which findings there are depends on every flag, so only the default build covers them all.
        let Selection { kinds, features, no_default_features, .. } = &options.selection;
        let is_whole = kinds.selects_all()
            && features.is_empty()
            && !no_default_features
            && options.compile.profile() == "release";
        Ok(Self { checkers, crates, modules, built: Some(built), built_crates, failures, is_whole })
    }

    /// Stops the workers. The source is freed by another thread, which nothing waits for.
    pub(crate) fn finish(self) {
        let crates = self.crates;
        rayon::spawn(move || drop(crates));
    }

    pub(crate) fn default_level(&self, lint: Lint, major: u32) -> Level {
        self.checker(major).map_or(lint.level(), |it| it.level(lint))
    }

    /// For the commands that have nothing to say of IR, and try no calls.
    pub(crate) fn of_rust(options: &Options, session: &Arc<Session>) -> Result<Self> {
        let is_source = options.selection.paths.iter().all(|path| !ir::is_ir(path));
        anyhow::ensure!(is_source, "this command reads Rust; use `check` for a file of IR");
        let mut options = options.clone();
        options.oracle.skips_trials = true;
        Self::run(&options, session)
    }

    /// Each outcome of each declaration.
    pub(crate) fn outcomes(&self) -> impl Iterator<Item = (&Crate, &Declaration, &Outcome)> {
        self.crates.iter().flat_map(|scanned| {
            scanned.outcomes().map(|(declaration, outcome)| (&scanned.krate, declaration, outcome))
        })
    }

    pub(crate) fn checker(&self, major: u32) -> Option<&Checker> {
        self.checkers.iter().find(|it| it.llvm() == major)
    }

    /// The targets that something was checked for.
    pub(crate) fn targets(&self) -> BTreeSet<&str> {
        let of_ir = self.modules.iter().flat_map(|module| &module.targets);
        self.outcomes()
            .flat_map(|(.., outcome)| &outcome.targets)
            .chain(of_ir)
            .chain(self.built.iter().flat_map(|it| &it.targets))
            .map(Target::triple)
            .collect()
    }
}

/// Notes the files beside a crate's root that have declarations, and that no crate has as a module.
fn mention_unreached_files(crates: &mut [Scanned]) {
    let mut searched = BTreeSet::new();
    for index in 0..crates.len() {
        let Scanned { krate, source, .. } = &crates[index];
        if !krate.owns_its_folder() || !searched.insert(krate.root.parent().map(ToOwned::to_owned))
        {
            continue;
        }
        let mut strays = source.unreached_files();
        strays.retain(|it| !crates.iter().any(|other| other.source.reaches(it.span.file().path())));
        crates[index].notices.extend(strays);
    }
}

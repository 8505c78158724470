//! Reading and judging all that a run selects.

use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, ensure};
use intrinsics_core::{Checker, Target};
use intrinsics_source::Declaration;
use rayon::prelude::*;

use super::outcome::Outcome;
use super::placer::CratePlacer;
use super::scanned::{CrateScanner, Scanned};
use super::sources;
use crate::build::{self, Built, BuiltCode, ReadCrate};
use crate::diagnostic::Diagnostic;

use crate::generators::Generators;
use crate::options::{Options, Selection};
use crate::project::{Crate, Project};
use crate::session::Session;
use crate::settings::Settings;
use crate::{ir, oracles};

/// Everything that was read and judged in one run.
#[derive(Default)]
pub(crate) struct Scan {
    pub(crate) checkers: Vec<Checker>,
    pub(crate) crates: Vec<Scanned>,
    pub(crate) modules: Vec<ir::Checked>,
    /// Set for `--build`.
    pub(crate) built: Option<Built>,
    /// Why some source could not be read. The rest is still checked.
    pub(crate) failures: Vec<String>,
    /// Whether each package was read whole, and not as `--lib` or the like selects.
    pub(crate) is_whole: bool,
}

impl Scan {
    pub(crate) fn run(options: &Options, session: &Arc<Session>) -> Result<Self> {
        let targets = session.targets(&options.build.targets)?;
        let flags = options.build.flags()?;
        let (mut project, ir_files) = load(options, session)?;
        let mut settings = Vec::new();
        for krate in &project.crates {
            let mut own = Settings::of(krate, session)?;
            if !targets.is_empty() {
                own.targets.clone_from(&targets);
                own.target_values.clone_from(&options.build.targets);
            }
            settings.push(own);
        }
        let mut oracle = options.oracle.clone();
        // `INTRINSICS_LLVM_LIB` may name another major for shims, but rustc's own compiles the build.
        if options.compile.is_asked && oracle.llvm.is_empty() {
            oracle.llvm.push(session.llvm()?);
        }
        let checkers = oracles::for_crates(&oracle, &mut settings, session)?;
        let mut code = None;
        if options.compile.is_asked {
            ensure!(ir_files.is_empty(), "`--build` takes packages and Rust files, not IR");
            let built = code.insert(build::run(&project, &settings, options, &checkers, session)?);
            project.built_variables = built.variables().collect();
        }

        let (project, generators) = (Arc::new(project), &Generators::new(&oracle));
        // Only `check` judges calls, and a build has those of every crate anyway.
        let judges_calls = !options.oracle.skips_trials && !options.compile.is_asked;
        let scanner = CrateScanner {
            flags: &flags,
            checkers: &checkers,
            generators,
            code: code.as_ref(),
            judges_calls,
            session,
        };
        let sources = sources::read_all(&project, &settings, judges_calls, session);
        let each = project.crates.par_iter().zip(sources).zip(settings);
        let results: Vec<_> = each
            .map(|((krate, source), settings)| anyhow::Ok(scanner.scan(krate, source?, settings)))
            .collect();

        let mut scan = Self {
            checkers,
            failures: project.failures.clone(),
            is_whole: options.selection.kinds.selects_all(),
            ..Self::default()
        };
        for result in results {
            match result {
                Ok(mut scanned) => {
                    scan.failures.append(&mut scanned.failures);
                    scan.crates.push(scanned);
                }
                Err(error) => scan.failures.push(format!("{error:#}")),
            }
        }
        for path in &ir_files {
            match ir::check(path, options, &targets, &scan.checkers, session) {
                Ok(module) => scan.modules.push(module),
                Err(error) => scan.failures.push(format!("{error:#}")),
            }
        }
        scan.failures.dedup();
        drop_expanded_spots(&mut scan.crates);
        // A file that no module reaches may belong to a crate that was not read.
        if scan.failures.is_empty() && scan.is_whole {
            mention_unreached_files(&mut scan.crates);
        }
        if let Some(code) = code {
            scan.add_build(code, &project, options, session)?;
        }
        Ok(scan)
    }

    /// A scan for the commands that have nothing to say of IR, and try no calls.
    pub(crate) fn of_rust(options: &Options, session: &Arc<Session>) -> Result<Self> {
        let is_source = options.selection.paths.iter().all(|path| !ir::is_ir(path));
        ensure!(is_source, "this command reads Rust; use `check` for a file of IR");
        let mut options = options.clone();
        options.oracle.skips_trials = true;
        Self::run(&options, session)
    }

    fn add_build(
        &mut self,
        code: BuiltCode,
        project: &Project,
        options: &Options,
        session: &Session,
    ) -> Result<()> {
        let crates = self.crates.iter().map(|Scanned { krate, source, settings, .. }| ReadCrate {
            krate,
            source,
            levels: &settings.levels,
        });
        self.built = Some(code.judge(project, &Vec::from_iter(crates), options, session)?);
        // Which findings there are depends on every flag, so only the default build covers them all.
        let Selection { features, no_default_features, .. } = &options.selection;
        self.is_whole &=
            features.is_empty() && !no_default_features && options.compile.profile() == "release";
        Ok(())
    }

    /// Stops the workers. The source is freed by another thread, which nothing waits for.
    pub(crate) fn finish(self) {
        let crates = self.crates;
        rayon::spawn(move || drop(crates));
    }

    /// All that was found, whatever its level, and once for each target and LLVM that has it.
    pub(crate) fn diagnostics(&self) -> impl Iterator<Item = &Diagnostic> {
        let in_source = self.crates.iter().flat_map(Scanned::diagnostics);
        let in_source =
            in_source.filter(|it| !self.built.as_ref().is_some_and(|built| built.settles(it)));
        let in_build = self.built.iter().flat_map(|built| &built.diagnostics);
        let in_ir = self.modules.iter().flat_map(|module| &module.diagnostics);
        in_source.chain(in_build).chain(in_ir)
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
        let linked =
            self.crates.iter().flat_map(Scanned::linked).flat_map(|(_, outcomes)| outcomes);
        self.outcomes()
            .map(|(.., outcome)| outcome)
            .chain(linked)
            .flat_map(|outcome| &outcome.targets)
            .chain(of_ir)
            .chain(self.built.iter().flat_map(|it| &it.targets))
            .map(Target::triple)
            .collect()
    }
}

/// The crates that the options select, and the files of IR among their paths.
fn load(options: &Options, session: &Arc<Session>) -> Result<(Project, Vec<PathBuf>)> {
    let mut selection = options.selection.clone();
    let ir_files: Vec<_> = selection.paths.extract_if(.., |path| ir::is_ir(path)).collect();
    let load_project = || {
        if !ir_files.is_empty() && !selection.names_something() {
            Ok(Project::empty(session))
        } else {
            Project::load(&selection, &options.build.targets, session)
        }
    };
    // Cargo and rustc each take longer to start than a small crate takes to check, so they start
    // together. The session keeps rustc's answer.
    let start_rustc = || {
        if options.oracle.rustc_version.is_none() || options.oracle.llvm.is_empty() {
            _ = session.rustc();
        }
    };
    let (project, ()) = rayon::join(load_project, start_rustc);
    Ok((project?, ir_files))
}

/// Drops the blind spots in exported macros that some crate has expanded, and so has a call for.
fn drop_expanded_spots(crates: &mut [Scanned]) {
    let calls = crates.iter().flat_map(|it| &it.calls).filter(|it| it.call.call_site.is_some());
    let expanded = HashSet::<_>::from_iter(calls.map(|it| it.call.span.clone()));
    for scanned in crates {
        scanned.blind_spots.retain(|it| !expanded.contains(it.content.span()));
    }
}

/// Notes the files beside a crate's root that have declarations, and that no crate has as a module.
fn mention_unreached_files(crates: &mut [Scanned]) {
    let mut searched = BTreeSet::new();
    for index in 0..crates.len() {
        let Scanned { krate, source, settings, .. } = &crates[index];
        let folder = krate.root.parent().map(ToOwned::to_owned);
        if !krate.owns_its_folder() || !searched.insert(folder) {
            continue;
        }
        let mut strays = source.unreached_files();
        strays.retain(|it| !crates.iter().any(|other| other.source.reaches(it.span.file().path())));
        let placer = CratePlacer::new(krate, &settings.levels);
        let notes = Vec::from_iter(strays.iter().flat_map(|stray| placer.notice(stray)));
        crates[index].unread.extend(notes);
    }
}

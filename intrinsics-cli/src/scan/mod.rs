//! From the command line to a verdict for every declaration.

mod abi;
pub(crate) mod bodiless;
mod calls;
mod environment;
mod flags;
mod kernels;
mod outcome;
mod platforms;
mod types;

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::Result;
use intrinsics_core::{Finding, Level, Lint, Target};
use intrinsics_source::{self as source, Declaration, Notice, NoticeKind};
use rayon::prelude::*;

pub(crate) use self::abi::AbiFinding;
pub(crate) use self::calls::CallFinding;
use self::calls::Calls;
use self::flags::Configuration;
pub(crate) use self::outcome::Outcome;
use self::platforms::{Platforms, Scope};
pub(crate) use self::types::rust_type;
use crate::args::{BuildArgs, ScanArgs};
use crate::oracles::Llvm;
use crate::project::{Crate, Project};
use crate::report::{Progress, paths, shell};
use crate::settings::Settings;
use crate::{ir, toolchain};

/// Everything that was read and judged in one run.
pub(crate) struct Scan {
    pub(crate) llvms: Vec<Llvm>,
    pub(crate) crates: Vec<Scanned>,
    pub(crate) modules: Vec<ir::Checked>,
    /// Why some source could not be read. The rest is still checked.
    pub(crate) failures: Vec<String>,
}

pub(crate) struct Scanned {
    pub(crate) krate: Crate,
    /// With the flags' targets and majors in place of its own.
    pub(crate) settings: Settings,
    pub(crate) source: source::Crate,
    pub(crate) abi_finding: Option<AbiFinding>,
    pub(crate) call_findings: Vec<CallFinding>,
    /// Each with the index of its function.
    pub(crate) kernel_findings: Vec<(usize, Finding, Target)>,
    /// Those of each declaration, in the same order.
    outcomes: Vec<Vec<Outcome>>,
    /// The source that may hold declarations and was not read.
    pub(crate) notices: Vec<Notice>,
}

impl Scan {
    pub(crate) fn run(args: &ScanArgs) -> Result<Self> {
        let progress = Progress::start();
        let targets = toolchain::targets(&args.build.targets)?;
        let mut selection = args.selection.clone();
        let ir_files: Vec<_> = selection.paths.extract_if(.., |path| ir::is_ir(path)).collect();
        let is_all_ir = !ir_files.is_empty() && !selection.names_something();
        let project =
            Arc::new(if is_all_ir { Project::default() } else { Project::load(&selection)? });
        let mut settings = project.crates().iter().map(Settings::of).collect::<Result<Vec<_>>>()?;
        if !targets.is_empty() {
            settings.iter_mut().for_each(|settings| settings.targets.clone_from(&targets));
        }
        let mappings: Vec<_> = settings.iter().map(Settings::type_mappings).collect();
        let read = |(krate, mappings): (&Crate, _)| {
            progress.reach(&krate.name, project.crates().len());
            shell::detail("Reading", &paths::shown(&krate.root));
            environment::read(&project, krate, mappings)
        };
        // Choosing waits for rustc to say its version, which takes as long as reading a small crate.
        let (llvms, sources) = rayon::join(
            || Llvm::for_crates(&args.oracle, project.crates(), &mut settings),
            || project.crates().par_iter().zip(mappings).map(read).collect::<Vec<_>>(),
        );
        let llvms = llvms?;
        let scanned = (project.crates(), sources, settings).into_par_iter();
        let scanned = scanned.map(|(krate, source, settings)| {
            Scanned::new(krate, source?, settings, &args.build, &llvms)
        });
        let (mut crates, mut failures) = (Vec::new(), Vec::new());
        for result in scanned.collect::<Vec<_>>() {
            match result {
                Ok((scanned, faults)) => {
                    crates.push(scanned);
                    failures.extend(faults);
                }
                Err(error) => failures.push(format!("{error:#}")),
            }
        }
        let check = |path: &std::path::PathBuf| {
            ir::check(path, args, &targets, &llvms)
                .map_err(|error| failures.push(format!("{error:#}")))
                .ok()
        };
        let modules = ir_files.iter().filter_map(check).collect();
        failures.dedup();
        // Whatever an unread crate would have reached might be taken for a stray.
        if failures.is_empty() {
            mention_unreached_files(&mut crates);
        }
        Ok(Self { llvms, crates, modules, failures })
    }

    /// Stops the workers, and leaves the rest to the end of the process, which frees it much sooner.
    pub(crate) fn leak(self) {
        std::mem::forget(self.crates);
    }

    pub(crate) fn default_level(&self, lint: Lint, major: u32) -> Level {
        self.llvm(major).map_or(lint.level(), |it| it.default_level(lint))
    }

    /// For the commands that have nothing to say of IR.
    pub(crate) fn of_rust(args: &ScanArgs) -> Result<Self> {
        let is_source = args.selection.paths.iter().all(|path| !ir::is_ir(path));
        anyhow::ensure!(is_source, "this command reads Rust; use `check` for a file of IR");
        Self::run(args)
    }

    /// Each outcome of each declaration.
    pub(crate) fn outcomes(&self) -> impl Iterator<Item = (&Crate, &Declaration, &Outcome)> {
        self.crates.iter().flat_map(|scanned| {
            scanned.outcomes().map(|(declaration, outcome)| (&scanned.krate, declaration, outcome))
        })
    }

    pub(crate) fn llvm(&self, major: u32) -> Option<&Llvm> {
        self.llvms.iter().find(|it| it.major() == major)
    }

    /// The targets that something was checked for.
    pub(crate) fn targets(&self) -> BTreeSet<&str> {
        let of_ir = self.modules.iter().flat_map(|module| &module.targets);
        self.outcomes()
            .flat_map(|(.., outcome)| &outcome.targets)
            .chain(of_ir)
            .map(Target::triple)
            .collect()
    }
}

impl Scanned {
    /// Also gives the faults that keep the crate from compiling in any configuration.
    fn new(
        krate: &Crate,
        source: source::Crate,
        settings: Settings,
        build: &BuildArgs,
        llvms: &[Llvm],
    ) -> Result<(Self, Vec<String>)> {
        let configuration = Configuration::load(krate.folder())?;
        let scope = Scope::new(&settings.targets, &configuration);
        let llvms: Vec<_> =
            llvms.iter().filter(|it| settings.llvms.contains(&it.major())).collect();
        let platforms = Platforms::new(&scope, build, &krate.features, configuration);
        let judge = |declaration| outcome::all(declaration, &platforms, &llvms);
        let outcomes: Vec<_> = source.declarations().par_iter().map(judge).collect();
        let abi_finding =
            llvms.first().and_then(|it| abi::check(&source, &platforms, it.checker.rustc()));
        let call_findings = Calls::check(&source, &outcomes, &platforms);
        let kernel_findings = kernels::check(source.functions(), &platforms);
        let relevant = source.notices().iter().filter(|it| platforms.may_hold(&it.condition));
        let (faults, notices): (Vec<_>, Vec<_>) = relevant.cloned().partition(|notice| {
            matches!(notice.kind, NoticeKind::MissingFile(_) | NoticeKind::CircularFile(_))
                && notice.condition.is_true()
        });
        let faults = faults.iter().map(|notice| format!("{}: {notice}", notice.span)).collect();
        Ok((
            Self {
                krate: krate.clone(),
                settings,
                source,
                abi_finding,
                call_findings,
                kernel_findings,
                outcomes,
                notices,
            },
            faults,
        ))
    }

    pub(crate) fn outcomes(&self) -> impl Iterator<Item = (&Declaration, &Outcome)> {
        let each = self.declarations();
        each.flat_map(|(declaration, outcomes)| outcomes.iter().map(move |it| (declaration, it)))
    }

    /// Each declaration with its outcomes, of which it has none if no checked target compiles it.
    pub(crate) fn declarations(&self) -> impl Iterator<Item = (&Declaration, &[Outcome])> {
        self.source.declarations().iter().zip(self.outcomes.iter().map(Vec::as_slice))
    }
}

/// The neighbours of a lone file are not its crate's, and one crate's stray may be another's module.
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

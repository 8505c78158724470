//! Running cargo or rustc for one job.

use std::collections::BTreeSet;
use std::process::{Command, Stdio};
use std::thread;

use anyhow::{Context, Result, anyhow, bail, ensure};
use intrinsics_core::prose::Visible;
use intrinsics_llvm::wrapper::{UncalledCode, UnitIr, UnitRecord};
use intrinsics_source::{FileOutline, Span};

use super::cargo_output::{ArtifactMessage, CargoMessages, read_messages, show_progress};
use super::folder::{BuildFolder, forget};
use super::job::Job;
use super::units::{ShippedUnit, Units};
use crate::build::artifact::{Artifact, BuiltPackage, ModuleFile, ModuleRole};
use crate::options::{Kinds, Options};
use crate::project::resolving;

/// A job with its folder, whose IR stays as it is until this is dropped.
pub(in crate::build) struct OpenJob<'a> {
    job: &'a Job<'a>,
    folder: BuildFolder,
}

/// How far the compiler goes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::build) enum Pass {
    /// The user's own build, but for the linker.
    Build,
    /// Only as far as optimised IR, with no LTO. No back end runs, so none can die or hang.
    Check,
}

/// A build that ended with an error.
pub(in crate::build) struct BuildFailure {
    /// What the compiler and cargo said.
    pub(in crate::build) error: anyhow::Error,
    /// The units on which LLVM may have failed.
    died: Vec<UnitRecord>,
}

impl Job<'_> {
    /// Waits until no other check uses the job's folder.
    pub(in crate::build) fn open(&self) -> Result<OpenJob<'_>> {
        let (krate, flags) = (self.crates[0], self.options.build.rustflags()?);
        let parent =
            krate.package.as_ref().map(|_| krate.workspace().target_folder().join("intrinsics"));
        // Cargo doesn't see the extra flags, so builds with them are kept apart.
        let name = if flags.is_empty() {
            "plain".to_owned()
        } else {
            format!("flags-{}", self.targets[0])
        };
        Ok(OpenJob {
            job: self,
            folder: BuildFolder::open(parent.as_deref(), &name, flags, self.session)?,
        })
    }
}

impl OpenJob<'_> {
    /// Gives every crate that is built for a target.
    pub(in crate::build) fn run(&self, pass: Pass) -> Result<Result<Vec<Artifact>, BuildFailure>> {
        if self.job.crates[0].package.is_none() {
            return self.with_rustc(pass);
        }
        // The first try may find IR missing or cut short. The second makes it again. The third starts
        // from an empty folder.
        for is_first in [true, false, false] {
            let messages = match self.with_cargo(pass)? {
                Ok(messages) => messages,
                Err(error) => return Ok(Err(self.failure(error))),
            };
            let records = self.folder.records();
            let Some(units) = Units::new(&records, &messages.artifacts) else {
                self.folder.empty()?;
                continue;
            };
            let shipped = units.shipped(|message| self.job.is_selected(message));
            let is_complete =
                |unit: &&ShippedUnit<'_>| unit.is_complete(self.job.is_selected(unit.message));
            let incomplete = Vec::from_iter(shipped.iter().filter(|unit| !is_complete(unit)));
            if incomplete.is_empty() {
                units.remove_outdated();
                return self.artifacts(&shipped, &messages, pass).map(Ok);
            }
            if is_first {
                incomplete.iter().for_each(|unit| forget(unit.record));
            } else {
                self.folder.empty()?;
            }
            if incomplete.iter().any(|unit| unit.record.ir == UnitIr::Unasked) {
                self.folder.read_unoptimised()?;
            }
        }
        bail!("the build in `{}` leaves no IR of some crates", self.folder.path.visible())
    }

    fn failure(&self, error: anyhow::Error) -> BuildFailure {
        let mut died = self.folder.records();
        // rustc's own errors point at source. So do the assembler's, but by then the IR is done.
        let has_place = error.to_string().contains("--> ");
        died.retain(|record| match record.ir {
            UnitIr::Unasked => false,
            UnitIr::Unfinished => !record.is_compiled && !has_place,
            UnitIr::Final { .. } => !record.is_compiled,
        });
        BuildFailure { error, died }
    }

    /// A command that runs cargo or rustc under the wrapper.
    fn wrapped(&self, tool: &Command, pass: Pass) -> Result<Command> {
        let Job { options, configuration, session, .. } = self.job;
        // An earlier failure would be taken for one of this run.
        if pass == Pass::Build {
            self.folder.records().iter().filter(|record| !record.is_compiled).for_each(forget);
        }
        session.events.detail("Running", &format!("{tool:?}"));
        let variant = format!("{} {}", options.compile.profile(), pass == Pass::Build);
        self.folder.wrap(tool, variant, configuration.rustc_wrapper(), self.job.is_unoptimised())
    }

    /// The inner error is that of a build that fails.
    fn with_cargo(&self, pass: Pass) -> Result<Result<CargoMessages>> {
        let mut cargo = self.wrapped(&self.cargo(pass), pass)?;
        let started = cargo.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
        let mut child =
            started.with_context(|| format!("can't run `{}`", cargo.get_program().display()))?;
        let (stdout, stderr) =
            child.stdout.take().zip(child.stderr.take()).context("cargo has no output")?;
        let (messages, complaints) = thread::scope(|scope| {
            let complaints = scope.spawn(|| show_progress(stderr, self.job.session));
            (read_messages(stdout), complaints.join().unwrap_or_default())
        });
        if child.wait()?.success() {
            return Ok(Ok(messages));
        }
        let (targets, complaints) = (self.job.shown_targets(), complaints.trim_end());
        Ok(Err(anyhow!("the build for {targets} failed\n\n{}{complaints}", messages.errors)))
    }

    fn cargo(&self, pass: Pass) -> Command {
        let Job { crates, target, here, options, .. } = self.job;
        let Options { selection, compile, .. } = options;
        let subcommand = if pass == Pass::Build { "build" } else { "check" };
        let mut cargo = resolving(&crates[0].workspace().root, subcommand, selection);
        cargo.current_dir(here).env("CARGO_BUILD_BUILD_DIR", &self.folder.path);
        cargo.arg("--target-dir").arg(&self.folder.path);
        cargo.args(["--message-format=json", "--color=never", "--profile", compile.profile()]);
        cargo.args(target.iter().map(|target| format!("--target={target}")));
        let ids =
            BTreeSet::from_iter(crates.iter().filter_map(|it| Some(&it.package.as_ref()?.id)));
        cargo.args(ids.iter().map(|id| format!("--package={id}")));
        cargo.args(selection.listed_features().map(|name| format!("--features={name}")));
        let Kinds { all, lib, bins, tests, examples, benches } = selection.kinds;
        let switches = [
            ("--all-features", selection.all_features),
            ("--no-default-features", selection.no_default_features),
            ("--all-targets", all),
            ("--lib", lib),
            ("--bins", bins),
            ("--tests", tests),
            ("--examples", examples),
            ("--benches", benches),
        ];
        cargo.args(switches.into_iter().filter(|(_, is_on)| *is_on).map(|(flag, _)| flag));
        cargo.args(&compile.cargo_args);
        cargo
    }

    fn artifacts(
        &self,
        shipped: &[ShippedUnit<'_>],
        messages: &CargoMessages,
        pass: Pass,
    ) -> Result<Vec<Artifact>> {
        let mut artifacts = Vec::new();
        for &ShippedUnit { record, message, has_own_code, through } in shipped {
            let ArtifactMessage { package_id, manifest_path, target: krate, .. } = message;
            let package = BuiltPackage {
                through: through.map(|it| BuiltPackage::name_in(&it.package_id).to_owned()),
                variables: messages.variables(record.script_output.as_deref()),
                ..BuiltPackage::new(package_id, manifest_path)
            };
            let mut artifact = Artifact {
                package: Some(package),
                is_selected: self.job.is_selected(message),
                name: krate.name.clone(),
                kind: krate.kind,
                root: krate.root(),
                edition: krate.edition(),
                ..self.artifact(record, pass)?
            };
            if !has_own_code {
                artifact.modules.retain(|module| module.role == ModuleRole::Uncalled);
                artifact.lacks_ir = false;
            }
            artifacts.push(artifact);
        }
        artifacts.sort_by(|a, b| a.order().cmp(&b.order()));
        Ok(artifacts)
    }

    /// The artifact of a unit, as if that were the job's first crate and in no package.
    fn artifact(&self, record: &UnitRecord, pass: Pass) -> Result<Artifact> {
        let Job { crates, session, options, here, .. } = self.job;
        let target = session.target(record.call.value("--target").unwrap_or("host-tuple"))?;
        let role = if pass == Pass::Build { ModuleRole::Compiled } else { ModuleRole::Uncompiled };
        let mut artifact = Artifact::of_record(crates[0], record, role, target, &self.folder.path);
        if options.compile.reach || record.uncalled != UncalledCode::Unasked {
            let root =
                if crates[0].package.is_some() { &crates[0].workspace().root } else { *here };
            artifact.read_source_files(record, root);
        }
        Ok(artifact)
    }

    fn with_rustc(&self, pass: Pass) -> Result<Result<Vec<Artifact>, BuildFailure>> {
        let Job { crates, options, configuration, targets, target, session, .. } = self.job;
        let krate = crates[0];
        ensure!(
            options.compile.cargo_args.is_empty(),
            "`{}` is in no package, so cargo is not run",
            krate.root.visible()
        );
        // As a library, a program would have no code that anything reaches.
        let text = std::fs::read_to_string(&krate.root)?;
        let outline = FileOutline::of(Span::of_text(&krate.root, text)?.file());
        let is_program = outline.is_ok_and(|it| it.has_main());
        let mut rustc = session.rustc()?.command();
        rustc.arg(&krate.root).arg("--out-dir").arg(&self.folder.path).args([
            "--crate-name=lone",
            "--cap-lints=allow",
            if is_program { "--crate-type=bin" } else { "--crate-type=lib" },
            if pass == Pass::Build { "--emit=dep-info,link" } else { "--emit=dep-info,metadata" },
            if self.job.is_unoptimised() { "-Copt-level=0" } else { "-Copt-level=3" },
        ]);
        rustc.arg(format!("--edition={}", krate.edition.year())).env("CARGO_PRIMARY_PACKAGE", "1");
        rustc.args(target.iter().map(|target| format!("--target={target}")));
        rustc.args(
            options.selection.listed_features().map(|name| format!("--cfg=feature={name:?}")),
        );
        rustc.args(configuration.rustflags(&targets[0]));
        // The two passes would write to the same files.
        rustc.arg(if pass == Pass::Build {
            "-Cextra-filename=-built"
        } else {
            "-Cextra-filename=-checked"
        });

        let output = self.wrapped(&rustc, pass)?.output().context("can't run rustc")?;
        if !output.status.success() {
            let (file, said) = (krate.root.visible(), String::from_utf8_lossy(&output.stderr));
            let error =
                anyhow!("the build of `{file}` for {} failed\n\n{}", targets[0], said.trim_end());
            return Ok(Err(self.failure(error)));
        }
        let mut records = self.folder.records().into_iter();
        let record = records.find(|it| it.call.links() == (pass == Pass::Build));
        Ok(Ok(vec![self.artifact(&record.context("rustc has left no IR")?, pass)?]))
    }
}

impl BuildFailure {
    /// Whether the compiler got as far as LLVM.
    pub(in crate::build) fn is_of_llvm(&self) -> bool {
        !self.died.is_empty()
    }

    /// Adds the modules on which the back end died to the artifacts of their crates.
    pub(in crate::build) fn add_modules_to(&self, artifacts: &mut [Artifact]) {
        for record in &self.died {
            if let Some(artifact) = artifacts.iter_mut().find(|it| it.is_crate_of(record)) {
                artifact.modules.extend(ModuleFile::all_of(record, ModuleRole::Died));
            }
        }
    }
}

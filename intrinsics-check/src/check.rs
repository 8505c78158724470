//! The builder that describes a run.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Context;
use intrinsics_core::{Level, MergeFunctions, OracleKind, RustcVersion};

use crate::error::Error;
use crate::events::{Event, Listener};
use crate::levels::Levels;
use crate::options::Options;
use crate::paths::common_folder;
use crate::report::Report;
use crate::run::{FindingActions, RunResults};
use crate::session::Session;

/// Reading source recurses as deeply as its limits allow.
const STACK_BYTES: usize = 64 << 20;

/// `cargo intrinsics check`, with a method for each of its flags that is not about output.
///
/// The default checks the package of the current folder.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Check {
    pub(crate) options: Options,
    levels: Vec<(String, Level)>,
    actions: FindingActions,
    jobs: usize,
    listener: Option<Listener>,
}

impl Check {
    /// A check of a package or workspace folder, a `Cargo.toml`, a crate's root file, or a file of
    /// IR (`.ll`) or bitcode (`.bc`).
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self::default().path(path)
    }

    /// Reads and judges. Findings are no error: they are in the report.
    pub fn run(&self) -> Result<Report, Error> {
        let report = self.in_session(|session| Ok(Report::new(self.run_in(session)?, session)));
        report.map_err(|error| Error::new(&error))
    }

    /// Adds another path to check.
    pub fn path(mut self, path: impl Into<PathBuf>) -> Self {
        self.options.selection.paths.push(path.into());
        self
    }

    /// Starts from this `Cargo.toml`.
    pub fn manifest_path(mut self, path: impl Into<PathBuf>) -> Self {
        self.options.selection.manifest_path = Some(path.into());
        self
    }

    /// Adds a member of the workspace to read, in place of the default ones.
    pub fn package(mut self, spec: impl Into<String>) -> Self {
        self.options.selection.packages.push(spec.into());
        self
    }

    /// Reads every member of the workspace.
    pub fn workspace(mut self, on: bool) -> Self {
        self.options.selection.workspace = on;
        self
    }

    /// Leaves a member out of [`workspace`](Self::workspace).
    pub fn exclude(mut self, spec: impl Into<String>) -> Self {
        self.options.selection.exclude.push(spec.into());
        self
    }

    /// Turns features on, given between commas or spaces. The others may be on or off.
    pub fn features(mut self, list: impl Into<String>) -> Self {
        self.options.selection.features.push(list.into());
        self
    }

    /// Turns every feature on.
    pub fn all_features(mut self, on: bool) -> Self {
        self.options.selection.all_features = on;
        self
    }

    /// Leaves the default features off, so that only the named ones are on.
    pub fn no_default_features(mut self, on: bool) -> Self {
        self.options.selection.no_default_features = on;
        self
    }

    /// Reads every crate of a package. That is the default, except for a [build](Self::build).
    pub fn all_targets(mut self, on: bool) -> Self {
        self.options.selection.kinds.all = on;
        self
    }

    /// Selects the library. It and the build script come with any selection, as in cargo.
    pub fn lib(mut self, on: bool) -> Self {
        self.options.selection.kinds.lib = on;
        self
    }

    /// Selects the binaries.
    pub fn bins(mut self, on: bool) -> Self {
        self.options.selection.kinds.bins = on;
        self
    }

    /// Selects the crates that `cargo check --tests` does.
    pub fn tests(mut self, on: bool) -> Self {
        self.options.selection.kinds.tests = on;
        self
    }

    /// Selects the examples.
    pub fn examples(mut self, on: bool) -> Self {
        self.options.selection.kinds.examples = on;
        self
    }

    /// Selects the crates that `cargo check --benches` does.
    pub fn benches(mut self, on: bool) -> Self {
        self.options.selection.kinds.benches = on;
        self
    }

    /// Keeps cargo from creating a `Cargo.lock`. One that exists is never changed.
    pub fn locked(mut self, on: bool) -> Self {
        self.options.selection.locked = on;
        self
    }

    /// Keeps cargo from using the network.
    pub fn offline(mut self, on: bool) -> Self {
        self.options.selection.offline = on;
        self
    }

    /// Both [`locked`](Self::locked) and [`offline`](Self::offline).
    pub fn frozen(mut self, on: bool) -> Self {
        self.options.selection.frozen = on;
        self
    }

    /// Adds a triple or a JSON specification to check for. The default is every architecture.
    pub fn target(mut self, triple: impl Into<String>) -> Self {
        self.options.build.targets.push(triple.into());
        self
    }

    /// Sets the processor, as rustc's `-Ctarget-cpu` does.
    pub fn target_cpu(mut self, cpu: impl Into<String>) -> Self {
        self.options.build.cpu = Some(cpu.into());
        self
    }

    /// Adds features such as `+avx2,-fma`, as rustc's `-Ctarget-feature` does.
    pub fn target_feature(mut self, list: impl Into<String>) -> Self {
        self.options.build.features.push(list.into());
        self
    }

    /// Sets what may become of identical functions, as rustc's `-Zmerge-functions` does.
    pub fn merge_functions(mut self, policy: MergeFunctions) -> Self {
        self.options.build.merge_functions = Some(policy);
        self
    }

    /// `--edition`: the year of the edition of a file that is in no package. The default is the latest.
    pub fn edition(mut self, year: u16) -> Self {
        self.options.selection.edition = Some(year);
        self
    }

    /// Adds an option that holds, as `NAME` or `NAME="VALUE"`.
    pub fn cfg(mut self, option: impl Into<String>) -> Self {
        self.options.build.cfg.push(option.into());
        self
    }

    /// Adds an LLVM major to check against. The default is the active rustc's.
    pub fn llvm(mut self, major: u32) -> Self {
        self.options.oracle.llvm.push(major);
        self
    }

    /// Sets the release of rustc to check for. It decides the ABI string, which stand-ins are cast, the
    /// targets' defaults, and the LLVM unless one is named.
    pub fn rustc_version(mut self, version: RustcVersion) -> Self {
        self.options.oracle.rustc_version = Some(version);
        self
    }

    /// Sets where the facts about intrinsics come from.
    pub fn oracle(mut self, kind: OracleKind) -> Self {
        self.options.oracle.kind = kind;
        self
    }

    /// Sets the libLLVM to ask, in place of `INTRINSICS_LLVM_LIB` or the toolchain's.
    pub fn llvm_lib(mut self, library: impl Into<PathBuf>) -> Self {
        self.options.oracle.llvm_lib = Some(library.into());
        self
    }

    /// Checks what the compiler emits, in place of the source. This runs build scripts and procedural
    /// macros, as `cargo check` does. It finds the calls of `core::arch` that are not inlined, and
    /// covers dependencies.
    pub fn build(mut self, on: bool) -> Self {
        self.options.compile.is_asked = on;
        self
    }

    /// Sets cargo's profile for a [`build`](Self::build). The default is `release`.
    pub fn profile(mut self, name: impl Into<String>) -> Self {
        self.options.compile.profile = Some(name.into());
        self
    }

    /// Adds an oldest processor that a [`build`](Self::build) must run on, in place of the configured ones.
    pub fn min_cpu(mut self, name: impl Into<String>) -> Self {
        self.options.compile.min_cpu.push(name.into());
        self
    }

    /// Leaves the dependencies of a [`build`](Self::build) unchecked.
    pub fn no_deps(mut self, on: bool) -> Self {
        self.options.compile.no_deps = on;
        self
    }

    /// Has a [`build`](Self::build) fill [`Report::reach`].
    pub fn reach(mut self, on: bool) -> Self {
        self.options.compile.reach = on;
        self
    }

    /// Adds an argument for cargo in a [`build`](Self::build).
    pub fn cargo_arg(mut self, argument: impl Into<OsString>) -> Self {
        self.options.compile.cargo_args.push(argument.into());
        self
    }

    /// Leaves out a lint, given as a [`Lint`](crate::Lint) or by its name. Later settings win.
    pub fn allow(mut self, lint: impl ToString) -> Self {
        self.levels.push((lint.to_string(), Level::Allow));
        self
    }

    /// Reports a lint as a warning.
    pub fn warn(mut self, lint: impl ToString) -> Self {
        self.levels.push((lint.to_string(), Level::Warn));
        self
    }

    /// Reports a lint as an error. `"warnings"` stands for every warning.
    pub fn deny(mut self, lint: impl ToString) -> Self {
        self.levels.push((lint.to_string(), Level::Deny));
        self
    }

    /// Leaves out the findings that this file lists.
    pub fn baseline(mut self, file: impl Into<PathBuf>) -> Self {
        self.actions.baseline = Some(file.into());
        self
    }

    /// Lists every finding in this file, instead of reporting it.
    pub fn write_baseline(mut self, file: impl Into<PathBuf>) -> Self {
        self.actions.write_baseline = Some(file.into());
        self
    }

    /// Leaves out the findings in generated files, and keeps [`fix`](Self::fix) from editing those.
    pub fn skip_generated(mut self, on: bool) -> Self {
        self.options.skips_generated = on;
        self
    }

    /// Rewrites the link names and ABI strings that have one right replacement.
    pub fn fix(mut self, on: bool) -> Self {
        self.actions.fix.is_asked = on;
        self
    }

    /// Fixes even in a git checkout with uncommitted changes.
    pub fn allow_dirty(mut self, on: bool) -> Self {
        self.actions.fix.allow_dirty = on;
        self
    }

    /// Fixes even in a git checkout with staged changes.
    pub fn allow_staged(mut self, on: bool) -> Self {
        self.actions.fix.allow_staged = on;
        self
    }

    /// Sets the number of threads. The default, 0, is one for each processor.
    pub fn jobs(mut self, threads: usize) -> Self {
        self.jobs = threads;
        self
    }

    pub(crate) fn session(&self) -> Arc<Session> {
        let folder = common_folder(self.options.selection.given_paths());
        let mut session = Session::new(folder, self.listener.clone());
        session.chosen_release = self.options.oracle.rustc_version;
        Arc::new(session)
    }

    /// Does `work` on threads whose stacks suffice for reading source.
    pub(crate) fn in_session<T: Send>(
        &self,
        work: impl FnOnce(&Arc<Session>) -> anyhow::Result<T> + Send,
    ) -> anyhow::Result<T> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(self.jobs).stack_size(STACK_BYTES);
        pool.build()?.install(|| work(&self.session()))
    }

    fn run_in(&self, session: &Arc<Session>) -> anyhow::Result<RunResults> {
        let mut levels = Levels::default();
        for (name, level) in &self.levels {
            levels.set(name.parse().with_context(|| format!("`{name}`"))?, *level);
        }
        RunResults::check(&self.options, &levels, &self.actions, session)
    }
}

/// These methods serve the command, and may change in any release.
impl Check {
    /// Has `listener` told each event, from any thread.
    pub fn on_event(self, listener: impl Fn(Event<'_>) + Send + Sync + 'static) -> Self {
        Self { listener: Some(Listener(Arc::new(listener))), ..self }
    }

    /// Does what [`run`](Self::run) does, for a caller that chooses the format.
    pub fn run_unformatted(&self) -> anyhow::Result<RunResults> {
        self.in_session(|session| self.run_in(session))
    }
}

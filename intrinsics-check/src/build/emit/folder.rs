//! The folder that a check builds into. In cargo's usual one, our flags would make the next
//! `cargo build` start over.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result};
use intrinsics_core::prose::Visible;
use intrinsics_llvm::worker_program;
use intrinsics_llvm::wrapper::{UnitRecord, WrapperPlan, dump_option};

use super::scratch::Scratch;
use crate::paths::shown;
use crate::session::Session;

/// Changes whenever the wrapper would compile a crate differently, since cargo can't see that.
const LAYOUT: &str = concat!(env!("CARGO_PKG_VERSION"), " 1");

/// A file whose presence says that a crate which ships was found not to be optimised.
const READS_UNOPTIMISED: &str = "reads-unoptimised";

/// A folder that this check has to itself.
pub(super) struct BuildFolder {
    /// Cargo's target folder.
    pub(super) path: PathBuf,
    /// What the wrapper is told, but for what differs between two builds in the folder.
    plan: WrapperPlan,
    _lock: File,
    _scratch: Option<Scratch>,
}

impl BuildFolder {
    /// Opens the folder `name` inside `parent`, or without a parent a temporary one. It is emptied if its
    /// builds had other `extra_flags`.
    pub(super) fn open(
        parent: Option<&Path>,
        name: &str,
        extra_flags: Vec<String>,
        session: &Session,
    ) -> Result<Self> {
        let program = worker_program(env!("WORKER"));
        // rustc splits LLVM's options at white space, so the dumps may need another place.
        let takes_dumps =
            parent.is_some_and(|it| !it.to_string_lossy().contains(char::is_whitespace));
        let scratch = if takes_dumps { None } else { Some(Scratch::new(&program)?) };
        let scratch_path = scratch.as_ref().map(Scratch::path);
        let parent = parent.or(scratch_path).context("there is no folder to build in")?;
        let (path, lock) = (parent.join(name), parent.join("lock"));
        let mut folder = Self {
            _lock: locked(&lock, session)
                .with_context(|| format!("can't lock `{}`", lock.visible()))?,
            plan: WrapperPlan {
                records: path.join("units"),
                dumps: Some(scratch_path.unwrap_or(&path).join("dumps")),
                inner: None,
                variant: String::new(),
                reads_unoptimised: false,
                program,
                lock,
                extra_flags,
            },
            path,
            _scratch: scratch,
        };
        folder
            .prepare(session)
            .with_context(|| format!("can't write to `{}`", folder.path.visible()))?;
        Ok(folder)
    }

    fn prepare(&mut self, session: &Session) -> Result<()> {
        if fs::read_to_string(self.path.join("made-for")).ok() != Some(self.purpose()) {
            self.empty()?;
        }
        if let Some(dumps) = &self.plan.dumps
            && !self.can_dump(dumps, session)?
        {
            self.plan.dumps = None;
            session.events.warning(
                "this LLVM doesn't dump its IR, so each crate is checked with exactly 16 codegen \
                 units; set `codegen-units` in the profile to check what cargo builds",
            );
        }
        Ok(())
    }

    /// What cargo doesn't know of the builds in the folder.
    fn purpose(&self) -> String {
        format!("{LAYOUT} {:?}", self.plan.extra_flags)
    }

    /// Removes every build.
    pub(super) fn empty(&self) -> Result<()> {
        if self.path.exists() {
            fs::remove_dir_all(&self.path)?;
        }
        fs::create_dir_all(&self.plan.records)?;
        Ok(fs::write(self.path.join("made-for"), self.purpose())?)
    }

    /// Whether rustc's LLVM dumps the IR of an empty crate into `dumps`. A yes is kept for each rustc.
    fn can_dump(&self, dumps: &Path, session: &Session) -> Result<bool> {
        // A run that was cut off may have left some.
        _ = fs::remove_dir_all(dumps);
        let rustc = session.rustc()?;
        let known = self.path.join(format!("dumps-with-{}-{}", rustc.version, session.llvm()?));
        if known.exists() {
            return Ok(true);
        }
        let mut command = rustc.command();
        command.args(["-", "--crate-type=lib", "-Copt-level=3", "--emit=obj", "-o"]);
        command.arg(self.path.join("empty.o")).arg(dump_option(dumps));
        let is_dumped = !dumps.to_string_lossy().contains(char::is_whitespace)
            && command.stdin(Stdio::null()).output()?.status.success()
            && dumps.exists();
        if is_dumped {
            fs::remove_dir_all(dumps)?;
            fs::write(known, "")?;
        }
        Ok(is_dumped)
    }

    /// A command that runs cargo or rustc under the wrapper. `inner` is the user's own wrapper.
    pub(super) fn wrap(
        &self,
        tool: &Command,
        variant: String,
        inner: Option<PathBuf>,
        is_unoptimised: bool,
    ) -> Result<Command> {
        let reads_unoptimised = is_unoptimised || self.path.join(READS_UNOPTIMISED).exists();
        let plan = WrapperPlan { variant, inner, reads_unoptimised, ..self.plan.clone() };
        Ok(plan.wrap(tool, &self.path.join("plan"))?)
    }

    /// Has later builds keep the IR of crates that are not optimised.
    pub(super) fn read_unoptimised(&self) -> Result<()> {
        Ok(fs::write(self.path.join(READS_UNOPTIMISED), "")?)
    }

    /// The record of each unit in the folder. What has no whole record is removed.
    pub(super) fn records(&self) -> Vec<UnitRecord> {
        let mut records = Vec::new();
        for entry in fs::read_dir(&self.plan.records).into_iter().flatten().flatten() {
            match UnitRecord::read(&entry.path()) {
                Some(record) => records.push(record),
                None => _ = fs::remove_dir_all(entry.path()),
            }
        }
        records.sort_by(|a, b| a.folder.cmp(&b.folder));
        records
    }
}

/// Removes a unit's files, so that cargo builds it again if it is needed.
pub(super) fn forget(record: &UnitRecord) {
    for output in &record.outputs {
        _ = fs::remove_file(output);
    }
    _ = fs::remove_dir_all(&record.folder);
}

fn locked(path: &Path, session: &Session) -> Result<File> {
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    let file = File::options().create(true).append(true).read(true).open(path)?;
    match file.try_lock() {
        Err(TryLockError::WouldBlock) => {
            session
                .events
                .status("Blocking", &format!("waiting for another check in {}", shown(path)));
            file.lock()?;
        }
        other => other?,
    }
    Ok(file)
}

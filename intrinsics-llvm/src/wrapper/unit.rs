//! Compiling one unit so that its IR is kept.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{self, Child, Command, Stdio};
use std::time::{Duration, SystemTime};
use std::{env, io, thread};

use intrinsics_rules::StableHash;

use super::plan::{WrapperPlan, dump_option};
use super::record::{IrFile, UncalledCode, UnitIr, UnitRecord};
use super::rustc_call::RustcCall;

/// Set for rustc, so that the wrapper knows when it is called as the linker, and does nothing.
pub(super) const LINKER_VARIABLE: &str = "INTRINSICS_LINKS_NOTHING";

/// rustc's default, for where LLVM can't dump its IR.
const DEFAULT_UNITS: &str = "-Ccodegen-units=16";

/// Findings are placed by the paths in the debug information, so those must stay real.
const REMAPPING: [&str; 4] =
    ["--remap-path-prefix", "--remap-path-scope", "-Zremap-path-scope", "-Zremap-cwd-prefix"];

/// Windows takes no longer command.
const LONGEST_COMMAND: usize = 30_000;

pub(super) struct Unit<'p> {
    plan: &'p WrapperPlan,
    /// rustc, or a wrapper that the workspace has for its own crates.
    tool: &'p OsStr,
    call: RustcCall,
    /// The folder for its record and its IR.
    folder: PathBuf,
    /// The folder that cargo has rustc write to.
    out_dir: PathBuf,
}

/// How a unit's IR is got.
enum IrSource {
    /// It is not needed, or not to be had yet.
    None(UnitIr),
    /// `--emit=llvm-ir` puts it among the outputs.
    Emitted,
    /// LLVM dumps it into this folder.
    Dumped(PathBuf),
}

impl<'p> Unit<'p> {
    pub(super) fn new(plan: &'p WrapperPlan, tool: &'p OsStr, call: RustcCall) -> Self {
        let out_dir = PathBuf::from(call.value("--out-dir").unwrap_or_default());
        // Some outputs have no hash in their names. The host's build may then even share the target's.
        let types = Vec::from_iter(call.values("--crate-type"));
        let kind = format!("{out_dir:?} {types:?} {}", call.is_optimised());
        let name = format!("{}-{:x}", call.stem(), StableHash::of(kind.as_bytes()).value());
        Self { plan, tool, folder: plan.records.join(name), out_dir, call }
    }

    /// Runs rustc, writes the record, and gives rustc's exit status.
    pub(super) fn compile(self) -> io::Result<i32> {
        let _turn = self.wait_for_turn()?;
        remove_folder(&self.folder)?;
        fs::create_dir_all(&self.folder)?;
        // A run that was cut off may have left some.
        self.emitted_ir()?.iter().try_for_each(fs::remove_file)?;

        let source = self.ir_source();
        let is_read = !matches!(source, IrSource::None(UnitIr::Unasked));
        let is_selected = env::var_os("CARGO_PRIMARY_PACKAGE").is_some();
        let mut second = None;
        if is_read && is_selected && self.call.is_library() {
            let mut command = self.command(&self.keeping_uncalled(), "uncalled.args")?;
            second = Some(command.stdout(Stdio::null()).stderr(Stdio::null()).spawn()?);
        }
        let call = if is_read { self.with_ir(&source) } else { self.call.clone() };
        let status = wait_for(self.command(&call, "main.args")?.spawn()?, self.plan)?;
        let uncalled = match second {
            Some(mut second) if status != 0 => {
                second.kill()?;
                second.wait()?;
                UncalledCode::Unasked
            }
            Some(second) => self.uncalled_code(second)?,
            None => UncalledCode::Unasked,
        };
        if status == 0 && is_read && self.skips_the_linker() {
            self.stand_in_for_the_linker(&call)?;
        }
        remove_folder(&self.scratch())?;

        let record = UnitRecord {
            ir: self.take_ir(source)?,
            outputs: self.outputs()?,
            variant: self.plan.variant.clone(),
            manifest_dir: env::var_os("CARGO_MANIFEST_DIR").map(PathBuf::from),
            script_output: env::var_os("OUT_DIR").map(PathBuf::from),
            is_compiled: status == 0,
            folder: self.folder,
            call: self.call,
            uncalled,
        };
        record.save()?;
        Ok(status)
    }

    /// Cargo may run two units at once whose outputs have the same names. The file that this locks keeps
    /// them apart.
    fn wait_for_turn(&self) -> io::Result<Option<File>> {
        if self.call.value("-Cextra-filename").is_some() {
            return Ok(None);
        }
        let file = File::create(self.plan.records.with_file_name(self.call.stem() + ".lock"))?;
        file.lock()?;
        Ok(Some(file))
    }

    fn ir_source(&self) -> IrSource {
        let Self { plan, call, .. } = self;

        let may_ship = !call.links()
            || call.value("--target").is_some()
            || call.is_optimised()
            || plan.reads_unoptimised;
        if call.is_build_tool() || call.is_standard_library() || !may_ship {
            return IrSource::None(UnitIr::Unasked);
        }
        if call.links() && call.waits_for_lto() {
            return IrSource::None(UnitIr::Unfinished);
        }
        match &plan.dumps {
            Some(dumps) if self.has_default_units() => {
                // A cache such as sccache must not answer in rustc's place, so the name is always new.
                let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos();
                IrSource::Dumped(dumps.join(format!("{}-{now}", process::id())))
            }
            _ => IrSource::Emitted,
        }
    }

    /// Whether rustc chooses the codegen units, and that shapes the code.
    fn has_default_units(&self) -> bool {
        let call = &self.call;
        call.links() && call.is_optimised() && call.value("-Ccodegen-units").is_none()
    }

    /// The arguments with which rustc gives the IR, and the places in the source that it is from.
    fn with_ir(&self, source: &IrSource) -> RustcCall {
        let mut call = self.with_places();
        if !call.links() {
            // LTO would put off inlining until a link that never comes.
            call.remove(&["-Clto", "-Clinker-plugin-lto"]);
        }
        // Being incremental shapes the codegen units. But a unit from rustc's cache would give no IR.
        if self.call.value("-Cincremental").is_some() && call.is_optimised() && call.links() {
            call.words.push(format!("-Cincremental={}", self.scratch().display()));
        }
        match source {
            IrSource::None(_) => {}
            IrSource::Dumped(folder) => call.words.push(dump_option(folder)),
            IrSource::Emitted => {
                call.words.push("--emit=llvm-ir".to_owned());
                if self.has_default_units() {
                    call.words.push(DEFAULT_UNITS.to_owned());
                }
            }
        }
        if self.skips_the_linker() {
            call.words.push(format!("-Clinker={}", self.plan.program.display()));
            call.words.push("-Cstrip=none".to_owned());
        }
        call
    }

    /// The arguments with line tables, and with no debug information outside the object files.
    fn with_places(&self) -> RustcCall {
        let mut call = self.call.clone();
        call.remove(&REMAPPING);
        call.remove(&["-g", "-Cdebuginfo", "-Cincremental", "-Csplit-debuginfo"]);
        call.words.push("-Cdebuginfo=line-tables-only".to_owned());
        // Apple's default would run `dsymutil` on what the linker has not made.
        let target = call.value("--target");
        if target.map_or(cfg!(target_vendor = "apple"), |triple| triple.contains("-apple-")) {
            call.words.push("-Csplit-debuginfo=off".to_owned());
        }
        call
    }

    /// The arguments of a compilation that keeps the functions which nothing calls. That changes what
    /// is inlined, so it can't stand in for the build itself.
    fn keeping_uncalled(&self) -> RustcCall {
        let mut call = self.with_places();
        call.remove(&["--emit", "--out-dir", "--json", "--crate-type", "--cap-lints"]);
        call.remove(&["-Clto", "-Clinker-plugin-lto", "-Ccodegen-units"]);
        let fixed =
            ["--crate-type=rlib", "--cap-lints=allow", "-Clink-dead-code", "-Ccodegen-units=1"];
        call.words.extend(fixed.map(str::to_owned));
        call.words.push("--emit=llvm-ir".to_owned());
        call.words.push(format!("--out-dir={}", self.scratch().display()));
        call
    }

    fn uncalled_code(&self, compiler: Child) -> io::Result<UncalledCode> {
        if wait_for(compiler, self.plan)? != 0 {
            return Ok(UncalledCode::Failed);
        }
        let path = self.folder.join("uncalled.ll");
        fs::rename(self.scratch().join(self.call.stem() + ".ll"), &path)?;
        Ok(UncalledCode::Kept { module: IrFile::new(path)? })
    }

    /// A cross build then needs no linker. A `dylib` is linked, since other crates read it.
    fn skips_the_linker(&self) -> bool {
        let call = &self.call;
        call.links()
            && (call.is_test() || call.has_type(&["bin", "cdylib"]))
            && !call.has_type(&["dylib"])
    }

    /// Writes the files that cargo expects of the linker. Each has a text of its own, by which cargo's
    /// copy of it leads back to the record.
    fn stand_in_for_the_linker(&self, call: &RustcCall) -> io::Result<()> {
        let mut asking = call.clone();
        asking.remove(&["--json", "--error-format", "--emit"]);
        asking.words.push("--print=file-names".to_owned());
        let names = self.command(&asking, "names.args")?.output()?.stdout;
        // rustc writes archives itself.
        let is_archive =
            |name: &&str| [".rlib", ".a", ".lib"].iter().any(|end| name.ends_with(end));
        for name in String::from_utf8_lossy(&names).lines().filter(|name| !is_archive(name)) {
            fs::write(self.out_dir.join(name), self.folder.as_os_str().as_encoded_bytes())?;
        }
        Ok(())
    }

    /// Moves the IR into the unit's folder.
    fn take_ir(&self, source: IrSource) -> io::Result<UnitIr> {
        let files = match &source {
            IrSource::None(reason) => return Ok(reason.clone()),
            IrSource::Emitted => self.emitted_ir()?,
            IrSource::Dumped(folder) if folder.exists() => {
                let mut files = files_in(folder)?;
                // A name starts with the count of passes that ran, and goes on with the module's hash.
                files.sort_by_key(|file| name_of(file).split_once('-').map(|it| it.1.to_owned()));
                files
            }
            IrSource::Dumped(_) => Vec::new(),
        };
        let mut modules = Vec::new();
        for (number, file) in files.iter().enumerate() {
            let path = self.folder.join(format!("{number}.ll"));
            // The dumps may be on another file system.
            fs::rename(file, &path).or_else(|_| fs::copy(file, &path).map(drop))?;
            modules.push(IrFile::new(path)?);
        }
        if let IrSource::Dumped(folder) = &source {
            remove_folder(folder)?;
        }
        Ok(if modules.is_empty() { UnitIr::Unfinished } else { UnitIr::Final { modules } })
    }

    fn emitted_ir(&self) -> io::Result<Vec<PathBuf>> {
        let mut files = self.outputs()?;
        files.retain(|file| file.extension().is_some_and(|it| it == "ll"));
        Ok(files)
    }

    /// The files in cargo's folder that are this unit's, sorted.
    fn outputs(&self) -> io::Result<Vec<PathBuf>> {
        let (stem, mut files) = (self.call.stem(), files_in(&self.out_dir)?);
        files.retain(|file| {
            let start = name_of(file).split('.').next().unwrap_or_default();
            start == stem || start.strip_prefix("lib") == Some(&stem)
        });
        files.sort();
        Ok(files)
    }

    /// A folder that is removed when the unit is done.
    fn scratch(&self) -> PathBuf {
        self.folder.join("scratch")
    }

    /// A command that runs the compiler. Arguments that are too long go into a file of this name.
    fn command(&self, call: &RustcCall, file_name: &str) -> io::Result<Command> {
        let mut command = Command::new(self.plan.inner.as_deref().unwrap_or(self.tool.as_ref()));
        // A procedural macro may run cargo, which must not take that build for ours.
        match &self.plan.inner {
            Some(inner) => command.arg(self.tool).env("RUSTC_WRAPPER", inner),
            None => command.env_remove("RUSTC_WRAPPER"),
        };
        command.env(LINKER_VARIABLE, "1");
        if call.words.iter().map(|word| word.len() + 3).sum::<usize>() < LONGEST_COMMAND {
            command.args(&call.words);
            return Ok(command);
        }
        // Under a wrapper of the workspace, the path of rustc comes before the options.
        let options = call.words.iter().position(|word| word.starts_with('-')).unwrap_or_default();
        let file = self.folder.join(file_name);
        fs::write(&file, call.words[options..].join("\n"))?;
        command.args(&call.words[..options]).arg(format!("@{}", file.display()));
        Ok(command)
    }
}

/// Waits for a process and gives its exit status. It is ended if the check ends first.
pub(super) fn wait_for(mut child: Child, plan: &WrapperPlan) -> io::Result<i32> {
    const PAUSE: Duration = Duration::from_millis(5);
    /// rustc's own status when it crashes.
    const CRASHED: i32 = 101;
    let lock = File::open(&plan.lock)?;
    loop {
        if let Some(status) = child.try_wait()? {
            return Ok(status.code().unwrap_or(CRASHED));
        }
        if lock.try_lock_shared().is_ok() {
            child.kill()?;
        }
        thread::sleep(PAUSE);
    }
}

fn files_in(folder: &Path) -> io::Result<Vec<PathBuf>> {
    fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect()
}

fn name_of(file: &Path) -> &str {
    file.file_name().and_then(OsStr::to_str).unwrap_or_default()
}

fn remove_folder(folder: &Path) -> io::Result<()> {
    if folder.exists() { fs::remove_dir_all(folder) } else { Ok(()) }
}

//! What the wrapper is told.

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use crate::wire::{Wire, wire_structs};

/// Names the file with the plan.
pub(super) const PLAN_VARIABLE: &str = "INTRINSICS_BUILD_PLAN";

/// Cargo sets this only for a build script, and so for whatever that runs.
pub(super) const IN_BUILD_SCRIPT: &str = "CARGO_CFG_TARGET_ARCH";

/// How one build is wrapped.
#[derive(Clone, Debug)]
pub struct WrapperPlan {
    /// The program that serves as the wrapper.
    pub program: PathBuf,
    /// The user's own wrapper, such as sccache.
    pub inner: Option<PathBuf>,
    /// A file that the check keeps locked. Once it is free, whatever still runs is ended.
    pub lock: PathBuf,
    /// The folder that gets a folder for each unit.
    pub records: PathBuf,
    /// A folder into which LLVM can [dump](dump_option) its IR, if this LLVM can.
    pub dumps: Option<PathBuf>,
    /// Copied into each record, to tell builds in one folder apart.
    pub variant: String,
    /// Flags for each call of rustc that names a target.
    pub extra_flags: Vec<String>,
    /// Whether a crate that is not optimised gets IR. In a release build, most such crates only serve
    /// build scripts and macros.
    pub reads_unoptimised: bool,
}

wire_structs! {
    WrapperPlan { program, inner, lock, records, dumps, variant, extra_flags, reads_unoptimised }
}

impl WrapperPlan {
    /// Saves the plan as `file`, and gives a command that runs `tool` under it. The tool is cargo or rustc.
    pub fn wrap(&self, tool: &Command, file: &Path) -> io::Result<Command> {
        fs::write(file, self.to_bytes())?;
        let mut command = Command::new(&self.program);
        command.arg(tool.get_program()).args(tool.get_args());
        command.current_dir(tool.get_current_dir().map_or(env::current_dir()?, Path::to_owned));
        for (name, value) in tool.get_envs() {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
        command.env(PLAN_VARIABLE, file).env("RUSTC_WRAPPER", &self.program);
        command.env_remove(IN_BUILD_SCRIPT);
        Ok(command)
    }
}

/// The option of rustc that has LLVM write each module into `folder`, whose path has no white space.
///
/// `--emit=llvm-ir` can't serve for a crate whose number of codegen units is rustc's default. It would
/// make one unit of it, and a number on the command line keeps rustc from merging small units. The pass
/// `cg-profile` runs once, at the end of the last optimisation before the back end.
pub fn dump_option(folder: &Path) -> String {
    format!("-Cllvm-args=-print-after=cg-profile -ir-dump-directory={}", folder.display())
}

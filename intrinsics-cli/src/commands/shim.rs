//! `cargo intrinsics shim`

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::ArgAction;
use intrinsics_check::Check;
use intrinsics_check::catalog::{self, Output, Shims, Values};
use intrinsics_check::prose::Visible;

use crate::args::{OracleArgs, TargetArgs, sole_llvm};
use crate::report::shell;
use crate::status::Status;

/// Write shims: functions through which stable Rust can call an intrinsic
#[derive(clap::Args)]
#[command(mut_arg("llvm", sole_llvm))]
#[command(mut_arg("targets", |flag| {
    flag.action(ArgAction::Set).help("For this triple or JSON specification [default: the host]")
}))]
#[command(mut_arg(
    "target_features", |flag| flag.help("The features that the shims need, or may not use, such as +avx2,-fma (repeatable)")
))]
// No source is read, so it changes nothing.
#[command(mut_arg("cfg", |flag| flag.hide(true)))]
#[command(after_help = "\
Examples:
  cargo intrinsics shim llvm.sqrt.bf16 --emit llvm-ir
  cargo intrinsics shim llvm.x86.avx512.fpclass.ps.512 --target-feature +avx512dq \\
      --immediate 0..=255 --emit rust -o src/shims.rs")]
pub(crate) struct ShimArgs {
    /// An intrinsic, with its suffix if it is overloaded, or a function of core::arch or a builtin
    #[arg(required = true, value_name = "NAME")]
    names: Vec<String>,
    /// What to write
    #[arg(long, value_enum, default_value_t)]
    emit: EmitArg,
    /// The file to write [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The values of the next immediate that `show` lists, such as 4 or "0..=3 | 8" (repeatable)
    #[arg(long = "immediate", value_name = "VALUES", allow_hyphen_values = true)]
    immediates: Vec<Values>,
    #[command(flatten)]
    target: TargetArgs,
    #[command(flatten)]
    oracle: OracleArgs,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
enum EmitArg {
    /// LLVM's textual IR
    #[default]
    LlvmIr,
    /// The same as bitcode
    LlvmBc,
    /// The same as assembly
    Asm,
    /// The same as an object file
    Obj,
    /// Stable Rust that builds with no LLVM and no macro
    Rust,
}

impl ShimArgs {
    pub(super) fn run(&self, check: Check) -> Result<Status> {
        let emit = match self.emit {
            EmitArg::Rust => catalog::Emit::Rust,
            EmitArg::LlvmIr => catalog::Emit::LlvmIr,
            EmitArg::LlvmBc => catalog::Emit::Compiled(Output::Bitcode),
            EmitArg::Asm => catalog::Emit::Compiled(Output::Assembly),
            EmitArg::Obj => catalog::Emit::Compiled(Output::Object),
        };
        let shims = Shims {
            names: &self.names,
            immediates: &self.immediates,
            emit,
            shows_routes: shell::is_verbose(),
        };
        let mut status = Status::Passed;
        let refuse = |error| status = Status::after_error(&error);
        match (shims.write(&self.oracle.add_to(self.target.add_to(check)), refuse)?, &self.output) {
            // A file of shims that was whole is not replaced by a part.
            (Some(bytes), Some(path)) if status == Status::Passed => std::fs::write(path, bytes)
                .with_context(|| format!("can't write `{}`", path.visible()))?,
            (Some(bytes), None) => shell::unless_closed(std::io::stdout().write_all(&bytes))?,
            _ => {}
        }
        Ok(status)
    }
}

//! The whole command line.

use std::num::NonZeroUsize;

use clap::Parser;

use crate::commands::Command;
use crate::report::shell::ShellArgs;

/// Find lost speed and crashes in SIMD code, and faults in declarations of LLVM intrinsics
#[derive(Parser)]
#[command(name = "cargo-intrinsics", bin_name = "cargo intrinsics", version)]
#[command(after_help = "\
Examples:
  cargo intrinsics check --build
  cargo intrinsics check --workspace
  cargo intrinsics search avx512 fpclass
  cargo intrinsics decl llvm.ctpop.v4i32
  cargo intrinsics diff 22 23 .

Exit status:
  0  no error was found
  1  `check` found an error, or `prepare --check` a file that is out of date
  2  the command could not do its work")]
pub(crate) struct Cli {
    #[command(subcommand)]
    pub(crate) command: Command,
    #[command(flatten)]
    pub(crate) shell: ShellArgs,
    /// The number of threads [default: one for each processor]
    #[arg(short, long, global = true, value_name = "N", help_heading = "Output")]
    pub(crate) jobs: Option<NonZeroUsize>,
}

impl Cli {
    /// Cargo passes the subcommand's name first; someone who runs the binary may not.
    pub(crate) fn from_command_line() -> Self {
        let arguments = std::env::args_os().enumerate();
        let ours = arguments.filter(|(index, argument)| *index != 1 || argument != "intrinsics");
        Self::parse_from(ours.map(|(_, argument)| argument))
    }
}

//! The flags that several commands share. Each command has its own beside its code.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::{Args, ColorChoice, Parser, ValueEnum};
use intrinsics_core::internal::Flags;
use intrinsics_core::{MergeFunctions, RustcVersion};

use crate::commands::Command;
use crate::project::Selection;

/// Check declarations of LLVM intrinsics, for every architecture from one host
#[derive(Parser)]
#[command(name = "cargo-intrinsics", bin_name = "cargo intrinsics", version)]
#[command(after_help = "\
Examples:
  cargo intrinsics check --workspace
  cargo intrinsics search avx512 fpclass
  cargo intrinsics decl llvm.ctpop.v4i32
  cargo intrinsics diff 22 23 .

Exit status: 0 no denied finding, 1 a denied finding, 2 could not run")]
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

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub(crate) struct ShellArgs {
    /// When to use colour
    #[arg(long, global = true, value_name = "WHEN", default_value_t)]
    pub(crate) color: ColorChoice,
    /// Print only findings and errors
    #[arg(short, long, global = true, conflicts_with = "verbose")]
    pub(crate) quiet: bool,
    /// Also print what is read, and against what it is checked
    #[arg(short, long, global = true, action = clap::ArgAction::Count)]
    pub(crate) verbose: u8,
}

/// What to read, for which targets, and against which LLVM.
#[derive(Args, Clone)]
pub(crate) struct ScanArgs {
    #[command(flatten)]
    pub(crate) selection: Selection,
    #[command(flatten)]
    pub(crate) build: BuildArgs,
    #[command(flatten)]
    pub(crate) oracle: OracleArgs,
}

/// Where to look a name up.
#[derive(Args)]
pub(crate) struct LookupArgs {
    /// For this triple or JSON specification (repeatable) [default: every one with the intrinsic]
    #[arg(long = "target", value_name = "TRIPLE", help_heading = "Targets")]
    pub(crate) targets: Vec<String>,
    #[command(flatten)]
    pub(crate) oracle: OracleArgs,
}

#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Targets")]
pub(crate) struct BuildArgs {
    /// Check for this triple or JSON specification (repeatable) [default: every architecture]
    #[arg(long = "target", value_name = "TRIPLE")]
    pub(crate) targets: Vec<String>,
    /// The processor, as for rustc's -Ctarget-cpu
    #[arg(long, value_name = "CPU")]
    pub(crate) target_cpu: Option<String>,
    /// Features such as +avx2,-fma, as for rustc's -Ctarget-feature (repeatable)
    #[arg(long = "target-feature", value_name = "LIST", allow_hyphen_values = true)]
    #[arg(value_delimiter = ',', value_parser = signed_feature)]
    pub(crate) target_features: Vec<String>,
    /// What may become of identical functions, as for rustc [default: the target's]
    #[arg(short = 'Z', value_name = "merge-functions=POLICY", value_parser = merge_functions)]
    merge_functions: Option<MergeFunctions>,
    /// An option that holds, as NAME or NAME="VALUE" (repeatable)
    #[arg(long, value_name = "OPTION", value_parser = cfg_option)]
    pub(crate) cfg: Vec<(String, Option<String>)>,
}

impl BuildArgs {
    /// Lets these flags win over those that rustc gets anyway.
    pub(crate) fn add_to(&self, flags: &mut Flags) {
        flags.cpu = self.target_cpu.clone().or(flags.cpu.take());
        flags.add_features(self.target_features.iter().map(String::as_str));
        flags.merge_functions = self.merge_functions.or(flags.merge_functions);
    }
}

#[derive(Args, Clone, Default)]
#[command(next_help_heading = "LLVM")]
pub(crate) struct OracleArgs {
    /// Check against this LLVM major (repeatable) [default: the active rustc's]
    #[arg(long, value_name = "MAJOR")]
    pub(crate) llvm: Vec<u32>,
    /// The rustc that decides the ABI string, and which stand-ins are cast [default: the active one]
    #[arg(long, value_name = "VERSION", value_parser = rustc_version)]
    pub(crate) rustc_version: Option<RustcVersion>,
    /// Where the facts about intrinsics come from
    #[arg(long, value_enum, default_value_t)]
    pub(crate) oracle: OracleKind,
    /// The libLLVM to ask [default: $INTRINSICS_LLVM_LIB, or the active toolchain's]
    #[arg(long, value_name = "FILE")]
    pub(crate) llvm_lib: Option<PathBuf>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub(crate) enum OracleKind {
    /// The tables, and libLLVM for what they don't know
    #[default]
    Auto,
    /// Only the embedded tables
    Tables,
    /// Only libLLVM
    Live,
}

fn signed_feature(text: &str) -> Result<String, String> {
    match text.trim() {
        feature if feature.is_empty() || feature.starts_with(['+', '-']) => Ok(feature.to_owned()),
        feature => Err(format!("write `+{feature}` to enable it, or `-{feature}` to disable it")),
    }
}

fn merge_functions(text: &str) -> Result<MergeFunctions, &'static str> {
    let policy = text.strip_prefix("merge-functions=").and_then(MergeFunctions::named);
    policy.ok_or("expected merge-functions=disabled, =trampolines or =aliases")
}

fn cfg_option(text: &str) -> Result<(String, Option<String>), &'static str> {
    let (key, value) = text.split_once('=').map_or((text, None), |(key, it)| (key, Some(it)));
    let key = key.trim();
    if key.is_empty() || !key.chars().all(|letter| letter.is_alphanumeric() || letter == '_') {
        return Err("expected NAME or NAME=\"VALUE\"");
    }
    Ok((key.to_owned(), value.map(|value| value.trim().trim_matches('"').to_owned())))
}

fn rustc_version(text: &str) -> Result<RustcVersion, &'static str> {
    text.parse().map_err(|_| "expected a version such as 1.95")
}

//! `cargo intrinsics check`

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::Result;
use intrinsics_check::Check;
use intrinsics_check::prose::counted;
use intrinsics_check::run::RunResults;

use crate::args::{ScanArgs, with};
use crate::levels::LevelArgs;
use crate::report::{self, Format, shell, with_progress};
use crate::status::Status;

/// Report faults in declarations and calls of intrinsics, and with --build in any SIMD code
#[derive(clap::Args)]
#[command(mut_args(with_own_help))]
#[command(after_help = "\
Examples:
  cargo intrinsics check --build
  cargo intrinsics check --build --all-targets --min-cpu x86-64-v2
  cargo intrinsics check
  cargo intrinsics check --workspace -D warnings
  cargo intrinsics check src/lib.rs --target aarch64-unknown-linux-gnu --llvm 21 --llvm 22
  cargo intrinsics check --fix
  cargo intrinsics check --write-baseline intrinsics.json
  cargo intrinsics check --baseline intrinsics.json --message-format github")]
pub(crate) struct CheckArgs {
    #[command(flatten)]
    scan: ScanArgs,
    #[command(flatten)]
    building: BuildArgs,
    #[command(flatten)]
    levels: LevelArgs,
    /// Leave out the findings that this file lists
    #[arg(long, value_name = "FILE", help_heading = "Lints")]
    baseline: Option<PathBuf>,
    /// Write every finding to this file, instead of reporting it
    #[arg(long, value_name = "FILE", help_heading = "Lints")]
    write_baseline: Option<PathBuf>,
    /// Leave out the findings in generated files, and don't fix those files
    #[arg(long, help_heading = "Lints")]
    skip_generated: bool,
    #[command(flatten)]
    fixing: FixArgs,
    /// How to print the findings
    #[arg(long, value_enum, value_name = "FORMAT", default_value_t, help_heading = "Output")]
    message_format: Format,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Building")]
struct BuildArgs {
    /// Also build, and check the compiled code, dependencies too; this runs build scripts and
    /// proc-macros
    #[arg(long, conflicts_with = "fix")]
    build: bool,
    /// Build with this profile of cargo [default: release]
    #[arg(long, value_name = "NAME", requires = "build")]
    profile: Option<String>,
    /// It is the default, but cargo's users type it
    #[arg(long, hide = true, requires = "build", conflicts_with = "profile")]
    release: bool,
    /// The oldest processor that the program must run on (repeatable) [default: the configured
    /// ones, or else the build's own]
    #[arg(long, value_name = "NAME", requires = "build")]
    min_cpu: Vec<String>,
    /// Leave the dependencies unchecked
    #[arg(long, requires = "build")]
    no_deps: bool,
    /// List the intrinsics and inline assembly that the build reaches, by package
    #[arg(long, requires = "build")]
    reach: bool,
    /// More arguments for cargo
    #[arg(last = true, value_name = "CARGO_ARGS", requires = "build")]
    cargo_args: Vec<OsString>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Fixing")]
struct FixArgs {
    /// Correct the link names and ABI strings that have one right replacement
    #[arg(long)]
    fix: bool,
    /// Fix even in a git checkout with uncommitted changes
    #[arg(long, requires = "fix")]
    allow_dirty: bool,
    /// Fix even in a git checkout with staged changes
    #[arg(long, requires = "fix")]
    allow_staged: bool,
}

impl CheckArgs {
    pub(super) fn run(&self, check: Check) -> Result<Status> {
        let check = self.add_to(check);
        let run = with_progress(|| check.run_unformatted())?;
        report::print(&run, self.message_format)?;
        run.stale.iter().for_each(|warning| shell::warning(warning));
        report::print_reach(&run, self.message_format)?;
        report::print_overview(&run, self.message_format)?;
        run.support.iter().for_each(|line| shell::status("Processors", line));
        run.hints.iter().for_each(|hint| shell::status("Note", hint));
        print_fixable(&run);
        Ok(match Status::after(&run) {
            Status::Passed if run.is_denied() => Status::Denied,
            status => status,
        })
    }

    fn add_to(&self, check: Check) -> Check {
        let FixArgs { fix, allow_dirty, allow_staged } = self.fixing;
        let BuildArgs { build, profile, min_cpu, no_deps, reach, cargo_args, .. } = &self.building;
        let check = self.levels.add_to(self.scan.add_to(check));
        let check = with(check, &self.baseline, Check::baseline);
        let check = with(check, &self.write_baseline, Check::write_baseline);
        let check = with(check, profile, Check::profile);
        let check = with(check, min_cpu, Check::min_cpu);
        with(check, cargo_args, Check::cargo_arg)
            .skip_generated(self.skip_generated)
            .fix(fix)
            .allow_dirty(allow_dirty)
            .allow_staged(allow_staged)
            .build(*build)
            .no_deps(*no_deps)
            .reach(*reach)
    }
}

/// Rewords the shared flags that mean more to `check`, which alone takes IR and `--build`.
fn with_own_help(flag: clap::Arg) -> clap::Arg {
    let help = match flag.get_id().as_str() {
        "paths" => {
            "A package or workspace folder, a Cargo.toml, a crate's root file, or LLVM IR in a .ll \
             or .bc file [default: the current package]"
        }
        "features" => {
            "Cargo features that are on, between commas or spaces; without --build, the others may \
             be on or off"
        }
        "all_targets" => {
            "Read every crate of each package [default, but with --build only the library and the \
             binaries]"
        }
        "targets" => {
            "For this triple or JSON specification (repeatable) [default: the configured targets, \
             or else one of each architecture; with --build, the configured ones, or else cargo's]"
        }
        "llvm" => {
            "Use this major version of LLVM (repeatable); --build takes only rustc's [default: that \
             of --llvm-lib, or the configured ones, or else rustc's]"
        }
        _ => return flag,
    };
    flag.help(help)
}

/// Says how many findings `--fix` would mend, if any.
fn print_fixable(run: &RunResults) {
    let fixable = Vec::from_iter(run.diagnostics.iter().filter(|it| it.fix.is_some()));
    if fixable.is_empty() {
        return;
    }
    let mut text = format!("{}, with `--fix`", counted(fixable.len(), "finding"));
    let generated = fixable.iter().filter(|it| it.generated.is_some()).count();
    if generated > 0 {
        text += &format!("; {generated} in generated files");
    }
    shell::status("Fixable", &text);
}

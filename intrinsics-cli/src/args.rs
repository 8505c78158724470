//! The flags that several commands share. Each command has its own beside its code.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Arg, ArgAction, Args, ValueEnum};
use intrinsics_check::flag_values::{cfg_option, signed_feature};
use intrinsics_check::{Check, MergeFunctions, RustcVersion};

/// What to read, for which targets, and against which LLVM.
#[derive(Args)]
pub(crate) struct ScanArgs {
    #[command(flatten)]
    selection: SelectionArgs,
    #[command(flatten)]
    target: TargetArgs,
    #[command(flatten)]
    oracle: OracleArgs,
}

/// Where to look a name up.
#[derive(Args)]
#[command(mut_arg("llvm", sole_llvm))]
pub(crate) struct LookupArgs {
    /// Only for this triple or JSON specification (repeatable) [default: every architecture]
    #[arg(long = "target", value_name = "TRIPLE", help_heading = "Targets")]
    targets: Vec<String>,
    #[command(flatten)]
    oracle: OracleArgs,
}

/// Whose shims to make, and with which LLVM.
#[derive(Args)]
pub(crate) struct ShimPackageArgs {
    /// A package or workspace folder, or a Cargo.toml [default: the current package]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The libLLVM to compile with [default: $INTRINSICS_LLVM_LIB, or the active toolchain's LLVM]
    #[arg(long, value_name = "FILE")]
    llvm_lib: Option<PathBuf>,
    #[command(flatten)]
    packages: PackageArgs,
    #[command(flatten)]
    cargo: CargoArgs,
}

#[derive(Args)]
#[command(next_help_heading = "Targets")]
pub(crate) struct TargetArgs {
    /// For this triple or JSON specification (repeatable) [default: the configured targets, or else
    /// one of each architecture]
    #[arg(long = "target", value_name = "TRIPLE")]
    targets: Vec<String>,
    /// The processor, as for rustc's -Ctarget-cpu
    #[arg(long, value_name = "CPU")]
    target_cpu: Option<String>,
    /// Features such as +avx2,-fma, as for rustc's -Ctarget-feature (repeatable)
    #[arg(long = "target-feature", value_name = "LIST", allow_hyphen_values = true)]
    #[arg(value_delimiter = ',', value_parser = signed_feature)]
    target_features: Vec<String>,
    /// Whether identical functions may be merged, as for rustc [default: the target's choice]
    #[arg(short = 'Z', value_name = "merge-functions=POLICY", value_parser = merge_functions)]
    merge_functions: Option<MergeFunctions>,
    /// A cfg option that is set, as NAME or NAME="VALUE" (repeatable)
    #[arg(long, value_name = "OPTION", value_parser = cfg_option)]
    cfg: Vec<String>,
}

#[derive(Args)]
#[command(next_help_heading = "LLVM")]
pub(crate) struct OracleArgs {
    /// Use this major version of LLVM (repeatable) [default: that of --llvm-lib, or the configured
    /// ones, or else rustc's]
    #[arg(long, value_name = "MAJOR")]
    llvm: Vec<u32>,
    /// The release of rustc to assume, with its own LLVM and targets [default: the active one]
    #[arg(long, value_name = "VERSION", value_parser = rustc_version)]
    rustc_version: Option<RustcVersion>,
    /// Where the facts about intrinsics come from
    #[arg(long, value_enum, default_value_t)]
    oracle: OracleArg,
    /// The libLLVM to ask [default: $INTRINSICS_LLVM_LIB, or the active toolchain's]
    #[arg(long, value_name = "FILE")]
    llvm_lib: Option<PathBuf>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
enum OracleArg {
    /// The built-in tables, and libLLVM for what they don't know
    #[default]
    Auto,
    /// Only the built-in tables
    Tables,
    /// Only libLLVM
    Live,
}

/// What the command line says about which crates to read. The flags mean what they mean to cargo.
#[derive(Args)]
struct SelectionArgs {
    /// A package or workspace folder, a Cargo.toml, or a crate's root file [default: the current
    /// package]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    packages: PackageArgs,
    /// Cargo features that are on, between commas or spaces; the others may be on or off
    #[arg(short = 'F', long, help_heading = "Packages")]
    features: Vec<String>,
    /// Turn every cargo feature on
    #[arg(long, help_heading = "Packages")]
    all_features: bool,
    /// Turn off every cargo feature that --features doesn't name
    #[arg(long, help_heading = "Packages")]
    no_default_features: bool,
    /// Read every crate of each package [default]
    #[arg(long, help_heading = "Crates")]
    all_targets: bool,
    /// Read the library; it and build.rs also come with each flag below, as in cargo
    #[arg(long, help_heading = "Crates")]
    lib: bool,
    /// Read the binaries
    #[arg(long, help_heading = "Crates")]
    bins: bool,
    /// Read the tests, and the crates that have unit tests
    #[arg(long, help_heading = "Crates")]
    tests: bool,
    /// Read the examples
    #[arg(long, help_heading = "Crates")]
    examples: bool,
    /// Read the benchmarks, and the crates that may have some
    #[arg(long, help_heading = "Crates")]
    benches: bool,
    /// The edition of a file that is in no package [default: the latest]
    #[arg(long, value_name = "YEAR", help_heading = "Crates")]
    #[arg(value_parser = PossibleValuesParser::new(["2015", "2018", "2021", "2024"]).try_map(|it| it.parse::<u16>()))]
    edition: Option<u16>,
    #[command(flatten)]
    cargo: CargoArgs,
}

#[derive(Args)]
struct PackageArgs {
    /// The Cargo.toml to start from
    #[arg(long, value_name = "FILE", help_heading = "Packages")]
    manifest_path: Option<PathBuf>,
    /// Read this member of the workspace (repeatable)
    #[arg(short, long = "package", value_name = "SPEC", help_heading = "Packages")]
    packages: Vec<String>,
    /// Read every member of the workspace
    #[arg(long, help_heading = "Packages")]
    workspace: bool,
    /// Leave this member out of --workspace (repeatable)
    #[arg(long, value_name = "SPEC", requires = "workspace", help_heading = "Packages")]
    exclude: Vec<String>,
}

#[derive(Args)]
struct CargoArgs {
    /// Don't let cargo create a Cargo.lock; one that exists is never changed
    #[arg(long, help_heading = "Cargo")]
    locked: bool,
    /// Don't let cargo use the network
    #[arg(long, help_heading = "Cargo")]
    offline: bool,
    /// Both --locked and --offline
    #[arg(long, help_heading = "Cargo")]
    frozen: bool,
}

/// Makes `--llvm` the flag of a command that reads no package and takes only one major.
pub(crate) fn sole_llvm(flag: Arg) -> Arg {
    let help = "Use this major version of LLVM [default: that of --llvm-lib, or else rustc's]";
    flag.action(ArgAction::Set).help(help)
}

/// Calls `set` with each of the values of a flag.
pub(crate) fn with<'a, T: Clone + 'a>(
    check: Check,
    values: impl IntoIterator<Item = &'a T>,
    set: fn(Check, T) -> Check,
) -> Check {
    values.into_iter().cloned().fold(check, set)
}

impl ScanArgs {
    pub(crate) fn add_to(&self, check: Check) -> Check {
        self.oracle.add_to(self.target.add_to(self.selection.add_to(check)))
    }
}

impl LookupArgs {
    pub(crate) fn add_to(&self, check: Check) -> Check {
        self.oracle.add_to(with(check, &self.targets, Check::target))
    }
}

impl ShimPackageArgs {
    pub(crate) fn add_to(&self, check: Check) -> Check {
        let check = with(with(check, &self.paths, Check::path), &self.llvm_lib, Check::llvm_lib);
        self.cargo.add_to(self.packages.add_to(check))
    }
}

impl TargetArgs {
    pub(crate) fn add_to(&self, check: Check) -> Check {
        let check = with(check, &self.targets, Check::target);
        let check = with(check, &self.target_cpu, Check::target_cpu);
        let check = with(check, &self.target_features, Check::target_feature);
        let check = with(check, &self.merge_functions, Check::merge_functions);
        with(check, &self.cfg, Check::cfg)
    }
}

impl OracleArgs {
    pub(crate) fn add_to(&self, check: Check) -> Check {
        let check = with(check, &self.llvm, Check::llvm);
        let check = with(check, &self.rustc_version, Check::rustc_version);
        with(check, &self.llvm_lib, Check::llvm_lib).oracle(match self.oracle {
            OracleArg::Auto => intrinsics_check::OracleKind::Auto,
            OracleArg::Tables => intrinsics_check::OracleKind::Tables,
            OracleArg::Live => intrinsics_check::OracleKind::Live,
        })
    }
}

impl SelectionArgs {
    fn add_to(&self, check: Check) -> Check {
        let check = with(with(check, &self.paths, Check::path), &self.edition, Check::edition);
        let check = self.cargo.add_to(self.packages.add_to(check));
        with(check, &self.features, Check::features)
            .all_features(self.all_features)
            .no_default_features(self.no_default_features)
            .all_targets(self.all_targets)
            .lib(self.lib)
            .bins(self.bins)
            .tests(self.tests)
            .examples(self.examples)
            .benches(self.benches)
    }
}

impl PackageArgs {
    fn add_to(&self, check: Check) -> Check {
        let check = with(check, &self.manifest_path, Check::manifest_path);
        let check = with(check, &self.packages, Check::package);
        with(check, &self.exclude, Check::exclude).workspace(self.workspace)
    }
}

impl CargoArgs {
    fn add_to(&self, check: Check) -> Check {
        check.locked(self.locked).offline(self.offline).frozen(self.frozen)
    }
}

fn merge_functions(text: &str) -> Result<MergeFunctions, &'static str> {
    let policy = text.strip_prefix("merge-functions=").and_then(MergeFunctions::named);
    policy.ok_or("expected merge-functions=disabled, =trampolines or =aliases")
}

fn rustc_version(text: &str) -> Result<RustcVersion, &'static str> {
    text.parse().map_err(|_| "expected a version such as 1.95")
}

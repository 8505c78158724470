//! What a rustc says about itself.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;
use std::{env, fmt};

#[cfg(feature = "live")]
use intrinsics_llvm::ToolchainLlvm;

pub use crate::check::typed_pointers::OPAQUE_POINTERS;
pub use crate::flags::Flags;
pub use crate::rustc::ABI_GATE;
use crate::target::feature::{self, Feature};
use crate::{RustcVersion, Target};

/// A rustc, which is run only when something must be asked of it.
#[derive(Debug)]
pub struct Toolchain {
    program: OsString,
    /// Its release.
    pub version: RustcVersion,
    /// The major of its LLVM. `None` if it has another back end.
    pub llvm: Option<u32>,
    /// The triple that it runs on.
    pub host: String,
    /// All that it prints for `-vV`, which tells it from other builds of its release.
    pub identity: String,
    sysroot: OnceLock<Result<PathBuf>>,
    /// Whether this code runs inside it, as a proc-macro.
    #[cfg_attr(not(feature = "live"), expect(dead_code, reason = "it tells where LLVM is"))]
    is_running: bool,
    #[cfg(feature = "live")]
    llvm_search: OnceLock<ToolchainLlvm>,
}

/// Why a tool gave no answer.
#[derive(Clone, Debug)]
pub struct ToolError(String);

type Result<T> = std::result::Result<T, ToolError>;

impl Toolchain {
    /// `$RUSTC`, or else the `rustc` that the current folder selects.
    pub fn from_environment() -> Result<Self> {
        Self::of(selected_program())
    }

    /// The rustc that has loaded this proc-macro, and that has printed this for `-vV`.
    ///
    /// It is found anew, since cargo doesn't build a macro again when the toolchain moves.
    pub fn running(printed: &str) -> Result<Self> {
        // This process may also be `bin/clippy-driver` or `libexec/rust-analyzer-proc-macro-srv`.
        let beside = |own: PathBuf| {
            let rustc = own.parent()?.with_file_name("bin").join("rustc");
            Some(rustc.with_extension(env::consts::EXE_EXTENSION)).filter(|it| it.is_file())
        };
        let program = env::current_exe().ok().and_then(beside);
        let program = program.map_or_else(selected_program, OsString::from);
        Ok(Self { is_running: true, ..Self::parse(program, printed)? })
    }

    /// The rustc that is this program.
    pub fn of(program: impl Into<OsString>) -> Result<Self> {
        let program = program.into();
        let printed = output(Command::new(&program).arg("-vV"))?;
        Self::parse(program, &printed)
    }

    /// A rustc that has printed this for `-vV`.
    pub fn parse(program: impl Into<OsString>, printed: &str) -> Result<Self> {
        let field = |name| {
            let value = printed.lines().find_map(|it| it.strip_prefix(name)?.strip_prefix(": "));
            value.ok_or_else(|| ToolError(format!("`rustc -vV` printed no `{name}`")))
        };
        let strange = |_| ToolError("`rustc -vV` printed a strange release".to_owned());
        Ok(Self {
            program: program.into(),
            version: field("release")?.parse().map_err(strange)?,
            llvm: field("LLVM version").ok().and_then(|it| it.split('.').next()?.parse().ok()),
            host: field("host")?.to_owned(),
            identity: printed.to_owned(),
            sysroot: OnceLock::new(),
            is_running: false,
            #[cfg(feature = "live")]
            llvm_search: OnceLock::new(),
        })
    }

    /// The search for its libLLVM and its `llc`.
    #[cfg(feature = "live")]
    pub fn llvm_search(&self) -> &ToolchainLlvm {
        let (rustc, host) = (self.program.clone(), self.host.clone());
        self.llvm_search.get_or_init(|| ToolchainLlvm::new(rustc, host, self.llvm, self.is_running))
    }

    /// A command that runs it.
    pub fn command(&self) -> Command {
        Command::new(&self.program)
    }

    /// The folder of its libraries.
    pub fn sysroot(&self) -> Result<&Path> {
        let ask = || Ok(output(self.command().arg("--print=sysroot"))?.trim_end().into());
        self.sysroot.get_or_init(ask).as_deref().map_err(Clone::clone)
    }

    /// What `--print` gives for a target, with the unstable parts.
    pub fn print(&self, what: &str, target: &str) -> Result<String> {
        let arguments = ["-Zunstable-options", "--print", what, "--target", target];
        output(self.command().env("RUSTC_BOOTSTRAP", "1").args(arguments))
    }

    /// What it says of a target, which is to go by `triple`. `argument` is as `--target` takes it.
    pub fn describe(&self, triple: &str, argument: &str) -> Result<Target> {
        read_description(triple, &self.description(argument)?)
    }

    /// What it prints about a target, for [`read_description`].
    pub fn description(&self, argument: &str) -> Result<String> {
        Ok(self.print("target-spec-json", argument)? + &self.print("cfg", argument)?)
    }

    /// Whether it is newer than the rustc that the tables of targets and features are from.
    pub fn is_newer_than_tables(&self) -> bool {
        tables_precede(self.version)
    }

    /// Makes [`Feature::named`] know what this rustc says of these features, where it may know more
    /// than the table: a name that the table lacks, or one that may have become stable.
    pub fn learn_features<'a>(&self, target: &Target, names: impl IntoIterator<Item = &'a str>) {
        if !self.is_newer_than_tables() {
            return;
        }
        for name in names {
            let known = Feature::named(target.arch(), name);
            if !known.is_some_and(|it| it.is_stable_in(self.version)) {
                Feature::learn(target.arch(), name, || self.feature(target, name).ok().flatten());
            }
        }
    }

    /// What it says of one feature. `None` if it has none of that name.
    pub fn feature(&self, target: &Target, name: &str) -> Result<Option<Feature>> {
        // What a feature implies shows only on a target that does not have it anyway.
        let barest = Target::barest(target.arch());
        let triple = barest.as_ref().unwrap_or(target).triple();
        let enabled = |flag: &str, bootstrap: &str| -> Result<BTreeSet<String>> {
            let mut rustc = self.command();
            rustc.args(["--print=cfg", "--target", triple, &format!("-Ctarget-feature={flag}")]);
            let printed = output(rustc.env("RUSTC_BOOTSTRAP", bootstrap))?;
            let values = printed.lines().filter_map(|line| line.strip_prefix("target_feature="));
            Ok(values.map(|value| value.trim_matches('"').to_owned()).collect())
        };
        let flag = format!("+{name}");
        let with_it = enabled(&flag, "1")?;
        if !with_it.contains(name) || name == "crt-static" {
            return Ok(None);
        }
        // With `-1`, even a nightly rustc hides the unstable features.
        let stable_since = enabled(&flag, "-1")?.contains(name).then_some(self.version);
        let mut implied = &with_it - &enabled("", "1")?;
        implied.remove(name);
        Ok(Some(Feature::new(target.arch(), name, stable_since, &implied)))
    }
}

/// Whether the tables of targets and features are from a release before this one.
pub fn tables_precede(rustc: RustcVersion) -> bool {
    rustc > feature::table_release()
}

/// The target that rustc describes with its specification and then its `cfg` options.
pub fn read_description(triple: &str, description: &str) -> Result<Target> {
    let (specification, cfg) = description.split_once("\n}").unwrap_or_default();
    // The macro has no JSON library. rustc gives each key of the top level a line, indented once.
    let fact = |key: &str| {
        let start = format!("  \"{key}\": ");
        let value = specification.lines().find_map(|line| line.strip_prefix(&start))?;
        Some(value.trim_end_matches(',').trim_matches('"').to_owned())
    };
    Target::from_spec(triple, fact, cfg.trim_start()).map_err(|error| ToolError(error.to_string()))
}

fn selected_program() -> OsString {
    env::var_os("RUSTC").filter(|it| !it.is_empty()).unwrap_or("rustc".into())
}

/// The `cfg` options that cargo gives a build script about its target, one a line.
pub fn cargo_cfg() -> String {
    let mut lines = Vec::new();
    for (key, values) in env::vars_os() {
        let (key, values) = (key.to_string_lossy(), values.to_string_lossy());
        if let Some(key) = key.strip_prefix("CARGO_CFG_TARGET_").map(str::to_lowercase) {
            lines.extend(values.split(',').map(|value| format!("target_{key}=\"{value}\"")));
        }
    }
    lines.sort();
    lines.join("\n")
}

/// What a command prints, or its complaint.
pub fn output(command: &mut Command) -> Result<String> {
    let program = command.get_program().display().to_string();
    let failure = |error| ToolError(format!("could not run `{program}`: {error}"));
    let output = command.output().map_err(failure)?;
    if !output.status.success() {
        let errors = String::from_utf8_lossy(&output.stderr);
        return Err(ToolError(format!("`{program}` failed: {}", errors.trim())));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

impl fmt::Display for ToolError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for ToolError {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_a_nightly_version() {
        let text = "host: a-b-c\nrelease: 1.97.0-nightly\nLLVM version: 22.1.4\n";
        let toolchain = Toolchain::parse("rustc", text).unwrap();
        assert_eq!((toolchain.version, toolchain.llvm), (RustcVersion::new(1, 97), Some(22)));
        assert!(Toolchain::parse("rustc", "cargo 1.95.0").is_err());
    }

    #[test]
    fn rustc_says_of_a_feature_what_the_table_does() {
        let toolchain = Toolchain::from_environment().unwrap();
        assert!(toolchain.sysroot().unwrap().is_dir());
        let target = Target::builtin("x86_64-apple-darwin").unwrap();
        for name in ["avx2", "pclmulqdq"] {
            let asked = toolchain.feature(&target, name).unwrap().unwrap();
            let listed = Feature::named("x86_64", name).unwrap();
            assert!(asked.is_stable_in(toolchain.version));
            assert!(asked.implied().eq(listed.implied()) && asked.in_llvm().eq(listed.in_llvm()));
        }
        assert_eq!(toolchain.feature(&target, "neon").unwrap(), None);
    }
}

//! What a run is asked to do. [`Check`](crate::Check) fills these in.

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{Result, anyhow};
use intrinsics_core::toolchain::Flags;
use intrinsics_core::{MergeFunctions, OracleKind, RustcVersion};

use crate::flag_values::{signed_feature, split_cfg_option};

/// Which crates to read. The fields mean what cargo's flags of the same names do.
#[derive(Clone, Debug, Default)]
pub(crate) struct Selection {
    pub(crate) paths: Vec<PathBuf>,
    pub(crate) manifest_path: Option<PathBuf>,
    pub(crate) packages: Vec<String>,
    pub(crate) workspace: bool,
    pub(crate) exclude: Vec<String>,
    pub(crate) features: Vec<String>,
    pub(crate) all_features: bool,
    pub(crate) no_default_features: bool,
    pub(crate) kinds: Kinds,
    /// The year of the edition of a file that is in no package.
    pub(crate) edition: Option<u16>,
    pub(crate) locked: bool,
    pub(crate) offline: bool,
    pub(crate) frozen: bool,
}

/// Cargo's flags that choose among a package's crates. With none, every crate is read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Kinds {
    pub(crate) all: bool,
    pub(crate) lib: bool,
    pub(crate) bins: bool,
    pub(crate) tests: bool,
    pub(crate) examples: bool,
    pub(crate) benches: bool,
}

/// What the crates are compiled for.
#[derive(Clone, Debug, Default)]
pub(crate) struct BuildOptions {
    pub(crate) targets: Vec<String>,
    pub(crate) cpu: Option<String>,
    /// Lists such as `+avx2,-fma`.
    pub(crate) features: Vec<String>,
    pub(crate) merge_functions: Option<MergeFunctions>,
    pub(crate) cfg: Vec<String>,
}

/// What the crates are checked against.
#[derive(Clone, Debug, Default)]
pub(crate) struct OracleOptions {
    pub(crate) llvm: Vec<u32>,
    pub(crate) rustc_version: Option<RustcVersion>,
    pub(crate) kind: OracleKind,
    pub(crate) llvm_lib: Option<PathBuf>,
    /// Set for a command that has no use for trials.
    pub(crate) skips_trials: bool,
}

/// The options of `check --build`.
#[derive(Clone, Debug, Default)]
pub(crate) struct CompileOptions {
    pub(crate) is_asked: bool,
    pub(crate) profile: Option<String>,
    pub(crate) min_cpu: Vec<String>,
    pub(crate) no_deps: bool,
    pub(crate) reach: bool,
    pub(crate) cargo_args: Vec<OsString>,
}

/// The options of `check --fix`.
#[derive(Clone, Debug, Default)]
pub(crate) struct FixOptions {
    pub(crate) is_asked: bool,
    pub(crate) allow_dirty: bool,
    pub(crate) allow_staged: bool,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Options {
    pub(crate) selection: Selection,
    pub(crate) build: BuildOptions,
    pub(crate) oracle: OracleOptions,
    pub(crate) compile: CompileOptions,
    pub(crate) skips_generated: bool,
}

impl Selection {
    /// Whether it names a crate, rather than leaving that to the current folder.
    pub(crate) fn names_something(&self) -> bool {
        self.workspace || self.given_paths().next().is_some() || !self.packages.is_empty()
    }

    pub(crate) fn given_paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.paths.iter().chain(&self.manifest_path)
    }

    pub(crate) fn listed_features(&self) -> impl Iterator<Item = &str> {
        self.features.iter().flat_map(|list| list.split([',', ' '])).filter(|name| !name.is_empty())
    }
}

impl Kinds {
    pub(crate) fn selects_all(self) -> bool {
        self == Self::default() || self.all
    }

    pub(crate) fn builds_tests(self) -> bool {
        self.selects_all() || self.tests || self.benches
    }
}

impl CompileOptions {
    pub(crate) fn profile(&self) -> &str {
        self.profile.as_deref().unwrap_or("release")
    }
}

impl BuildOptions {
    /// The options as arguments for rustc.
    pub(crate) fn rustflags(&self) -> Result<Vec<String>> {
        let Flags { cpu, features, cfg, merge_functions, .. } = self.flags()?;
        let mut arguments = Vec::new();
        if let Some(cpu) = cpu {
            arguments.push(format!("-Ctarget-cpu={cpu}"));
        }
        for (name, is_on) in features {
            arguments.push(format!("-Ctarget-feature={}{name}", if is_on { '+' } else { '-' }));
        }
        for (key, value) in cfg {
            arguments.push(match value {
                Some(value) => format!("--cfg={key}={value:?}"),
                None => format!("--cfg={key}"),
            });
        }
        if let Some(policy) = merge_functions {
            arguments.push(format!("-Zmerge-functions={}", format!("{policy:?}").to_lowercase()));
        }
        Ok(arguments)
    }

    pub(crate) fn flags(&self) -> Result<Flags> {
        let mut flags = Flags {
            cpu: self.cpu.clone(),
            merge_functions: self.merge_functions,
            ..Flags::default()
        };
        for text in &self.cfg {
            flags.cfg.push(split_cfg_option(text).map_err(|why| anyhow!("`{text}`: {why}"))?);
        }
        for feature in self.features.iter().flat_map(|list| list.split(',')) {
            flags.add_features([&*signed_feature(feature)?]);
        }
        Ok(flags)
    }
}

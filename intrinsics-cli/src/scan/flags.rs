//! The flags that rustc gets for a target: cargo's configuration and `RUSTFLAGS`, then our own.

use std::path::Path;
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result};
use cargo_config2::Config;
use intrinsics_core::Target;
use intrinsics_core::internal::Flags;

use crate::args::BuildArgs;
use crate::toolchain;

/// Cargo's configuration as it applies in one folder. It has a cache for one thread at a time.
pub(crate) struct Configuration(Mutex<Config>);

impl Configuration {
    pub(crate) fn load(folder: &Path) -> Result<Self> {
        Ok(Self(Config::load_with_cwd(folder).context("can't read cargo's configuration")?.into()))
    }

    /// The targets that cargo builds when none is named, if they are configured.
    pub(crate) fn build_targets(&self) -> Vec<Target> {
        let cargo = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let names =
            cargo.build.target.iter().flatten().map(|target| {
                target.spec_path().map_or(target.triple().into(), Path::to_string_lossy)
            });
        // They only stand for their architectures, so one that rustc rejects is no loss.
        names.filter_map(|name| toolchain::target(&name).ok()).collect()
    }

    /// `is_explicit` says that the user named the target.
    pub(crate) fn flags(&self, target: &Target, is_explicit: bool, build: &BuildArgs) -> Flags {
        let cargo = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let words = |triple: &str| {
            cargo.rustflags(triple).ok().flatten().map(|it| it.flags).unwrap_or_default()
        };
        let own = words(target.triple());
        // A processor for no target in particular is meant for the one that cargo builds by default.
        let is_meant = || {
            let configured = cargo.build.target.iter().flatten().map(|it| it.triple());
            let host = toolchain::active().ok().filter(|_| cargo.build.target.is_none());
            let mut defaults =
                configured.chain(host.map(|it| it.host.as_str())).filter_map(Target::builtin);
            defaults.all(|it| it.arch() == target.arch() || words(it.triple()) != own)
        };
        let mut flags = Flags::default();
        flags.read(own.iter().map(String::as_str));
        if !own.is_empty() && !is_explicit && !is_meant() {
            flags = Flags { merge_functions: flags.merge_functions, ..Flags::default() };
        }
        build.add_to(&mut flags);
        flags
    }
}

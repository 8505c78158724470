//! What `.cargo/config.toml` and cargo's variables, such as `RUSTFLAGS`, say about a build.

use std::path::Path;
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result};
use cargo_config2::Config;
use intrinsics_core::Target;
use intrinsics_core::toolchain::Flags;

use crate::session::Session;

/// Cargo's configuration as it applies in one folder. It has a cache for one thread at a time.
#[derive(Debug)]
pub(crate) struct Configuration(Mutex<Config>);

impl Configuration {
    pub(crate) fn load(folder: &Path) -> Result<Self> {
        Ok(Self(Config::load_with_cwd(folder).context("can't read cargo's configuration")?.into()))
    }

    /// The value that rustc sees for a variable that cargo itself does not set.
    pub(super) fn variable(&self, name: &str) -> Option<String> {
        let cargo = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let inherited = std::env::var_os(name);
        let configured = cargo.env.get(name).filter(|it| it.force || inherited.is_none());
        configured.map(|it| it.value.clone()).or(inherited)?.into_string().ok()
    }

    /// The targets that cargo builds when none is named, if they are configured.
    pub(crate) fn build_targets(&self, session: &Session) -> Vec<Target> {
        // Every architecture is checked anyway, so a target that rustc rejects can be left out.
        self.build_target_values().iter().filter_map(|name| session.target(name).ok()).collect()
    }

    /// The same, as `--target` takes them.
    pub(crate) fn build_target_values(&self) -> Vec<String> {
        let cargo = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let targets = cargo.build.target.iter().flatten();
        targets
            .map(|it| it.spec_path().map_or(it.triple().into(), Path::to_string_lossy).into_owned())
            .collect()
    }

    /// All that cargo would pass to rustc for a target.
    pub(crate) fn rustflags(&self, target: &Target) -> Vec<String> {
        let cargo = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        cargo.rustflags(target.triple()).ok().flatten().map(|it| it.flags).unwrap_or_default()
    }

    /// The flags that cargo gives rustc. `is_explicit` says that the user named the target.
    pub(crate) fn flags(&self, target: &Target, is_explicit: bool, session: &Session) -> Flags {
        let cargo = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let words = |triple: &str| {
            cargo.rustflags(triple).ok().flatten().map(|it| it.flags).unwrap_or_default()
        };
        let own = words(target.triple());
        // `RUSTFLAGS=-Ctarget-cpu=znver4` is meant for the target that cargo builds by default, and
        // not for every architecture that is checked.
        let is_meant = || {
            let configured = cargo.build.target.iter().flatten().map(|it| it.triple());
            let host = session.rustc().ok().filter(|_| cargo.build.target.is_none());
            let mut defaults =
                configured.chain(host.map(|it| it.host.as_str())).filter_map(Target::builtin);
            defaults.all(|it| it.arch() == target.arch() || words(it.triple()) != own)
        };
        let mut flags = Flags::default();
        flags.read(own.iter().map(String::as_str));
        if !own.is_empty() && !is_explicit && !is_meant() {
            flags = Flags { cpu: None, features: Vec::new(), ..flags };
        }
        flags
    }
}

//! What `.cargo/config.toml` and cargo's variables, such as `RUSTFLAGS`, say about a build.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result};
use cargo_config2::{Config, ResolveOptions, Walk};
use intrinsics_core::Target;
use intrinsics_core::toolchain::Flags;

use super::cargo;
use crate::session::Session;

/// Cargo's configuration as it applies in one folder. It is locked because it fills a cache when asked.
#[derive(Debug)]
pub(crate) struct Configuration(Mutex<Config>);

impl Configuration {
    pub(crate) fn load(folder: &Path) -> Result<Self> {
        let load = || {
            let own = Config::load_with_cwd(folder)?;
            let has_include =
                |file| fs::read_to_string(file).is_ok_and(|it| it.contains("include"));
            if Walk::new(folder).any(has_include) { with_included(own, folder) } else { Ok(own) }
        };
        Ok(Self(load().context("can't read cargo's configuration")?.into()))
    }

    fn cargo(&self) -> MutexGuard<'_, Config> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The value that rustc sees for a variable that cargo itself does not set.
    pub(super) fn variable(&self, name: &str) -> Option<String> {
        let cargo = self.cargo();
        let inherited = std::env::var_os(name);
        let configured = cargo.env.get(name).filter(|it| it.force || inherited.is_none());
        configured.map(|it| it.value.clone()).or(inherited)?.into_string().ok()
    }

    /// The targets that cargo builds when none is named, if they are configured.
    pub(crate) fn build_targets(&self, session: &Session) -> Vec<Target> {
        // Every architecture is checked anyway, so a target that rustc rejects can be left out.
        self.build_target_values().iter().filter_map(|name| session.target(name).ok()).collect()
    }

    /// The configured targets, as `--target` takes them.
    pub(crate) fn build_target_values(&self) -> Vec<String> {
        let cargo = self.cargo();
        let targets = cargo.build.target.iter().flatten();
        targets
            .map(|it| it.spec_path().map_or(it.triple().into(), Path::to_string_lossy).into_owned())
            .collect()
    }

    /// The program that the user has cargo put before rustc, such as sccache.
    pub(crate) fn rustc_wrapper(&self) -> Option<PathBuf> {
        self.cargo().build.rustc_wrapper.clone().filter(|path| !path.as_os_str().is_empty())
    }

    /// All that cargo would pass to rustc for a target.
    pub(crate) fn rustflags(&self, target: &Target) -> Vec<String> {
        let flags = self.cargo().rustflags(target.triple());
        flags.ok().flatten().map(|it| it.flags).unwrap_or_default()
    }

    /// The flags that cargo gives rustc. `is_explicit` says that the user named the target.
    pub(crate) fn flags(&self, target: &Target, is_explicit: bool, session: &Session) -> Flags {
        let own = self.rustflags(target);
        let mut flags = Flags::default();
        flags.read(own.iter().map(String::as_str));
        if !own.is_empty()
            && !is_explicit
            && self.are_for_another_architecture(&own, target, session)
        {
            flags = Flags { cpu: None, features: Vec::new(), ..flags };
        }
        flags
    }

    /// Whether a target that cargo builds by default gets these flags too, and has another
    /// architecture. `RUSTFLAGS=-Ctarget-cpu=znver4` is meant for that target, and not for every
    /// architecture that is checked.
    fn are_for_another_architecture(
        &self,
        flags: &[String],
        target: &Target,
        session: &Session,
    ) -> bool {
        let configured = self.cargo().build.target.clone();
        let defaults: Vec<Target> = match configured {
            Some(targets) => targets.iter().filter_map(|it| Target::builtin(it.triple())).collect(),
            None => session.rustc().iter().filter_map(|it| Target::builtin(&it.host)).collect(),
        };
        defaults.iter().any(|it| it.arch() != target.arch() && self.rustflags(it) == flags)
    }
}

/// Adds what the files that the configuration includes say of a build. cargo-config2 follows no
/// `include`, so it gets a file that cargo has merged. Relative paths keep their meaning only in `own`.
fn with_included(mut own: Config, folder: &Path) -> Result<Config> {
    let merged = cargo::merged_configuration(folder)?;
    // The other tables may hold secrets.
    let is_wanted =
        |line: &&str| ["build.", "env.", "target."].iter().any(|it| line.starts_with(it));
    let (scratch, lines) = (tempfile::tempdir()?, Vec::from_iter(merged.lines().filter(is_wanted)));
    fs::write(scratch.path().join("config.toml"), lines.join("\n"))?;
    let options = ResolveOptions::default().cargo_home(scratch.path().to_owned());
    let mut merged = Config::load_with_options(scratch.path(), options)?;
    merged.build.target = own.build.target.or(merged.build.target);
    merged.build.rustc_wrapper = own.build.rustc_wrapper.or(merged.build.rustc_wrapper);
    merged.env.append(&mut own.env);
    Ok(merged)
}

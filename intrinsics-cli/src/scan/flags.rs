//! The flags that rustc gets for a target: cargo's configuration and `RUSTFLAGS`, then our own.

use std::path::Path;

use anyhow::{Context, Result};
use cargo_config2::Config;
use intrinsics_core::Target;

use crate::args::BuildArgs;
use crate::toolchain::Toolchain;

/// Those that matter to intrinsics.
#[derive(Clone, Default)]
pub(crate) struct Flags {
    pub(crate) cpu: Option<String>,
    /// Features with whether they are turned on, of which the later wins.
    pub(crate) features: Vec<(String, bool)>,
    /// The value of `-Zmerge-functions`.
    pub(crate) merge_functions: Option<String>,
}

impl Flags {
    pub(crate) fn settings(&self) -> Vec<(&str, bool)> {
        self.features.iter().map(|(name, is_on)| (name.as_str(), *is_on)).collect()
    }

    fn read(words: &[String]) -> Self {
        let mut flags = Self::default();
        // An option's name may be joined to its `-C` or follow it.
        for word in words {
            let option = ["-C", "-Z", "--codegen="]
                .iter()
                .fold(word.as_str(), |it, flag| it.trim_start_matches(flag));
            let Some((key, value)) = option.split_once('=') else { continue };
            match key.replace('_', "-").as_str() {
                "target-cpu" => flags.cpu = Some(value.to_owned()),
                "target-feature" => flags.add_features(value.split(',')),
                "merge-functions" => flags.merge_functions = Some(value.to_owned()),
                _ => {}
            }
        }
        flags
    }

    fn add_features<'a>(&mut self, signed: impl Iterator<Item = &'a str>) {
        for (sign, name) in signed.filter_map(|feature| feature.split_at_checked(1)) {
            self.features.retain(|(earlier, _)| earlier != name);
            self.features.push((name.to_owned(), sign == "+"));
        }
    }
}

/// Cargo's configuration as it applies in one folder.
pub(crate) struct Configuration {
    /// It keeps a cache that only one thread may use.
    cargo: std::sync::Mutex<Config>,
}

impl Configuration {
    pub(crate) fn load(folder: &Path) -> Result<Self> {
        let cargo = Config::load_with_cwd(folder).context("can't read cargo's configuration")?;
        Ok(Self { cargo: cargo.into() })
    }

    pub(crate) fn flags(&self, target: &Target, build: &BuildArgs) -> Flags {
        let cargo = self.cargo.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
        let words = |triple: &str| {
            cargo.rustflags(triple).ok().flatten().map(|it| it.flags).unwrap_or_default()
        };
        let own = words(target.triple());
        // Flags for no target in particular are meant for the one that cargo builds by default.
        let is_meant = || {
            let configured = cargo.build.target.iter().flatten().map(|it| it.triple());
            let host = Toolchain::active()
                .ok()
                .filter(|_| cargo.build.target.is_none())
                .map(|it| it.host.as_str());
            let mut defaults = configured.chain(host).filter_map(Target::builtin);
            !build.targets.is_empty()
                || defaults.all(|it| it.arch() == target.arch() || words(it.triple()) != own)
        };
        let mut flags =
            if own.is_empty() || !is_meant() { Flags::default() } else { Flags::read(&own) };
        flags.cpu = build.target_cpu.clone().or(flags.cpu);
        flags.add_features(build.target_features.iter().map(String::as_str));
        flags
    }
}

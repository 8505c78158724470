//! What the stages of one run share: its rustc, the targets that rustc knows, and its events.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use anyhow::{Context, Result, anyhow, bail};
use cargo_config2::Config;
use intrinsics_core::needs::Feature;
use intrinsics_core::toolchain::{ToolError, Toolchain, output, tables_precede};
use intrinsics_core::{RustcVersion, Target};

use crate::events::{Events, Listener};
use crate::target_cache;

pub(crate) struct Session {
    pub(crate) events: Events,
    /// The folder that is checked.
    pub(crate) folder: PathBuf,
    /// The value of `--rustc-version`.
    pub(crate) chosen_release: Option<RustcVersion>,
    rustc: OnceLock<Result<Toolchain, ToolError>>,
    host: OnceLock<Option<Target>>,
}

impl Session {
    pub(crate) fn new(folder: PathBuf, listener: Option<Listener>) -> Self {
        Self {
            events: Events::new(listener),
            folder,
            chosen_release: None,
            rustc: OnceLock::new(),
            host: OnceLock::new(),
        }
    }

    /// The rustc that cargo would use. It is run only when something must be asked of it.
    pub(crate) fn rustc(&self) -> Result<&Toolchain, ToolError> {
        let start = || match self.configured_rustc() {
            Some(program) => Toolchain::of(program),
            None => Toolchain::from_environment(),
        };
        self.rustc.get_or_init(start).as_ref().map_err(Clone::clone)
    }

    /// `build.rustc` in cargo's configuration. A configuration that can't be read is reported later,
    /// with the crate that it is for.
    fn configured_rustc(&self) -> Option<PathBuf> {
        let program = Config::load_with_cwd(&self.folder).ok()?.build.rustc.take()?;
        if program.as_os_str().is_empty() { None } else { Some(program) }
    }

    /// The session's rustc, for a caller whose question flags could answer. The error names them.
    pub(crate) fn rustc_for_defaults(&self) -> Result<&Toolchain> {
        self.rustc().map_err(|error| {
            anyhow!(
                "{error}\nhelp: install Rust, or name a rustc in the variable `RUSTC`; with none, \
                 pass `--rustc-version`"
            )
        })
    }

    /// The major of rustc's LLVM.
    pub(crate) fn llvm(&self) -> Result<u32> {
        self.rustc_for_defaults()?
            .llvm
            .context("the active rustc has no LLVM; choose one with `--llvm`")
    }

    /// The LLVM to check against unless one is named: the active rustc's, or that of another chosen release.
    pub(crate) fn default_llvm(&self) -> Result<u32> {
        match self.chosen_release {
            Some(release) if !self.is_active(release) => Ok(release.llvm()),
            _ => self.llvm(),
        }
    }

    fn is_active(&self, release: RustcVersion) -> bool {
        self.rustc().is_ok_and(|active| active.version == release)
    }

    /// A target of the table as the release that is checked for has it. The active rustc is asked if
    /// that is the one, and it is newer than the table.
    pub(crate) fn up_to_date(&self, target: &Target) -> Target {
        let release = self.chosen_release.or_else(|| Some(self.rustc().ok()?.version));
        let Some(release) = release.filter(|it| tables_precede(*it)) else { return target.clone() };
        let active = self.rustc().ok().filter(|active| active.version == release);
        // A target that is not in the table has come from rustc already.
        if Target::builtin(target.triple()).as_ref() != Some(target) {
            return target.clone();
        }
        // A rustc that no longer has the target can't say what is meant by it.
        let described = active.and_then(|it| target_cache::described(it, target.triple()).ok());
        described.unwrap_or_else(|| target.in_release(release))
    }

    /// The target that rustc runs on.
    pub(crate) fn host(&self) -> Option<&Target> {
        self.host.get_or_init(|| self.target("host-tuple").ok()).as_ref()
    }

    /// Has the active rustc explain the features that the tables lack for a target.
    pub(crate) fn learn_features<'a>(
        &self,
        target: &Target,
        names: impl IntoIterator<Item = &'a str>,
    ) {
        let is_unknown = |name: &&str| Feature::named(target.arch(), name).is_none();
        let unknown = Vec::from_iter(names.into_iter().filter(is_unknown));
        if !unknown.is_empty()
            && let Ok(toolchain) = self.rustc()
        {
            toolchain.learn_features(target, unknown);
        }
    }

    /// The target for a value of `--target`: a triple, `host-tuple`, or a JSON specification.
    ///
    /// rustc is asked only about what is not built in.
    pub(crate) fn target(&self, value: &str) -> Result<Target> {
        let value = if value == "host-tuple" { &self.rustc()?.host } else { value };
        if let Some(target) = Target::builtin(value) {
            return Ok(target);
        }
        if value.ends_with(".json")
            && let Some(stem) = Path::new(value).file_stem()
        {
            return self
                .describe(&stem.to_string_lossy(), value)
                .with_context(|| format!("could not read the target specification `{value}`"));
        }
        if let Ok(target) = self.describe(value, value) {
            return Ok(target);
        }
        if let Some(usual) = Target::of_arch(value).next() {
            bail!("`{value}` is an architecture, not a target; did you mean `{usual}`?");
        }
        let listed = output(self.rustc()?.command().arg("--print=target-list"))
            .with_context(|| format!("could not look up the target `{value}`"))?;
        match near_names(value, listed.lines()).as_slice() {
            [] => bail!("unknown target `{value}`; `rustc --print target-list` shows them all"),
            near => bail!("unknown target `{value}`; did you mean `{}`?", near.join("` or `")),
        }
    }

    pub(crate) fn targets(&self, values: &[String]) -> Result<Vec<Target>> {
        values.iter().map(|value| self.target(value)).collect()
    }

    /// The target of a command that takes only one: the host, unless the flags name another.
    pub(crate) fn sole_target(&self, values: &[String]) -> Result<Target> {
        match values {
            [] => self.target("host-tuple"),
            [only] => self.target(only),
            _ => bail!("this command takes only one `--target`"),
        }
    }

    /// Asks rustc for the target that `--target value` means, and names it `triple`.
    fn describe(&self, triple: &str, value: &str) -> Result<Target> {
        Ok(self.rustc()?.describe(triple, value)?)
    }
}

/// Up to three names, the nearest first, that are a few slips from `wanted` or have all its parts.
fn near_names<'a>(wanted: &str, known: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    let mut near: Vec<_> = known.map(|name| (strsim::osa_distance(wanted, name), name)).collect();
    near.retain(|&(slips, name)| slips <= 2 || wanted.split('-').all(|part| name.contains(part)));
    near.sort_unstable();
    near.into_iter().take(3).map(|(_, name)| name).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn session() -> Session {
        Session::new(".".into(), None)
    }

    #[test]
    fn asks_the_active_rustc() {
        assert_eq!(
            session().target("host-tuple").unwrap().triple(),
            session().rustc().unwrap().host
        );
    }

    #[test]
    fn reads_a_specification_file() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("board.json");
        let spec =
            session().rustc().unwrap().print("target-spec-json", "thumbv7m-none-eabi").unwrap();
        std::fs::write(&file, spec).unwrap();
        let board = session().target(file.to_str().unwrap()).unwrap();
        assert_eq!((board.triple(), board.arch(), board.c_enum_min_bits()), ("board", "arm", 8));
        assert!(board.cfg().any(|option| option == ("target_os", Some("none"))));

        std::fs::write(&file, "{}").unwrap();
        assert!(
            session()
                .target(file.to_str().unwrap())
                .unwrap_err()
                .to_string()
                .contains("board.json")
        );
    }

    #[test]
    fn suggests_near_triples() {
        for wrong in ["x86_64-unknwon-linux-gnu", "x86_64-linux-gnu", "x86_64"] {
            let message = session().target(wrong).unwrap_err().to_string();
            assert!(message.contains("did you mean `x86_64-unknown-linux-gnu`"), "{message}");
        }
    }
}

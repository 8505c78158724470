//! The processor that runs the shims: this machine's, or an emulator's.

use std::path::Path;
use std::process::Command;

use anyhow::Result;
use fastrand::Rng;
use intrinsics_core::toolchain::output;

use super::architecture::Architecture;
use super::maker::Maker;
use crate::rustc::toolchain;

pub(super) struct RunningProcessor {
    pub(super) arch: &'static Architecture,
    /// The features that it is known to have.
    pub(super) features: Vec<String>,
    /// Cargo's runner for the target, if it has one.
    emulator: Option<String>,
}

impl RunningProcessor {
    pub(super) fn new(maker: &Maker) -> Result<Self> {
        let emulator = maker.cargo_setting("RUNNER");
        let (cpu, more) =
            if emulator.is_some() { maker.arch.emulated } else { ("native", &[][..]) };
        let mut rustc = toolchain()?.command();
        rustc.env("RUSTC_BOOTSTRAP", "-1").args([
            "--print=cfg",
            &format!("-Ctarget-cpu={cpu}"),
            "--target",
            maker.target.triple(),
        ]);
        let printed = output(&mut rustc)?;
        let features = printed.lines().filter_map(|line| line.strip_prefix("target_feature="));
        let features = features.map(|it| it.trim_matches('"')).chain(more.iter().copied());
        Ok(Self { arch: maker.arch, features: features.map(str::to_owned).collect(), emulator })
    }

    pub(super) fn has(&self, feature: &str) -> bool {
        self.features.iter().any(|it| it == feature)
    }

    /// Whether a shim with these features is worth trying.
    pub(super) fn may_run(&self, features: &[String]) -> bool {
        self.emulator.is_some() && !self.arch.is_partly_emulated
            || features.iter().all(|it| self.has(it))
    }

    /// One of the architecture's widening features that it has, or none.
    pub(super) fn random_widening(&self, rng: &mut Rng) -> Option<&'static str> {
        let features = self.arch.widening.iter().map(|(feature, _)| *feature);
        let features = Vec::from_iter(features.filter(|it| self.has(it)));
        features.get(rng.usize(..=features.len())).copied()
    }

    pub(super) fn command(&self, program: &Path) -> Command {
        let mut words = self.emulator.iter().flat_map(|it| it.split_whitespace());
        let Some(emulator) = words.next() else { return Command::new(program) };
        let mut command = Command::new(emulator);
        command.args(words).arg(program);
        command
    }
}

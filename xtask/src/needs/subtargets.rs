//! A back end's features and processors, from a small program that is built against LLVM.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use intrinsics_core::Target;
use tempfile::TempDir;

use super::family::Family;
use super::rows::row;
use crate::install::Install;
use crate::timeline::Fact;

pub(super) type SubtargetNames = BTreeSet<String>;

/// Each set includes what its members imply.
#[derive(Default)]
pub(super) struct Subtargets {
    pub(super) features: BTreeMap<String, SubtargetNames>,
    pub(super) cpus: BTreeMap<String, SubtargetNames>,
    triples: BTreeMap<String, SubtargetNames>,
}

pub(super) struct Lister(TempDir);

impl Lister {
    pub(super) fn build(install: &Install) -> Result<Self> {
        let folder = tempfile::tempdir()?;
        fs::write(folder.path().join("list.cpp"), include_str!("subtargets.cpp"))?;
        let prefix = std::path::absolute(&install.prefix)?;
        let status = Command::new("c++")
            .args(["-std=c++17", "-fno-rtti", "list.cpp", "-o", "list", "-I"])
            .args([prefix.join("include"), install.library()?])
            .arg(format!("-Wl,-rpath,{}", prefix.join("lib").display()))
            .current_dir(&folder)
            .status();
        ensure!(status.context("can't run c++")?.success(), "can't build against this LLVM");
        Ok(Self(folder))
    }

    pub(super) fn list(&self, family: &Family) -> Result<Subtargets> {
        let targets = family.architectures().iter().flat_map(|arch| Target::of_arch(arch));
        let output = Command::new(self.0.path().join("list"))
            .args(targets.map(|target| target.llvm_triple().to_owned()))
            .output()?;
        ensure!(output.status.success(), "can't list the features of {}", family.name);
        let mut lists = Subtargets::default();
        for line in String::from_utf8(output.stdout)?.lines() {
            let mut words = line.split(' ').map(str::to_owned);
            let (Some(kind), Some(name)) = (words.next(), words.next()) else { continue };
            match kind.as_str() {
                "feature" => lists.features.insert(name.clone(), words.chain([name]).collect()),
                "cpu" => lists.cpus.insert(name, words.collect()),
                _ => lists.triples.insert(name, words.collect()),
            };
        }
        let direct = lists.features.clone();
        for names in lists.features.values_mut().chain(lists.cpus.values_mut()) {
            let mut pending = Vec::from_iter(names.clone());
            while let Some(name) = pending.pop() {
                let implied = direct.get(&name).into_iter().flatten();
                pending.extend(implied.filter(|&it| names.insert(it.clone())).cloned());
            }
        }
        Ok(lists)
    }
}

impl Subtargets {
    /// Whether each feature of one clause implies a feature of the other.
    pub(super) fn entails(&self, strong: &[String], weak: &[String]) -> bool {
        let implies = |name| {
            self.features.get(name).is_some_and(|all| weak.iter().any(|it| all.contains(it)))
        };
        strong.iter().all(implies)
    }

    pub(super) fn facts(&self, family: &Family) -> BTreeSet<Fact> {
        let kinds = [("feature", &self.features), ("cpu", &self.cpus), ("triple", &self.triples)];
        let rows = kinds.into_iter().flat_map(|(kind, lists)| {
            lists.iter().map(move |(name, list)| {
                (format!("{} {kind} {name}", family.name), row(list.clone(), None))
            })
        });
        let modes = self.features.keys().filter(|name| family.is_mode(name));
        let marks = modes.map(|name| format!("{} mode {name}", family.name));
        rows.chain(marks.chain([family.name.into()]).map(|name| (name, row([], None)))).collect()
    }
}

//! Looking up the names that a user gives.

use std::sync::Arc;

use anyhow::{Context, Result, anyhow};
use intrinsics_core::arch::is_available;
use intrinsics_core::needs::MissingFeatures;
use intrinsics_core::toolchain::OPAQUE_POINTERS;
use intrinsics_core::{Checker, Report, Table, Target, Verdict};

use super::names;
use crate::check::Check;
use crate::oracles;
use crate::session::Session;

/// The intrinsics of one LLVM, on some targets.
pub struct Catalog {
    pub(super) checker: Checker,
    session: Arc<Session>,
    /// Those that the user named, or else one of each architecture.
    targets: Vec<Target>,
    are_explicit: bool,
}

impl Catalog {
    /// For the targets and the LLVM that `check` names.
    pub fn new(check: &Check) -> Result<Self> {
        let session = check.session();
        let mut targets = session.targets(&check.options.build.targets)?;
        let are_explicit = !targets.is_empty();
        if !are_explicit {
            targets.extend(Target::all());
            targets.dedup_by(|next, first| next.arch() == first.arch());
            // An instance is shown for the first target that has it, and most users are on 64 bits.
            targets.sort_by_key(|target| std::cmp::Reverse(target.pointer_width()));
        }
        Ok(Self {
            checker: oracles::sole(&check.options.oracle, &session)?,
            session,
            targets,
            are_explicit,
        })
    }

    /// The table of its LLVM, or with a warning the nearest one.
    pub fn table(&self) -> Table {
        let (major, table) = (self.checker.llvm(), Table::declaring(self.checker.llvm()));
        if table.major() != major {
            self.session
                .events
                .warning(&format!("LLVM {major} has no table; this is that of {}", table.major()));
        }
        table
    }

    /// The link names that a user's name stands for.
    pub fn link_names(&self, name: &str) -> Result<Vec<String>> {
        names::link_names(name, &self.targets, &self.session.events)
    }

    /// Only those of one architecture, which is the first that has any.
    pub fn link_names_together(&self, name: &str) -> Result<Vec<String>> {
        let mut all = self.link_names(name)?;
        let mut arches = self.targets.iter().map(Target::arch);
        if let Some(arch) = arches.find(|arch| all.iter().any(|it| is_available(it, arch))) {
            all.retain(|it| is_available(it, arch));
        }
        Ok(all)
    }

    pub(super) fn has_typed_pointers(&self) -> bool {
        self.checker.llvm() < OPAQUE_POINTERS
    }

    /// Whether the user's choice of targets leaves the intrinsic in.
    pub(super) fn covers(&self, name: &str) -> bool {
        !self.are_explicit || self.targets.iter().any(|target| is_available(name, target.arch()))
    }

    /// The targets that have the intrinsic.
    pub(super) fn targets_of(&self, name: &str) -> Vec<Target> {
        self.targets.iter().filter(|target| is_available(name, target.arch())).cloned().collect()
    }

    /// What an instance needs beyond its target's defaults, by a trial. It is `None` if there are no
    /// trials, and an error if no call of it was found to compile.
    pub(super) fn tried(&self, instance: &Report) -> Option<Result<MissingFeatures, ()>> {
        let only = [(instance.link_name.clone(), instance.declared.clone()?)];
        let found = self.checker.first_that_compiles(&only, &instance.target).ok()?;
        Some(found.map(|(_, missing)| missing).ok_or(()))
    }

    /// The instance that a name spells. For the bare name of an overloaded intrinsic, an example.
    pub fn instance(&self, name: &str) -> Result<Report> {
        let having = self.targets.iter().find(|target| is_available(name, target.arch()));
        let target = having.unwrap_or(&self.targets[0]);
        let overloaded =
            Table::declaring(self.checker.llvm()).get(name).filter(|it| it.is_overloaded());
        match overloaded.filter(|_| having.is_some()) {
            Some(definition) => self.checker.example(definition, target).with_context(|| {
                match definition.pattern().to_string() {
                    pattern if self.has_typed_pointers() && pattern.contains("_ptr") => format!(
                        "before LLVM {OPAQUE_POINTERS} its suffix must spell what a pointer points to, as `p0i8` does"
                    ),
                    pattern => format!("Rust has no types for `{pattern}`"),
                }
            }),
            None => spelled(&self.checker, name, target),
        }
    }
}

/// The report on the instance that a name spells, with that as its declared signature.
pub(super) fn spelled(checker: &Checker, name: &str, target: &Target) -> Result<Report> {
    checker.spelled_instance(name, target).map_err(|report| {
        let findings = report.findings().into_iter();
        let parts: Vec<_> = match report.verdict {
            Verdict::Unknown { .. } => {
                findings.flat_map(|it| [vec![it.message], it.notes, it.helps].concat()).collect()
            }
            Verdict::WrongArch { architectures, .. } => {
                let remedy =
                    (!architectures.is_empty()).then(|| "choose one with `--target`".to_owned());
                findings.flat_map(|it| [it.message, it.labels[0].1.clone()]).chain(remedy).collect()
            }
            _ => return anyhow!("its suffix must spell the types of one instance"),
        };
        anyhow!(parts.join("; "))
    })
}

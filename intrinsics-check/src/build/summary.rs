//! All that matters of one module of a build, in a form that can be kept.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use intrinsics_core::{Finding, Lint, OracleKind};
use serde::{Deserialize, Serialize};

use super::artifact::Artifact;
use crate::ir::Frame;
use crate::options::OracleOptions;
use crate::staged::Staged;

/// Each list of frames starts with the innermost, and has none of the standard library's.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Summary {
    pub(super) functions: usize,
    pub(super) is_unoptimised: bool,
    pub(super) declarations: usize,
    pub(super) unresolved: usize,
    pub(super) checked_calls: usize,
    pub(super) unchecked_calls: usize,
    pub(super) faults: Vec<Fault>,
    pub(super) left_calls: Vec<LeftCall>,
    /// Each intrinsic, with a file from which it is reached.
    pub(super) intrinsics: BTreeSet<(String, Option<PathBuf>)>,
    /// The first line of each piece of inline assembly.
    pub(super) assembly: BTreeSet<(String, Option<Frame>)>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Fault {
    pub(super) words: Words,
    /// The link name, unless a whole function is at fault.
    pub(super) intrinsic: String,
    pub(super) fails_the_build: bool,
    pub(super) frames: Vec<Frame>,
}

/// A [`Finding`] with one label.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Words {
    lint: String,
    pub(crate) message: String,
    pub(crate) label: String,
    pub(crate) notes: Vec<String>,
    pub(crate) helps: Vec<String>,
}

/// A call of a shim or of `core::arch`, which has features which its caller lacks.
#[derive(Serialize, Deserialize)]
pub(super) struct LeftCall {
    pub(super) callee: String,
    pub(super) features: Vec<String>,
    pub(super) in_loop: bool,
    /// The paths of the functions that test the processor, among those that the caller is made of.
    pub(super) detectors: BTreeSet<Vec<String>>,
    pub(super) frames: Vec<Frame>,
}

impl Words {
    pub(crate) fn lint(&self) -> Lint {
        Lint::named(&self.lint).unwrap_or(Lint::UncheckedCall)
    }
}

impl From<Finding> for Words {
    fn from(Finding { lint, message, labels, notes, helps, .. }: Finding) -> Self {
        let label = labels.into_iter().map(|it| it.1).find(|it| !it.is_empty()).unwrap_or_default();
        Self { lint: lint.name().to_owned(), message, label, notes, helps }
    }
}

impl Summary {
    /// The summary that an earlier run kept, if nothing that shapes it has changed.
    pub(super) fn kept_or(
        artifact: &Artifact,
        oracle: &OracleOptions,
        make: impl FnOnce() -> Result<Self>,
    ) -> Result<Self> {
        let stamp = |path: &Path| path.metadata().ok().map(|it| (it.len(), it.modified().ok()));
        let program = std::env::current_exe().ok().and_then(|it| stamp(&it));
        let library = intrinsics_core::live::chosen_library(oracle.llvm_lib.as_deref());
        let key = format!("{:?}", (stamp(&artifact.module), program, oracle, library));
        let file = artifact.module.with_extension("intrinsics.json");
        let kept =
            fs::read(&file).ok().and_then(|it| serde_json::from_slice::<(String, Self)>(&it).ok());
        if let Some((_, summary)) = kept.filter(|(known, _)| *known == key) {
            return Ok(summary);
        }
        let summary = make()?;
        // A trial that ran out of time may get its answer in the next run.
        if summary.unchecked_calls == 0 || oracle.kind == OracleKind::Tables {
            let text = serde_json::to_string(&(key, &summary));
            _ = text.map(|text| Staged::new(&file, &text).and_then(Staged::commit));
        }
        Ok(summary)
    }
}

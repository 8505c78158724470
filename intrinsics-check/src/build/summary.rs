//! All that matters of one module of a build, in a form that can be kept.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use intrinsics_core::OracleKind;
use serde::{Deserialize, Serialize};

use super::artifact::Artifact;
use crate::diagnostic::Content;
use crate::ir::SourceFrame;
use crate::options::OracleOptions;
use crate::staged::Staged;

/// One module of a build.
pub(super) struct BuiltModule<'a> {
    pub(super) artifact: &'a Arc<Artifact>,
    pub(super) summary: ModuleSummary,
}

/// Each list of frames in a summary starts with the innermost, and has none of the standard library's.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct ModuleSummary {
    pub(super) functions: usize,
    pub(super) is_unoptimised: bool,
    pub(super) declarations: usize,
    pub(super) unresolved: usize,
    pub(super) checked_calls: usize,
    /// The calls that could not be checked, and one for each function that could not.
    pub(super) unchecked_calls: usize,
    pub(super) findings: Vec<BuildFinding>,
    pub(super) left_calls: Vec<LeftCall>,
    /// Each intrinsic, with a file from which it is reached.
    pub(super) intrinsics: BTreeSet<(String, Option<PathBuf>)>,
    /// The first line of each piece of inline assembly.
    pub(super) assembly: BTreeSet<(String, Option<SourceFrame>)>,
}

/// A finding of a build, before its source is read.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct BuildFinding {
    /// Each label is at a list of frames.
    pub(super) content: Content<Vec<SourceFrame>>,
    pub(super) fails_the_build: bool,
}

/// A call of a shim or of `core::arch`, which has features which its caller lacks.
#[derive(Serialize, Deserialize)]
pub(super) struct LeftCall {
    pub(super) callee: String,
    pub(super) features: Vec<String>,
    pub(super) in_loop: bool,
    /// The paths of the source functions that test the processor within the calling function.
    pub(super) detectors: BTreeSet<Vec<String>>,
    pub(super) frames: Vec<SourceFrame>,
}

impl ModuleSummary {
    /// The summary that an earlier run kept beside the module, if nothing that shapes it has
    /// changed. Otherwise it is made, and kept for the next run.
    pub(super) fn kept_or(
        artifact: &Artifact,
        oracle: &OracleOptions,
        make: impl FnOnce() -> Result<Self>,
    ) -> Result<Self> {
        let key = cache_key(artifact, oracle);
        let file = artifact.module.with_extension("intrinsics.json");
        if let Ok(bytes) = fs::read(&file)
            && let Ok((kept_key, kept)) = serde_json::from_slice::<(String, Self)>(&bytes)
            && kept_key == key
        {
            return Ok(kept);
        }
        let summary = make()?;
        // A trial that ran out of time may get its answer in the next run.
        let is_final = summary.unchecked_calls == 0 || oracle.kind == OracleKind::Tables;
        if is_final && let Ok(text) = serde_json::to_string(&(key, &summary)) {
            // A summary that can't be kept only costs the next run some time.
            _ = Staged::new(&file, &text).and_then(Staged::commit);
        }
        Ok(summary)
    }
}

/// A text that changes with the module, with this program, and with the LLVM that it asks.
fn cache_key(artifact: &Artifact, oracle: &OracleOptions) -> String {
    let stamp = |path: &Path| path.metadata().ok().map(|it| (it.len(), it.modified().ok()));
    let program = std::env::current_exe().ok().and_then(|path| stamp(&path));
    let library = intrinsics_core::live::chosen_library(oracle.llvm_lib.as_deref());
    format!("{:?}", (stamp(&artifact.module), program, oracle, library))
}

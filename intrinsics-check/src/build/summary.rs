//! All that matters of one module of a build, in a form that can be kept.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use intrinsics_core::OracleKind;
use intrinsics_rules::StableHash;
use serde::{Deserialize, Serialize};

use super::artifact::ModuleFile;
use crate::diagnostic::Content;
use crate::ir::{FramedFunction, SourceFrame};
use crate::options::OracleOptions;
use crate::staged::Staged;

/// Each list of frames in a summary starts with the innermost, and has none of the standard library's.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct ModuleSummary {
    /// Those that it defines.
    pub(super) functions: Vec<CompiledFunction>,
    /// Each other name of a function, and that function's own.
    pub(super) aliases: Vec<(Symbol, Symbol)>,
    /// The functions whose address it takes.
    pub(super) addresses: Vec<Symbol>,
    /// The functions with a name that code in other languages can write.
    pub(super) named: Vec<Symbol>,
    /// The functions with names of Rust that other crates can call.
    pub(super) exported: Vec<Symbol>,
    /// Each `target-cpu` and `target-features` that its functions have.
    pub(super) feature_sets: Vec<(Option<String>, Option<String>)>,
    /// The functions of the source that are inlined somewhere in it, but for the standard library's.
    pub(super) inlined: Vec<FramedFunction>,
    pub(super) is_unoptimised: bool,
    /// The names of the intrinsics that it declares.
    pub(super) declarations: Vec<String>,
    pub(super) unresolved: usize,
    /// Whether it has syntax outside any function that is not understood.
    pub(super) has_unread_part: bool,
    pub(super) findings: Vec<BuildFinding>,
    /// The lines of its `global_asm!` and `naked_asm!`.
    pub(super) global_assembly: Vec<String>,
}

/// The name of a function, as a hash that is the same in every module.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Symbol(u64);

/// A function as the back end gets it.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct CompiledFunction {
    pub(super) symbol: Symbol,
    /// An index into the module's `feature_sets`.
    pub(super) features: usize,
    pub(super) source: Option<FramedFunction>,
    #[serde(skip_serializing_if = "is_default")]
    pub(super) shape: FunctionShape,
    /// The functions that it calls, each once.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) callees: Vec<Callee>,
    /// Only a module of a selected package, or one with left calls, lists these.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) inlined_calls: Vec<InlinedCall>,
    #[serde(skip_serializing_if = "is_default")]
    pub(super) checked_calls: usize,
    /// The calls that could not be checked, or one if the function itself could not.
    #[serde(skip_serializing_if = "is_default")]
    pub(super) unchecked_calls: usize,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) left_calls: Vec<LeftCall>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) slow_spots: Vec<SlowSpot>,
    /// If it has AVX, the shims in it that have the older SSE instructions.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) sse_shims: Vec<InlinedShim>,
    /// The paths of the source functions that test the processor within it.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub(super) detectors: BTreeSet<Vec<String>>,
    /// The paths of the source functions that choose between its left calls, or its slow spots, and
    /// some other path.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub(super) choosers: BTreeSet<Vec<String>>,
    /// If it tests the processor, the functions that it calls whatever the answer is.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) unguarded: Vec<Symbol>,
    /// Each intrinsic, with a file from which it is reached.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub(super) intrinsics: BTreeSet<(String, Option<PathBuf>)>,
    /// The template of each piece of inline assembly.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub(super) assembly: BTreeSet<(String, Option<SourceFrame>)>,
}

#[derive(Default, PartialEq, Serialize, Deserialize)]
pub(super) struct FunctionShape {
    /// Whether it has only a few operations, and no loop or call. Calling it costs more than its work.
    pub(super) is_small: bool,
    pub(super) has_vectors: bool,
    pub(super) is_always_inlined: bool,
    pub(super) is_never_inlined: bool,
    /// Whether it has left calls, and also a loop without any.
    pub(super) has_plain_loop: bool,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Callee(pub(super) Symbol, pub(super) CallCount);

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum CallCount {
    Once,
    Several,
    InLoop,
}

/// A call that is gone, because its callee was inlined.
#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct InlinedCall {
    /// An index into the module's `inlined`.
    pub(super) callee: usize,
    /// The line and the column of the call, if they are known and outside the standard library.
    pub(super) place: Option<(usize, Option<usize>)>,
    pub(super) is_in_standard_library: bool,
}

/// A finding of a build, before its source is read.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct BuildFinding {
    /// Each label is at a list of frames.
    pub(super) content: Content<Vec<SourceFrame>>,
    /// An index into the module's `functions`, if it is in one.
    pub(super) function: Option<usize>,
    pub(super) fails_the_build: bool,
}

/// A call of a function that has features which its caller lacks.
#[derive(Serialize, Deserialize)]
pub(super) struct LeftCall {
    pub(super) callee: Symbol,
    pub(super) features: Vec<String>,
    pub(super) in_loop: bool,
    /// Whether its loop makes the call in every round.
    pub(super) is_in_every_round: bool,
    /// Whether another such call runs before or after it.
    pub(super) has_neighbour: bool,
    pub(super) frames: Vec<SourceFrame>,
}

/// A shim whose assembly is in its caller.
#[derive(Serialize, Deserialize)]
pub(super) struct InlinedShim {
    pub(super) name: String,
    pub(super) frames: Vec<SourceFrame>,
}

/// Code in a loop that is slower than it would be with `feature`.
#[derive(Serialize, Deserialize)]
pub(super) struct SlowSpot {
    pub(super) kind: SlowKind,
    /// `None` if the function has the feature, and so has a fast copy of this code.
    pub(super) feature: Option<String>,
    pub(super) frames: Vec<SourceFrame>,
}

/// The costliest comes first.
#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) enum SlowKind {
    /// This method of a float becomes a call.
    LibraryCall(String),
    /// The loop would have vectors.
    ScalarLoop,
    NarrowVectors,
    /// The loop has no vectors, and LLVM has not been asked whether it would have.
    UntriedLoop,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl Symbol {
    pub(super) fn of(name: &str) -> Self {
        // ThinLTO adds to the name of a function that it shares between modules.
        let name = name.split_once(".llvm.").map_or(name, |(own, _)| own);
        Self(StableHash::of(name.as_bytes()).value())
    }
}

impl BuildFinding {
    /// A finding that stops no build, and that belongs to no one function of a module.
    pub(super) fn new(content: Content<Vec<SourceFrame>>) -> Self {
        Self { content, function: None, fails_the_build: false }
    }
}

/// The file beside a module in which its summary is kept for the next run.
pub(super) struct SummaryCache {
    file: PathBuf,
    key: String,
    has_trials: bool,
}

impl SummaryCache {
    pub(super) fn of(module: &ModuleFile, is_selected: bool, oracle: &OracleOptions) -> Self {
        Self {
            file: module.path.with_extension("json"),
            key: cache_key(module, is_selected, oracle),
            has_trials: oracle.kind != OracleKind::Tables,
        }
    }

    /// The summary that an earlier run has kept, if nothing that shapes it has changed.
    pub(super) fn load(&self) -> Option<ModuleSummary> {
        let (key, summary): (String, _) =
            serde_json::from_slice(&fs::read(&self.file).ok()?).ok()?;
        (key == self.key).then_some(summary)
    }

    pub(super) fn save(&self, summary: &ModuleSummary) {
        // A trial that ran out of time may get its answer in the next run.
        let is_final =
            !self.has_trials || summary.functions.iter().all(|it| it.unchecked_calls == 0);
        if is_final && let Ok(text) = serde_json::to_string(&(&self.key, summary)) {
            // A summary that can't be kept only costs the next run some time.
            _ = Staged::new(&self.file, &text).and_then(Staged::commit);
        }
    }
}

/// A text that changes with the module, with this program, and with the LLVM that it asks.
fn cache_key(module: &ModuleFile, is_selected: bool, oracle: &OracleOptions) -> String {
    let library = intrinsics_core::live::chosen_library(oracle.llvm_lib.as_deref());
    format!(
        "{:?}",
        (file_stamp(&module.path), module.role, is_selected, program_stamp(), oracle, library)
    )
}

/// What changes with a file.
pub(super) fn file_stamp(path: &Path) -> Option<(u64, Option<SystemTime>)> {
    path.metadata().ok().map(|it| (it.len(), it.modified().ok()))
}

/// What changes with this program.
pub(super) fn program_stamp() -> Option<(u64, Option<SystemTime>)> {
    file_stamp(&std::env::current_exe().ok()?)
}

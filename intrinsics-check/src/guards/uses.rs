//! What the analysis says of a program, in a form that can be kept.

use serde::{Deserialize, Serialize};

use crate::ir::SourceFrame;

/// Each list of frames here starts with the innermost, and has none of the standard library's.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct ProgramUses {
    /// One for each place in the source, however often it was inlined.
    pub(crate) uses: Vec<FeatureUse>,
    /// Why nothing could be proved, if that is so.
    pub(crate) obstacle: Option<String>,
}

/// A call of a function with more features than its caller, or an instruction that needs some.
#[derive(Serialize, Deserialize)]
pub(crate) struct FeatureUse {
    /// The index of the module that has it.
    pub(crate) module: usize,
    pub(crate) frames: Vec<SourceFrame>,
    /// The callee, or the instruction.
    pub(crate) name: String,
    /// The fewest features that say what it needs beyond the code around it.
    pub(crate) needs: Vec<String>,
    pub(crate) verdict: UseVerdict,
}

/// A worse one comes later.
#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum UseVerdict {
    /// Only processors that can run it reach it.
    Guarded,
    Unproved {
        reason: String,
    },
    Undetected(Crash),
}

/// How a processor gets to code that it can't run.
#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Crash {
    /// The features that are not tested for.
    pub(crate) missing: Vec<String>,
    /// The tests on the way, the last first.
    pub(crate) tests: Vec<PassedTest>,
    /// Rust's expression for each test that is missing.
    pub(crate) tests_to_add: Vec<String>,
    /// The newest real processor that is hit, and the features that it lacks.
    pub(crate) processor: Option<(String, Vec<String>)>,
    /// Whether it is certain that no real processor is hit.
    pub(crate) is_only_virtual: bool,
    /// A command of qemu for a processor that is hit.
    pub(crate) emulator: Option<String>,
}

/// A branch that only processors with some features take.
#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct PassedTest {
    pub(crate) frames: Vec<SourceFrame>,
    pub(crate) features: Vec<String>,
}

//! The machine code of a plan.

use crate::generate::asm::Code;
use crate::generate::processor::Processor;
use crate::generate::{Plan, ShimBuild};

/// The machine code of a plan.
#[derive(Debug)]
pub struct AssemblyShim {
    pub(crate) plan: Plan,
    /// With the features that were inferred.
    pub(crate) build: ShimBuild,
    pub(crate) processor: Processor,
    /// Each with the choices of immediates that it serves.
    pub(crate) arms: Vec<(Code, Vec<Vec<i64>>)>,
    /// What the function must have in `#[target_feature]`.
    pub features: Vec<String>,
}

impl AssemblyShim {
    /// Whether every value of its immediates gives inline assembly.
    pub fn is_inline(&self) -> bool {
        self.why_naked().is_none()
    }

    /// Why it is a naked function for some value of its immediates, if it is. This is a clause.
    pub fn why_naked(&self) -> Option<&str> {
        self.arms.iter().find_map(|(code, _)| match code {
            Code::Inline(_) => None,
            Code::Naked { reason, .. } => Some(reason.as_str()),
        })
    }
}

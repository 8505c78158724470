//! The uses of the modules of `core::arch`.

use crate::{CfgCondition, Span, WrittenLevel};
use std::sync::Arc;

/// A path through a module such as `core::arch::x86_64`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ArchUse {
    /// The module's name in the path.
    pub module: Span,
    /// The configurations that compile the path, and that no `compile_error!` refuses.
    pub condition: CfgCondition,
    /// The configurations in which the module exists.
    pub available: CfgCondition,
    /// The levels given to `intrinsics::NAME` lints around it, outermost first.
    pub lint_levels: Arc<[(String, WrittenLevel)]>,
}

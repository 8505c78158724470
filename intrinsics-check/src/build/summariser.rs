//! A summary while it is being made.

use std::collections::{HashMap, HashSet};

use intrinsics_core::{Checker, Target};

use super::artifact::ModuleRole;
use super::summary::{BuildFinding, CompiledFunction, ModuleSummary};
use super::trace::{SourceTrace, SourceTracer};
use crate::diagnostic::Content;
use crate::ir::ModuleIndex;

/// A function is known here by its index in the module, which counts declarations too.
pub(super) struct Summariser<'s, 'a> {
    pub(super) index: &'s ModuleIndex<'a>,
    pub(super) tracer: &'s SourceTracer<'s, 'a>,
    pub(super) target: &'s Target,
    pub(super) checker: &'s Checker,
    pub(super) role: ModuleRole,
    pub(super) summary: ModuleSummary,
    /// Where each definition is among the summary's functions.
    pub(super) positions: HashMap<usize, usize>,
    /// The functions of which a finding already says that they can't be compiled.
    pub(super) at_fault: HashSet<usize>,
}

impl Summariser<'_, '_> {
    pub(super) fn function(&mut self, index: usize) -> &mut CompiledFunction {
        &mut self.summary.functions[self.positions[&index]]
    }

    /// Adds a finding at the source that its code was traced to. `fails` says that the back end would die.
    pub(super) fn add_traced<P>(
        &mut self,
        content: Content<P>,
        function: Option<usize>,
        fails: bool,
        trace: &SourceTrace,
    ) {
        let mut content = content.gathered_at(trace.frames.clone());
        if let Some(name) = &trace.through {
            content.notes.push(format!("it is reached through `{name}`"));
        }
        self.summary.findings.push(BuildFinding {
            content,
            function: function.and_then(|it| self.positions.get(&it).copied()),
            // What nothing calls is in no binary.
            fails_the_build: fails && self.role != ModuleRole::Uncalled,
        });
    }
}

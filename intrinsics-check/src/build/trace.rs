//! From an instruction of a module to the user's source.

use std::collections::{HashMap, HashSet, VecDeque};

use intrinsics_ir::NodeRef;

use crate::ir::{CodeSite, FramedFunction, ModuleIndex, SourceFrame};

/// Traces the code of one module back to the source.
pub(super) struct SourceTracer<'t, 'a> {
    pub(super) index: &'t ModuleIndex<'a>,
    calls_by_callee: HashMap<&'a str, Vec<CodeSite<'a>>>,
}

/// Where some code of a module comes from.
#[derive(Default)]
pub(super) struct SourceTrace {
    /// The frames outside the standard library and shims, the innermost first.
    pub(super) frames: Vec<SourceFrame>,
    /// Whether the code is written in the standard library, and only inlined or called here.
    pub(super) is_standard: bool,
    /// The outermost function of `core::arch` through which the code is reached.
    pub(super) through: Option<String>,
}

impl<'t, 'a> SourceTracer<'t, 'a> {
    pub(super) fn new(index: &'t ModuleIndex<'a>) -> Self {
        Self { index, calls_by_callee: index.calls_by_callee() }
    }

    pub(super) fn calls_of(&self, name: &str) -> &[CodeSite<'a>] {
        self.calls_by_callee.get(name).map_or(&[], Vec::as_slice)
    }

    pub(super) fn trace_site(&self, site: CodeSite<'a>) -> SourceTrace {
        self.trace(site.function, site.location)
    }

    /// Traces the instruction with this `!dbg`, or without one the whole function. Code of the
    /// standard library is placed at the nearest call that leads to it.
    pub(super) fn trace(&self, function: usize, location: Option<NodeRef<'a>>) -> SourceTrace {
        let mut trace = SourceTrace::default();
        let mut pending = VecDeque::from([(function, location)]);
        let mut seen = HashSet::new();
        while let Some((function, location)) = pending.pop_front() {
            let mut frames = self.frames(function, location);
            trace.note_standard_library(&frames);
            frames.retain(|frame| !frame.function.is_standard() && !frame.function.is_shim());
            if !frames.is_empty() {
                return SourceTrace { frames, ..trace };
            }
            if seen.insert(function) {
                let calls = self.calls_of(self.index.module.functions[function].name);
                pending.extend(calls.iter().map(|site| (site.function, site.location)));
            }
        }
        trace
    }

    fn frames(&self, function: usize, location: Option<NodeRef<'a>>) -> Vec<SourceFrame> {
        let module = &self.index.module;
        match location {
            Some(location) => SourceFrame::chain(module, location),
            None => {
                let written = FramedFunction::of(module, &module.functions[function]);
                Vec::from_iter(written.map(FramedFunction::start))
            }
        }
    }
}

impl SourceTrace {
    /// Notes the functions of the standard library with which these frames start.
    fn note_standard_library(&mut self, frames: &[SourceFrame]) {
        for frame in frames.iter().take_while(|frame| frame.function.is_standard()) {
            self.is_standard = true;
            if frame.function.is_core_arch() {
                self.through = Some(frame.function.name().to_owned());
            }
        }
    }
}

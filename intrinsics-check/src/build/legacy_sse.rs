//! Shims that were compiled without AVX, and are inlined into a function that has it.

use std::collections::BTreeSet;
use std::sync::Arc;

use intrinsics_core::lints::BuildFact;
use intrinsics_ir::{IrInstruction, IrValue, unescape};

use super::artifact::Artifact;
use super::call_graph::CallGraph;
use super::summary::{BuildFinding, InlinedShim};
use super::trace::SourceTracer;
use crate::diagnostic::Content;
use crate::guards::has_legacy_sse;
use crate::ir::SourceFrame;

/// The shim with SSE instructions that an instruction of the function at index `function` is, if it is one.
pub(super) fn shim_at<'a>(
    tracer: &SourceTracer<'_, 'a>,
    function: usize,
    instruction: &IrInstruction<'a>,
) -> Option<InlinedShim> {
    let IrValue::Assembly(assembly) = &instruction.call()?.callee else { return None };
    if !has_legacy_sse(&unescape(assembly.template)) {
        return None;
    }
    let chain = SourceFrame::chain(&tracer.index.module, instruction.debug_node()?);
    // With `detect`, the shim is in a function of its own inside the user's.
    let shim = chain.iter().take_while(|frame| frame.function.is_shim()).last()?;
    let frames = tracer.trace(function, instruction.debug_node()).frames;
    (!frames.is_empty()).then(|| InlinedShim { name: shim.function.name().to_owned(), frames })
}

/// One finding for each shim in each function of the source.
pub(super) fn findings<'a>(graph: &CallGraph<'a>) -> Vec<(&'a Arc<Artifact>, BuildFinding)> {
    let (mut findings, mut seen) = (Vec::new(), BTreeSet::new());
    for node in &graph.nodes {
        let Some(function) = &node.function.source else { continue };
        for InlinedShim { name, frames } in &node.function.sse_shims {
            if seen.insert((name, &frames[0].function)) {
                for finding in
                    (BuildFact::LegacySse { function: function.name(), shim: name }).findings()
                {
                    findings.push((
                        &node.module.artifact,
                        BuildFinding::new(Content::at(finding, frames.clone())),
                    ));
                }
            }
        }
    }
    findings
}

//! Finds vector code in a wasm module that is built without `simd128`. No test can guard it.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use intrinsics_core::lints::BuildFact;

use super::artifact::Artifact;
use super::call_graph::{CallGraph, Node};
use super::summary::BuildFinding;
use crate::diagnostic::Content;

const VECTORS: &str = "simd128";

/// A finding on each function of the source that enables `simd128` by itself.
pub(super) fn findings<'a>(graph: &CallGraph<'a>) -> Vec<(&'a Arc<Artifact>, BuildFinding)> {
    let (mut findings, mut seen) = (Vec::new(), BTreeSet::new());
    let has_vectors = |node: Node<'_>| node.has_all(&[VECTORS.to_owned()]);
    for &node in graph.nodes.iter().filter(|it| it.function.shape.has_vectors && has_vectors(**it))
    {
        // Code of the standard library is placed at the function that calls it.
        let mut callers = std::iter::once(node).chain(graph.callers_of(node).iter().map(|it| it.0));
        let own = callers.find_map(|it| {
            it.function.source.as_ref().filter(|it| !it.is_standard() && !it.is_shim())
        });
        if let Some(source) = own
            && is_linked(graph, node, |it| !has_vectors(it))
            && seen.insert(source)
        {
            for finding in (BuildFact::WasmVectors { function: source.name() }).findings() {
                let content = Content::at(finding, vec![source.clone().start()]);
                findings.push((&node.module.artifact, BuildFinding::new(content)));
            }
        }
    }
    findings
}

/// Whether a function of a selected crate that `is_plain` leads to `node`. Otherwise the whole build has
/// the feature, or the linker drops the function unless a caller with the feature wants it.
fn is_linked<'a>(
    graph: &CallGraph<'a>,
    node: Node<'a>,
    is_plain: impl Fn(Node<'a>) -> bool,
) -> bool {
    let (mut pending, mut seen) = (vec![node], HashSet::new());
    while let Some(next) = pending.pop() {
        let artifact = &next.module.artifact;
        let is_exported = next.module.summary.named.contains(&next.function.symbol)
            || next.module.summary.addresses.contains(&next.function.symbol);
        let has_flag = artifact.flags().turned(true).iter().any(|it| it == VECTORS);
        if artifact.is_selected && (is_plain(next) || is_exported && !has_flag) {
            return true;
        }
        let callers = graph.callers_of(next).iter().map(|it| it.0);
        pending.extend(callers.filter(|it| seen.insert(it.function.symbol)));
    }
    false
}

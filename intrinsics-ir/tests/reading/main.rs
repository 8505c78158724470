//! The reader, on samples of every syntax, on generated and damaged text, and on rustc's output.

mod generated;
mod rustc;
mod samples;

use intrinsics_ir::{IrModule, NodeRef, UnknownSyntax};

const OPAQUE_POINTERS: &str = include_str!("opaque_pointers.ll");
const TYPED_POINTERS: &str = include_str!("typed_pointers.ll");

/// Reads all that a module leaves for later, and gives whatever is unknown in it.
fn all_unknown<'a>(module: &IrModule<'a>) -> Vec<UnknownSyntax<'a>> {
    let mut unknown = module.unknown.clone();
    for function in &module.functions {
        unknown.extend(function.body().unknown);
    }
    for numbered in &module.numbered_metadata {
        unknown.extend(module.node(NodeRef::Numbered(numbered.number)).unwrap().err());
    }
    unknown
}

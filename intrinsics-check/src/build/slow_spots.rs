//! The code in a function's loops that more target features would make faster.
//!
//! Only x86 is covered. The baselines of the other usual architectures have these instructions, and their
//! features don't widen vectors.

use std::collections::HashSet;

use intrinsics_core::{EnabledFeatures, Scalar, Target, ValueType};
use intrinsics_ir::{Flow, IrInstruction, IrOperands, IrType};

use super::instructions::uses_vectors;
use super::summary::{SlowKind, SlowSpot};
use super::trace::SourceTracer;

/// The feature with which all arithmetic has vectors of 256 bits. LLVM seldom chooses wider ones.
pub(super) const WIDEST: &str = "avx2";

/// Each intrinsic that is a call of the C library without a feature, and its method in Rust. A test holds
/// this to the code that rustc emits.
const LIBRARY_CALLS: [(&str, &str, &str); 8] = [
    ("fma", "fma", "mul_add"),
    ("ceil", "sse4.1", "ceil"),
    ("floor", "sse4.1", "floor"),
    ("nearbyint", "sse4.1", "round_ties_even"),
    ("rint", "sse4.1", "round_ties_even"),
    ("round", "sse4.1", "round"),
    ("roundeven", "sse4.1", "round_ties_even"),
    ("trunc", "sse4.1", "trunc"),
];

/// The spots in the function at index `function`, each with its block. Vectors count once for each feature.
pub(super) fn find<'a>(
    tracer: &SourceTracer<'_, 'a>,
    function: usize,
    instructions: &[(usize, &IrInstruction<'a>)],
    flow: &Flow,
    target: &Target,
    features: &EnabledFeatures,
) -> Vec<(usize, SlowSpot)> {
    if !target.arch().starts_with("x86") || !flow.has_loop() || !features.has("sse2") {
        return Vec::new();
    }
    let (mut spots, mut seen, mut narrow) = (Vec::new(), HashSet::new(), HashSet::new());
    for &(block, instruction) in instructions.iter().filter(|(block, _)| flow.is_in_loop(*block)) {
        let (feature, method) = match (library_call(instruction), wider_with(instruction)) {
            (Some((feature, method)), _) => (feature, Some(method)),
            (None, Some(feature)) if !features.has(feature) && !narrow.contains(feature) => {
                (feature, None)
            }
            _ => continue,
        };
        if !seen.insert((instruction.debug_node(), method)) {
            continue;
        }
        let trace = tracer.trace(function, instruction.debug_node());
        // Code that names its instructions has chosen their width.
        if trace.through.is_some() || trace.frames.is_empty() {
            continue;
        }
        if method.is_none() {
            narrow.insert(feature);
        }
        let has_it = features.has(feature) || feature == "fma" && features.has("fma4");
        let feature = if has_it { None } else { Some(feature.to_owned()) };
        let kind =
            method.map_or(SlowKind::NarrowVectors, |it| SlowKind::LibraryCall(it.to_owned()));
        spots.push((block, SlowSpot { kind, feature, frames: trace.frames }));
    }
    if spots.is_empty() && !features.has(WIDEST) {
        let in_loops = Vec::from_iter(
            instructions.iter().copied().filter(|(block, _)| flow.is_in_loop(*block)),
        );
        spots.extend(scalar_loop(tracer, function, &in_loops));
    }
    spots
}

/// The first arithmetic among the instructions of a function's loops, if those have no vectors.
fn scalar_loop<'a>(
    tracer: &SourceTracer<'_, 'a>,
    function: usize,
    in_loops: &[(usize, &IrInstruction<'a>)],
) -> Option<(usize, SlowSpot)> {
    if in_loops.iter().any(|(_, instruction)| uses_vectors(instruction)) {
        return None;
    }
    let (block, first) =
        in_loops.iter().find(|(_, it)| matches!(it.operands, IrOperands::Binary(..)))?;
    let frames = tracer.trace(function, first.debug_node()).frames;
    let feature = Some(WIDEST.to_owned());
    (!frames.is_empty())
        .then_some((*block, SlowSpot { kind: SlowKind::UntriedLoop, feature, frames }))
}

/// The feature without which an instruction is a call of the C library, and its method in Rust.
fn library_call(instruction: &IrInstruction<'_>) -> Option<(&'static str, &'static str)> {
    let call = instruction.call()?;
    let operation = call.callee_name()?.strip_prefix("llvm.")?.split('.').next()?;
    let (_, feature, method) = LIBRARY_CALLS.iter().find(|(name, ..)| *name == operation)?;
    matches!(call.result_type(), IrType::Value(value) if is_float(*value))
        .then_some((feature, method))
}

/// The feature with which this arithmetic on vectors would have registers of 256 bits.
pub(super) fn wider_with(instruction: &IrInstruction<'_>) -> Option<&'static str> {
    let IrOperands::Binary(left, _) = &instruction.operands else { return None };
    match left.ty {
        IrType::Value(value) if !value.is_vector() || value.element == Scalar::Int(1) => None,
        IrType::Value(value) => Some(if is_float(value) { "avx" } else { WIDEST }),
        _ => None,
    }
}

fn is_float(value: ValueType) -> bool {
    matches!(value.element, Scalar::Float | Scalar::Double)
}

//! What version 1 passed over in a function of IR.

use super::assembly::{AsmBlock, AsmLine};
use crate::ir_function::{IrCall, IrFunction};
use crate::rules::illegal_result;
use intrinsics_core::{Scalar, Target, Type};

/// The starts of the intrinsics with an integer that LLVM takes for a constant without looking.
const WANTING_CONSTANTS: [&str; 6] = [
    "llvm.aarch64.settag",
    "llvm.arm.neon.vld",
    "llvm.arm.neon.vst",
    "llvm.ppc.altivec.vcmp",
    "llvm.ppc.altivec.vstri",
    "llvm.ppc.vsx.xvcmp",
];

/// LLVM makes nothing of these, and says nothing, unless a feature is on that the tables don't name.
const UNSELECTED: [&str; 2] = ["llvm.s390.vmhg", "llvm.s390.vmlhg"];

/// What may be wrong with the code of a function, as a clause.
pub(super) fn fault(
    function: &IrFunction,
    blocks: &[AsmBlock<'_>],
    target: &Target,
) -> Option<String> {
    let attributes = function.attributes.iter().map(|attribute| attribute.text.as_str());
    if let Some(attribute) = attributes.chain(function.origin.restrictions()).next() {
        return Some(format!("it was made without `{attribute}`"));
    }
    let used = Target::of_arch(target.arch()).next()?;
    let stated = function.data_layout.iter().map(|layout| layout.text.as_str());
    for layout in stated.chain([used.data_layout()]) {
        if let Some(difference) = function.layout_difference(layout, target.data_layout()) {
            return Some(format!("it has another data layout than {target}, in {difference}"));
        }
    }
    if blocks.iter().flat_map(|block| &block.instructions).any(has_predicate_of_avx) {
        return Some("it has a comparison that needs `avx`".to_owned());
    }
    let misused = function.calls.iter().find(|call| may_be_misused(call, target))?;
    Some(format!("its call of `{}` was not checked", misused.link_name))
}

/// Whether it is one of SSE's comparisons, with a predicate that only AVX has. LLVM prints the others
/// as part of the mnemonic.
fn has_predicate_of_avx(instruction: &AsmLine<'_>) -> bool {
    let is_comparison = ["cmppd", "cmpps", "cmpsd", "cmpss"].contains(&instruction.mnemonic);
    is_comparison && instruction.operands.starts_with('$')
}

/// Whether a back end may have given wrong code for a call, where it can't compile it.
fn may_be_misused(call: &IrCall, target: &Target) -> bool {
    let parameters = call.signature.iter().flat_map(|signature| &signature.params);
    let is_integer = |ty: &Type| {
        ty.value().is_some_and(|ty| !ty.is_vector() && matches!(ty.element, Scalar::Int(_)))
    };
    let has_variable =
        parameters.zip(&call.constants).any(|(ty, constant)| is_integer(ty) && constant.is_none());
    has_variable && WANTING_CONSTANTS.iter().any(|start| call.link_name.starts_with(start))
        || UNSELECTED.contains(&call.link_name.as_str())
        || illegal_result(call, target.arch()).is_some()
}

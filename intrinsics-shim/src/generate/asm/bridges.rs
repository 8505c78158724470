//! Calls of the C library on a system whose calling convention is not Linux's.
//!
//! A shim's code has Linux's convention everywhere. So each such call goes to a *bridge*: a small
//! function that LLVM compiles to take the arguments in that convention and pass them on in the system's.

use std::collections::BTreeMap;

use intrinsics_core::{Signature, Type};

use super::compiler::PlanCompiler;
use super::listing::{FunctionListing, mnemonic, operands};
use crate::generate::optimiser::FRAME_ATTRIBUTES;
use crate::generate::processor::Processor;
use crate::ir_function::LibraryFunction;
use crate::refusal::Reason;

/// Sends each call that needs a bridge to one, and appends the bridges.
pub(super) fn add(compiler: PlanCompiler<'_>, listing: &mut FunctionListing) -> Result<(), Reason> {
    let processor = compiler.processor;
    let mut bridged = BTreeMap::new();
    for line in &mut listing.code {
        let Some(callee) = processor.isa.jump_target(mnemonic(line), operands(line)) else {
            continue;
        };
        let Some(ir) = bridge_to(callee, processor) else { continue };
        let label = format!("shim_bridge_{callee}");
        *line = format!("{} {label}", mnemonic(line));
        bridged.insert(label, ir);
    }
    for (label, ir) in bridged {
        listing.append(&label, compiler.compile(&ir)?.listing("bridge").code);
    }
    Ok(())
}

/// The IR of the function `@bridge`, if a callee needs one and its types are known.
pub(super) fn bridge_to(callee: &str, processor: &Processor) -> Option<String> {
    let convention = processor.isa.system_convention(processor.format)?;
    let Signature { params, result, .. } =
        LibraryFunction::named(callee)?.signature(&processor.target)?;
    let params =
        Vec::from_iter(params.iter().zip(0..).map(|(ty, index)| format!("{ty} %a{index}")))
            .join(", ");
    let (assigned, returned) = if result == Type::Void { ("", "") } else { ("%r = ", "%r") };
    Some(format!(
        "declare {convention} {result} @{callee}({params})\n\
         define {result} @bridge({params}) nounwind {FRAME_ATTRIBUTES} {{\n  \
         {assigned}call {convention} {result} @{callee}({params}) nobuiltin\n  ret {result} {returned}\n}}\n"
    ))
}

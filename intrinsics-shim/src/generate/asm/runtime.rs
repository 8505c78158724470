//! Which functions of the runtime a shim may call.
//!
//! For a target whose objects are not ELF, a shim is compiled as for a bare system that has ELF. Each
//! call must then be one that LLVM makes for the target itself too, and must mean the same there.

use std::collections::BTreeSet;

use crate::rules::runtime_misfit;

use super::bridges::bridge_to;
use super::compiler::PlanCompiler;
use super::listing::{FunctionListing, pieces, registers};
use crate::generate::isa::{Bank, ObjectFormat};
use crate::refusal::Reason;

/// Functions that take the C library's own constants or structs.
const OF_THE_ENVIRONMENT: [&str; 4] = ["fegetenv", "fegetmode", "fesetenv", "fesetmode"];

/// Every C library has these, though LLVM may prefer one of the system's own, such as `bzero`.
const EVERYWHERE: [&str; 7] = ["cos", "cosf", "memcpy", "memmove", "memset", "sin", "sinf"];

/// `functions` are those that the code calls, which was made from `ir`.
pub(super) fn check_calls(
    compiler: PlanCompiler<'_>,
    functions: &BTreeSet<String>,
    ir: &str,
    code: &FunctionListing,
) -> Result<(), Reason> {
    let PlanCompiler { plan, processor, immediates, .. } = compiler;
    let Some(first) = functions.first() else { return Ok(()) };
    let refusal = |function: &str, why: &str| format!("its code calls `{function}`, {why}");
    let unreachable = format!("which a shim can't reach on {}", processor.target);
    let calls = plan.calls(immediates);
    for function in functions {
        let fault = if let Some(misfit) = runtime_misfit(function, ir, &calls, &processor.target) {
            misfit
        } else if is_called_otherwise(compiler, function, code) {
            unreachable.clone()
        } else {
            continue;
        };
        return Err(Reason::Unsupported(refusal(function, &fault)));
    }
    if processor.format == ObjectFormat::Elf {
        return Ok(());
    }
    let native = match compiler.text(ir, &processor.native_machine) {
        Err(Reason::Llvm(_)) => return Err(Reason::Unsupported(refusal(first, &unreachable))),
        native => native?,
    };
    let words = BTreeSet::from_iter(native.lines().flat_map(pieces));
    let is_native = |function: &&String| {
        EVERYWHERE.contains(&function.as_str())
            || words.contains(processor.format.symbol(function).as_str())
    };
    match functions.iter().find(|function| !is_native(function)) {
        Some(function) => Err(Reason::Unsupported(refusal(function, &unreachable))),
        None => Ok(()),
    }
}

/// Whether the target passes other values to a function than the code does, or in other registers.
fn is_called_otherwise(
    compiler: PlanCompiler<'_>,
    function: &str,
    listing: &FunctionListing,
) -> bool {
    let PlanCompiler { processor, .. } = compiler;
    let (isa, format) = (processor.isa, processor.format);
    let returns_long = ["lrint", "lround"].iter().any(|it| function.starts_with(it));
    let passes_floats_in_vain = processor.vector_bits == 0
        && isa.features_choose_float_abi()
        && isa.inline().is_some_and(|isa| {
            registers(&listing.code, isa).iter().any(|it| it.bank == Bank::Vector)
        });
    !isa.calls_as_on_linux(function, format) && bridge_to(function, processor).is_none()
        || returns_long && format == ObjectFormat::Coff
        || OF_THE_ENVIRONMENT.contains(&function) && processor.cfg("target_os") != "linux"
        || passes_floats_in_vain
}

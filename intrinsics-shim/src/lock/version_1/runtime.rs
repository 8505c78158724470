//! Calls of the runtime in code of version 1, which are those that LLVM makes for Linux with glibc.

use super::assembly::AsmBlock;
use crate::ir_function::IrFunction;
use crate::request::ShimRequest;
use crate::rules::{runtime_misfit, takes_long_double};
use intrinsics_core::Target;

/// The starts of the instructions that call a function or jump to one, on any architecture.
const CALLS: [&str; 8] = ["b", "call", "jal", "jg", "jmp", "pcaddu18i", "tail", "brasl"];

/// The functions that LLVM calls for glibc, but that other C libraries lack or name otherwise.
const OF_GLIBC: [&str; 6] = ["exp10", "fmaximum", "fminimum", "roundeven", "sincos", "f128"];

/// Microsoft's library has these only in its headers.
const NOT_ON_WINDOWS: [&str; 2] = ["frexpf", "ldexpf"];

/// What is wrong with a call in some assembly, as a clause.
pub(super) fn fault(
    block: &AsmBlock<'_>,
    request: &ShimRequest,
    function: Option<&IrFunction>,
    target: &Target,
) -> Option<String> {
    let has = |key, value| target.has_option(key, value);
    let has_glibc = has("target_os", "linux") && has("target_env", "gnu");
    for symbol in callees(block) {
        let is_prefixed = has("target_vendor", "apple");
        let callee = symbol.strip_prefix('_').filter(|_| is_prefixed).unwrap_or(symbol);
        let misfit = match function.zip(request.ir.as_deref()) {
            Some((function, ir)) => runtime_misfit(callee, ir, &function.calls, target),
            None => None,
        };
        if let Some(misfit) = misfit {
            return Some(format!("its code calls `{callee}`, {misfit}"));
        }
        // Android has a `long double` of its own on x86.
        let is_missing = OF_GLIBC.iter().any(|part| callee.contains(part))
            || has("target_os", "windows") && NOT_ON_WINDOWS.contains(&callee)
            || has("target_os", "android")
                && target.arch().starts_with("x86")
                && takes_long_double(callee);
        if is_missing && !has_glibc {
            return Some(format!("its code calls `{callee}`, which {target} may not have"));
        }
    }
    None
}

/// The symbols that some assembly calls. A label of its own is a number.
pub(super) fn callees<'a>(block: &AsmBlock<'a>) -> impl Iterator<Item = &'a str> {
    let is_call = |mnemonic: &str| CALLS.iter().any(|start| mnemonic.starts_with(start));
    let calls = block.instructions.iter().filter(move |it| block.is_naked && is_call(it.mnemonic));
    calls.filter_map(|call| {
        let last = call.operands.trim_end_matches("@PLT").trim_end_matches(')');
        let symbol = last.rsplit([' ', '(']).next()?;
        // No register has a name of three letters or more in a row, but for `zero`.
        let letters = symbol.chars().take_while(|it| it.is_ascii_lowercase() || *it == '_').count();
        (letters >= 3 && symbol != "zero").then_some(symbol)
    })
}

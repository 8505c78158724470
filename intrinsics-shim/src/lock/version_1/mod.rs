//! The faults that code in a file of version 1 may have.
//!
//! The release that wrote such files inferred registers from assembly text, compiled for the
//! architecture's Linux target whatever the real one was, and had fewer rules for `ir` than for a
//! lone intrinsic. A build may have no LLVM, so an entry is judged by its text.

mod assembly;
mod functions;
mod registers;
mod runtime;

use self::assembly::AsmBlock;
use crate::code::ShimCode;
use crate::request::ShimRequest;
use intrinsics_core::Target;

/// What may be done with the code of an entry.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Review {
    /// It may be used as it is.
    Sound,
    /// This takes its place.
    Mended(ShimCode),
    /// It must be made anew, for the reason in this clause.
    Spoilt(String),
}

pub(super) fn review(request: &ShimRequest, code: &ShimCode, target: &Target) -> Review {
    let blocks = AsmBlock::all_in(&code.body);
    let function = match request.function(target).transpose() {
        Ok(function) => function,
        Err(error) => return Review::Spoilt(error.to_string()),
    };
    let fault_of = |block: &AsmBlock<'_>| {
        registers::fault(block, target.arch())
            .or_else(|| runtime::fault(block, request, function.as_ref(), target))
    };
    let fault = function.as_ref().and_then(|it| functions::fault(it, &blocks, target));
    if let Some(fault) = fault.or_else(|| blocks.iter().find_map(fault_of)) {
        return Review::Spoilt(fault);
    }
    if !blocks.iter().any(registers::hides_upper_halves) {
        return Review::Sound;
    }
    let has_avx = code.features.iter().any(|name| name.starts_with("avx"));
    if !has_avx || blocks.iter().any(|block| runtime::callees(block).next().is_some()) {
        return Review::Spoilt("it leaves the upper halves of vector registers dirty".to_owned());
    }
    Review::Mended(showing_upper_halves(code, target.arch()))
}

/// The code followed by an empty `asm!` that writes a `ymm` register. The LLVM that compiles its
/// caller then knows that `vzeroupper` is due.
fn showing_upper_halves(code: &ShimCode, arch: &str) -> ShimCode {
    let body = format!(
        "let results = {{\n{}}};\n\
         let _wide: ::core::arch::{arch}::__m256i;\n\
         ::core::arch::asm!(\"/* {{}} */\", out(ymm_reg) _wide, options(nomem, nostack));\n\
         results\n",
        code.body
    );
    ShimCode { body, ..code.clone() }
}

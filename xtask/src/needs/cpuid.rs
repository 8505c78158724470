//! The CPUID bits that x86 code needs. LLVM selects some instructions whose feature is off.

use std::collections::BTreeSet;

use anyhow::{Context, Result};
use iced_x86::{CpuidFeature, Decoder, DecoderOptions};
use object::{Object, ObjectSection};

/// LLVM's names for the features of the instructions in an object file, beyond x86_64's own.
/// Decoding stops at an instruction that is newer than iced-x86, for which clang's rule must do.
pub(crate) fn features(object: &[u8]) -> Result<BTreeSet<String>> {
    let file = object::File::parse(object)?;
    let code = file.section_by_name(".text").context("an object file has no code")?.data()?;
    let decoded = Decoder::new(64, code, DecoderOptions::NONE).into_iter();
    let instructions = decoded.take_while(|instruction| !instruction.is_invalid());
    Ok(instructions.flat_map(|it| it.cpuid_features()).filter_map(|it| in_llvm(*it)).collect())
}

/// `None` for a bit that LLVM has no feature for. Most names differ only in case and punctuation.
pub(crate) fn in_llvm(feature: CpuidFeature) -> Option<String> {
    use CpuidFeature::*;
    let name = match feature {
        INTEL8086 | INTEL186 | INTEL286 | INTEL386 | INTEL486 | X64 | FPU | FPU287 | FPU387
        | CPUID | SYSCALL | SEP | CMOV | MULTIBYTENOP | PAUSE | CLFSH | TSC | RDTSCP | RDPMC
        | MSR | CET_IBT => {
            return None;
        }
        // `xtest` has either bit, and LLVM knows only the second.
        HLE_or_RTM => "rtm",
        AESKLE => "kl",
        WIDE_KL => "widekl",
        BMI1 => "bmi",
        CET_SS => "shstk",
        D3NOW | D3NOWEXT => return None,
        MONITOR => "sse3",
        MONITORX => "mwaitx",
        PCLMULQDQ => "pclmul",
        PREFETCHW => "prfchw",
        PREFETCHITI => "prefetchi",
        RDRAND => "rdrnd",
        SSE4_1 => "sse4.1",
        SSE4_2 => "sse4.2",
        other => {
            let name = format!("{other:?}").to_lowercase();
            return Some(name.replace('_', if name.starts_with("amx") { "-" } else { "" }));
        }
    };
    Some(name.to_owned())
}

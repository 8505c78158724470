//! Little-endian 64-bit PowerPC, with the ELFv2 ABI.

use intrinsics_core::Target;
use intrinsics_core::live::Machine;

use super::interface::OWN_SYMBOL;
use super::interface::{Assembler, Isa};
use crate::generate::ShimBuild;

/// Where a caller with another TOC enters. The two instructions there find this one's from `r12`.
const GLOBAL_ENTRY: &str = ".Lfunc_gep";

#[derive(Debug)]
pub(super) struct PowerPc64;

impl Isa for PowerPc64 {
    fn arch(&self) -> &'static str {
        "powerpc64"
    }

    /// Code that does without the TOC may overwrite `r2`, which its callers would have to know.
    fn machine(&self, build: &ShimBuild, _: u64) -> Machine {
        let machine = build.machine();
        Machine { features: format!("{},-pcrelative-memops", machine.features), ..machine }
    }

    fn float_abi_features(&self) -> &'static [&'static str] {
        &["hard-float"]
    }

    /// A function that uses the TOC must tell the linker of its two entry points.
    fn adapt(&self, code: &mut Vec<String>, _: &mut [String]) {
        let is_entry = |lines: &&[String]| lines.iter().all(|it| it.contains(GLOBAL_ENTRY));
        if code.get(..2).filter(is_entry).is_some() {
            let entry = code[..2].iter().map(|line| line.replace(GLOBAL_ENTRY, ".Lentry"));
            let lines = [".Lentry0:".to_owned()].into_iter().chain(entry);
            let lines = Vec::from_iter(lines.chain([format!(".localentry {OWN_SYMBOL}, 8")]));
            code.splice(..2, lines);
        }
    }

    fn jump_target<'a>(&self, mnemonic: &str, operands: &'a str) -> Option<&'a str> {
        ["b", "bl"].contains(&mnemonic).then_some(operands)
    }

    fn local_specifiers(&self) -> &'static [&'static str] {
        &["@toc", "@ha", "@l"]
    }

    fn assembler(&self) -> Assembler {
        Assembler::Fragile
    }

    /// In `asm!`, LLVM crashes on a prefixed instruction that comes after a label.
    fn is_fragile(&self, mnemonic: &str, bytes: &[u8]) -> bool {
        bytes.len() > 4 || mnemonic.starts_with("dss") || mnemonic.starts_with("dst")
    }

    /// A prefixed instruction may not cross a boundary of 64 bytes.
    fn number(&self, bytes: &[u8], _: &Target) -> String {
        let words =
            bytes.as_chunks().0.iter().map(|it| format!("{:#010x}", u32::from_le_bytes(*it)));
        let padding = if bytes.len() > 4 { ".p2align 6, , 4\n" } else { "" };
        format!("{padding}.long {}", Vec::from_iter(words).join(", "))
    }
}

//! Bitcode for `Intrinsics.lock`, which suits every processor, and an LLVM older than its writer.
//!
//! What an older reader refuses in a shim is the attributes that LLVM gives each intrinsic, since
//! most releases add a kind. So the intrinsic is declared under a name that means nothing to LLVM,
//! and gets its own back in the finished file. The reader then adds the attributes that it knows.

use intrinsics_core::attribute::LINK_PREFIX;
use intrinsics_core::live::{Live, Machine, Output};
use intrinsics_ir::Global;

use crate::generate::{Plan, ShimBuild, ShimModule};
use crate::refusal::Reason;

/// As long as [`LINK_PREFIX`], since bitcode refers to a name by its offset and length.
const DISGUISE: &str = "LLVM.";

const MAGIC: &[u8] = b"BC\xc0\xde";
const STRTAB_BLOCK_ID: u32 = 23;
const SYMTAB_BLOCK_ID: u32 = 25;

impl Plan {
    /// A module that defines its linked function, for `Intrinsics.lock`.
    pub(crate) fn linked_bitcode(&self, live: &Live, build: &ShimBuild) -> Result<Vec<u8>, Reason> {
        let mut module = ShimModule::for_archive(&build.target, None);
        module.add(self)?;
        let (ir, machine) = (module.finish_for_any_processor(), build.machine());
        // The verifier checks the call only under the real name.
        bitcode(live, &ir, &machine)?;
        let disguised = self.callee.replacen(LINK_PREFIX, DISGUISE, 1);
        let ir = ir.replace(&Global(&self.callee).to_string(), &Global(&disguised).to_string());
        renamed(&bitcode(live, &ir, &machine)?, &disguised, &self.callee)
            .ok_or(Reason::unsupported("LLVM wrote bitcode of an unknown layout"))
    }

    /// Whether the bitcode of an entry, which may be from another LLVM, calls the intrinsic by this name.
    pub fn is_called_in(&self, bitcode: &[u8]) -> bool {
        // A later release may have given it another overloaded type.
        let is_in = |name: &str| find(bitcode, name).is_some();
        is_in(&self.callee) && !is_in(&format!("{}.", self.callee))
    }
}

fn bitcode(live: &Live, ir: &str, machine: &Machine) -> Result<Vec<u8>, Reason> {
    live.compile(ir, machine, Output::Bitcode)?.map_err(Reason::llvm)
}

/// The file with another name for a function, and without its symbol table, which still takes that
/// for an undefined symbol. A linker makes the table anew.
fn renamed(bitcode: &[u8], from: &str, to: &str) -> Option<Vec<u8>> {
    let (mut rest, mut kept) = (bitcode.strip_prefix(MAGIC)?, MAGIC.to_vec());
    while !rest.is_empty() {
        // A top-level block starts with a word that has its id in bits 2 to 9, and a count of words.
        let word = |at: usize| Some(u32::from_le_bytes(*rest.get(at..)?.first_chunk()?));
        let (id, words) = (word(0)? >> 2 & 0xff, word(4)? as usize);
        let (block, later) = rest.split_at_checked(8 + 4 * words)?;
        match id {
            SYMTAB_BLOCK_ID => {}
            STRTAB_BLOCK_ID => {
                let at = find(block, from)?;
                kept.extend([&block[..at], to.as_bytes(), &block[at + from.len()..]].concat());
            }
            _ => kept.extend(block),
        }
        rest = later;
    }
    Some(kept)
}

fn find(bytes: &[u8], name: &str) -> Option<usize> {
    bytes.windows(name.len()).position(|it| it == name.as_bytes())
}

//! 64-bit LoongArch.

use super::interface::{Assembler, Isa};

#[derive(Debug)]
pub(super) struct LoongArch64;

impl Isa for LoongArch64 {
    fn arch(&self) -> &'static str {
        "loongarch64"
    }

    fn float_abi_features(&self) -> &'static [&'static str] {
        &["d", "f"]
    }

    /// A call is `bl %plt(f)` in the small code model, and `pcaddu18i $ra, %call36(f)` in the medium.
    fn jump_target<'a>(&self, mnemonic: &str, operands: &'a str) -> Option<&'a str> {
        let wrapped = ["%plt(", "%call36("].iter().find_map(|it| operands.split_once(it));
        let is_plain = ["b", "bl", "call", "call36", "tail", "tail36"].contains(&mnemonic);
        let plain = operands.rsplit(' ').next().filter(|_| is_plain);
        wrapped.and_then(|(_, rest)| rest.strip_suffix(')')).or(plain)
    }

    fn assembler(&self) -> Assembler {
        Assembler::Lenient
    }
}

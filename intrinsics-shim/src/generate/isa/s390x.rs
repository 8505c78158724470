//! IBM Z.

use super::interface::{Assembler, Isa, ObjectFormat};

#[derive(Debug)]
pub(super) struct S390x;

impl Isa for S390x {
    fn arch(&self) -> &'static str {
        "s390x"
    }

    fn float_abi_features(&self) -> &'static [&'static str] {
        &["soft-float"]
    }

    fn jump_target<'a>(&self, mnemonic: &str, operands: &'a str) -> Option<&'a str> {
        let last = operands.rsplit(' ').next()?;
        (mnemonic == "brasl" || mnemonic.starts_with("jg")).then(|| last.trim_end_matches("@PLT"))
    }

    fn call_suffix(&self, _: ObjectFormat) -> &'static str {
        "@PLT"
    }

    /// The assembler of our minimum Rust can't undo `.machine`.
    fn assembler(&self) -> Assembler {
        Assembler::Rigid
    }
}

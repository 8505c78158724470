//! Registers, whatever an architecture calls them.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Bank {
    General,
    /// Also the floating-point registers.
    Vector,
    /// AVX-512's masks.
    Mask,
    /// Those that no trial watches, such as MMX and x87 registers or SVE's predicates. A shim that
    /// uses one clobbers them all, or is naked.
    Other,
}

/// A whole register, whichever part of it an instruction names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Register {
    pub(crate) bank: Bank,
    pub(crate) number: u8,
}

/// A class of registers that an operand of `asm!` can be given.
pub(crate) struct Class {
    /// Its name in `asm!`.
    pub(crate) name: &'static str,
    /// LLVM's constraint for it.
    pub(crate) constraint: &'static str,
    /// The number of its last register.
    pub(crate) last: u8,
}

impl Bank {
    /// Its first `count` registers.
    pub(crate) fn first(self, count: u8) -> impl Iterator<Item = Register> {
        (0..count).map(move |number| Register { bank: self, number })
    }
}

impl Register {
    pub(crate) const fn general(number: u8) -> Self {
        Self { bank: Bank::General, number }
    }
}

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
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct RegisterClass {
    /// Its name in `asm!`.
    pub(crate) name: &'static str,
    /// LLVM's constraint for it.
    pub(crate) constraint: &'static str,
    /// The number of its last register.
    pub(crate) last: u8,
}

/// Which registers one of LLVM's classes has. The narrower kinds come later.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum ClassMembers {
    /// All that `asm!` could choose for an operand, or only some that no operand is in.
    Any,
    /// This many from the start of a bank.
    First(Bank, u8),
    /// Another part of a bank, or groups of its registers.
    Few(Bank),
    /// Registers of [`Bank::Other`].
    Other,
}

/// What a physical register of machine IR is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Physical {
    Register(Register),
    /// It holds no value of the caller's: flags, a mode, or a constant. `asm!` may change the flags,
    /// and code changes a mode only if that is what its intrinsic is for.
    State,
}

impl Bank {
    /// Its first `count` registers.
    pub(crate) fn first(self, count: u8) -> impl Iterator<Item = Register> {
        (0..count).map(move |number| Register { bank: self, number })
    }
}

impl Register {
    /// It stands for any register of [`Bank::Other`].
    pub(crate) const OTHER: Self = Self { bank: Bank::Other, number: 0 };

    pub(crate) const fn general(number: u8) -> Self {
        Self { bank: Bank::General, number }
    }
}

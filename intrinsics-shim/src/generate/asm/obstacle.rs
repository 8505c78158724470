//! Why a shim is not inline assembly.

use std::fmt;

use intrinsics_core::ValueType;

use crate::refusal::Reason;

/// It prints as a clause.
pub(super) enum Obstacle {
    /// The architecture has no inline shims.
    Architecture,
    Diverges,
    /// It runs in a mode of SME or has a state of it.
    Mode,
    NoRegister(ValueType),
    Stack,
    /// The instruction with this mnemonic loads registers that LLVM does not list.
    LoadsRegisters(String),
    /// LLVM did not keep the code between a trial's markers, with no register to spare.
    Unproven,
    /// LLVM's machine IR could not be read.
    NoMachineIr,
    /// The machine IR has a register or a class of this name, which is not known.
    Unaccounted(String),
    /// An operand would be in a register that `asm!` does not give.
    Registers,
    /// rustc's assembler takes the code only in a function with other features.
    Assembler,
    Failed(Reason),
}

impl From<Reason> for Obstacle {
    fn from(error: Reason) -> Self {
        Self::Failed(error)
    }
}

impl fmt::Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Architecture => f.write_str("this architecture has only naked shims"),
            Self::Diverges => f.write_str("it never returns"),
            Self::Mode => f.write_str("it changes the mode or the state of SME"),
            Self::NoRegister(ty) => write!(f, "with these features, no register holds `{ty}`"),
            Self::Stack => f.write_str("its code needs the stack"),
            Self::LoadsRegisters(name) => {
                write!(f, "`{name}` loads registers that it does not name")
            }
            Self::Unproven => f.write_str("LLVM could not show which registers it leaves alone"),
            Self::NoMachineIr => f.write_str("the machine IR of this LLVM is not understood"),
            Self::Unaccounted(name) => write!(f, "`asm!` can't be told that it uses `{name}`"),
            Self::Registers => f.write_str("its code needs a register that `asm!` does not give"),
            Self::Assembler => f.write_str("stable Rust can't enable its features for `asm!`"),
            Self::Failed(error) => write!(f, "with operands in registers, {error}"),
        }
    }
}

//! The registers that one trial prescribes. `trial.rs` explains the markers and the bystanders.

use super::carrier::Carrier;
use crate::generate::isa::Register;

/// What a trial asks of LLVM.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct RegisterTrial {
    /// Each in the given register, or else in any.
    pub(super) inputs: Vec<(Carrier, Option<Register>)>,
    pub(super) outputs: Vec<(Carrier, Option<Register>)>,
    /// For each input, whether it must be unchanged at the end.
    pub(super) kept: Vec<bool>,
    pub(super) bystanders: Vec<Register>,
    /// The first marker clobbers these, so that no constant is loaded into one before it.
    pub(super) scratch: Vec<Register>,
    /// Only within a block does LLVM choose the form of an instruction by its operands' registers.
    /// But it may then move code before the first marker, which fails the trial.
    pub(super) is_one_block: bool,
}

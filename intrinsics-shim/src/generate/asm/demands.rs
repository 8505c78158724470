//! What the instructions of a shim demand of their registers, by LLVM's machine IR.
//!
//! Assembly text hides two things: a register that an instruction uses without naming it, and that
//! an instruction takes only some registers. Machine IR shows both. Every register and every class
//! in it must be one that the architecture's file knows, or the shim is not inline.

use std::collections::BTreeSet;

use super::machine_ir::{InstructionKind, MachineFunction, MachineRegister};
use super::obstacle::Obstacle;
use crate::generate::isa::{Bank, ClassMembers, InlineIsa, Physical, Register, RegisterClass};

#[derive(Clone, Debug, Default)]
pub(super) struct Demands {
    /// The registers that some instruction insists on. One of [`Bank::Other`] stands for any.
    pub(super) insisted: BTreeSet<Register>,
    /// The class of every value.
    classes: BTreeSet<ClassMembers>,
    /// The class of each input, and of each output. A pinned one has `Members::Any`.
    pub(super) inputs: Vec<ClassMembers>,
    pub(super) outputs: Vec<ClassMembers>,
    /// Whether some instruction may write a register before it has read the others.
    pub(super) writes_early: bool,
}

impl Demands {
    pub(super) fn of(function: &MachineFunction, isa: &dyn InlineIsa) -> Result<Self, Obstacle> {
        let mut demands = Self::default();
        demands.classes.extend(isa.short_forms());
        for instruction in &function.instructions {
            let mut classes = Vec::new();
            for register in &instruction.registers {
                classes.push(demands.add(register, instruction.kind, isa)?);
            }
            match instruction.kind {
                InstructionKind::Begin => demands.inputs = classes,
                InstructionKind::End => demands.outputs = classes,
                InstructionKind::Copy | InstructionKind::Other => {
                    demands.writes_early |= instruction.writes_early
                }
            }
        }
        let has = |kind| function.instructions.iter().any(|it| it.kind == kind);
        if has(InstructionKind::Begin) && has(InstructionKind::End) {
            Ok(demands)
        } else {
            Err(Obstacle::NoMachineIr)
        }
    }

    /// Takes in a register of an instruction, and gives its class.
    fn add(
        &mut self,
        register: &MachineRegister,
        instruction: InstructionKind,
        isa: &dyn InlineIsa,
    ) -> Result<ClassMembers, Obstacle> {
        match register {
            // It fills the place of a register that an instruction does without.
            MachineRegister::Physical(name) if name == "noreg" => Ok(ClassMembers::Any),
            MachineRegister::Physical(name) => {
                let physical = isa.physical(name).ok_or(Obstacle::Unaccounted(name.clone()))?;
                if let Physical::Register(register) = physical
                    && (instruction == InstructionKind::Other || register.bank == Bank::Other)
                {
                    self.insisted.insert(register);
                }
                Ok(ClassMembers::Any)
            }
            MachineRegister::Virtual(class) => {
                let parts = parts(class).map(|part| isa.members(part)).collect::<Option<Vec<_>>>();
                let parts = parts.ok_or(Obstacle::Unaccounted(class.clone()))?;
                if parts.contains(&ClassMembers::Other) {
                    self.insisted.insert(Register::OTHER);
                }
                self.classes.extend(&parts);
                Ok(parts.into_iter().max().unwrap_or(ClassMembers::Any))
            }
        }
    }

    /// Whether an operand may be in any register of a class of `asm!`, given that LLVM made the same
    /// code with it in `proven`. Any value of the code may have been in that register too.
    pub(super) fn allow(&self, class: RegisterClass, proven: Register) -> bool {
        self.classes.iter().all(|members| match *members {
            ClassMembers::First(bank, count) if bank == proven.bank => {
                class.last < count || proven.number >= count
            }
            ClassMembers::Few(bank) => bank != proven.bank,
            _ => true,
        })
    }
}

/// The classes that a class is the intersection of. TableGen spells those that it derives as
/// `A_and_B`, `A_with_SUBREGISTER` and `A_with_SUBREGISTER_in_B`.
fn parts(class: &str) -> impl Iterator<Item = &str> {
    let pieces = class.split("_and_").flat_map(|piece| piece.split("_with_"));
    pieces.map(|piece| piece.rsplit("_in_").next().unwrap_or(piece))
}

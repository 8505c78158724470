//! Reading the machine IR that LLVM prints before it allocates registers.
//!
//! There, an instruction lists every register that it reads or writes, whether or not its assembly
//! names it. A value that LLVM is still free to place is a virtual register, which has a class:
//!
//! ```text
//! registers:
//!   - { id: 15, class: gr64 }
//! body: |
//!     IDIV64r %15, implicit-def $rax, implicit-def dead $rdx, implicit $rax, implicit $rdx
//! ```

use std::collections::BTreeMap;

use super::listing::{BEGIN, END};

/// One function of a module. It is empty if the text is not understood.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct MachineFunction {
    /// In the order of the text.
    pub(super) instructions: Vec<MachineInstruction>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct MachineInstruction {
    pub(super) kind: InstructionKind,
    /// Those that it writes and those that it reads.
    pub(super) registers: Vec<MachineRegister>,
    /// Whether it may write a register before it has read the others.
    pub(super) writes_early: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum InstructionKind {
    /// The marker that defines a trial's inputs.
    Begin,
    /// The marker that uses a trial's outputs.
    End,
    /// A move, which takes any registers.
    Copy,
    Other,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum MachineRegister {
    /// With its name, such as `rax`.
    Physical(String),
    /// With the name of its class, such as `gr64`.
    Virtual(String),
}

impl MachineFunction {
    /// Each function of a module, by its name.
    pub(super) fn all_in(module: &str) -> BTreeMap<&str, Self> {
        let documents = module.split("\n---\nname:").skip(1);
        documents
            .filter_map(|text| Some((text.lines().next()?.trim(), Self::parse(text)?)))
            .collect()
    }

    fn parse(text: &str) -> Option<Self> {
        let (head, body) = text.split_once("\nbody:")?;
        let classes = BTreeMap::from_iter(head.lines().filter_map(class_entry));
        let mut instructions = Vec::new();
        for line in body.lines().skip(1).filter_map(|line| line.strip_prefix("    ")) {
            if !line.starts_with("successors:") && !line.starts_with("liveins:") {
                instructions.push(MachineInstruction::parse(line, &classes)?);
            }
        }
        Some(Self { instructions })
    }
}

/// The number and the class in a line such as `  - { id: 15, class: gr64 }`.
fn class_entry(line: &str) -> Option<(&str, &str)> {
    let (number, rest) = line.strip_prefix("  - { id: ")?.split_once(", class: ")?;
    Some((number, rest.split([',', ' ']).next()?))
}

impl MachineInstruction {
    /// `None` if a virtual register has no class.
    fn parse(line: &str, classes: &BTreeMap<&str, &str>) -> Option<Self> {
        // What follows `::` describes memory.
        let line = line.split(" :: ").next()?;
        let (kind, operands) = match line.rsplit_once('"') {
            Some((text, operands)) if text.contains(BEGIN) => (InstructionKind::Begin, operands),
            Some((text, operands)) if text.contains(END) => (InstructionKind::End, operands),
            _ if line.contains(" COPY ") => (InstructionKind::Copy, line),
            _ => (InstructionKind::Other, line),
        };
        let mut registers = Vec::new();
        for word in operands.split(' ') {
            let name = || word[1..].split([',', ':', '.', '(']).next();
            match word.as_bytes() {
                [b'$', ..] => registers.push(MachineRegister::Physical(name()?.to_owned())),
                [b'%', b'0'..=b'9', ..] => {
                    registers.push(MachineRegister::Virtual((*classes.get(name()?)?).to_owned()));
                }
                _ => {}
            }
        }
        Some(Self { kind, registers, writes_early: operands.contains("early-clobber") })
    }
}

#[cfg(test)]
mod tests {
    use super::MachineRegister::{Physical, Virtual};
    use super::*;

    const MODULE: &str = "--- |\n  define void @f() {\n  }\n...\n---\nname:            f\nregisters:\n  \
        - { id: 0, class: gr64_norex2 }\n  - { id: 10, class: gr32, preferred-register: '' }\n\
        body:             |\n  bb.0 (%ir-block.0):\n    successors: %bb.1(0x80000000)\n  \n    \
        INLINEASM_BR &\"# shim-begin $0\", 1 /* sideeffect */, 5 /* regdef:GR64 */, def %0\n    \
        $cl = COPY %0.sub_8bit\n    \
        %10:gr32 = SHL32mCL %const.0, implicit killed $cl :: (load (s32) from %ir.p)\n...\n";

    #[test]
    fn an_instruction_lists_its_registers_with_their_classes() {
        let (wide, narrow) = (Virtual("gr64_norex2".into()), Virtual("gr32".into()));
        let expected = [
            (InstructionKind::Begin, vec![wide.clone()]),
            (InstructionKind::Copy, vec![Physical("cl".into()), wide]),
            (InstructionKind::Other, vec![narrow, Physical("cl".into())]),
        ];
        let expected = expected.map(|(kind, registers)| MachineInstruction {
            kind,
            registers,
            writes_early: false,
        });
        assert_eq!(MachineFunction::all_in(MODULE)["f"].instructions, expected);
    }

    #[test]
    fn a_register_without_a_class_leaves_the_function_unread() {
        assert!(MachineFunction::all_in(&MODULE.replace("id: 10", "id: 11")).is_empty());
    }
}

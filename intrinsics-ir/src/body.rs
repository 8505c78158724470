//! The blocks of a function.

use std::borrow::Cow;
use std::collections::HashMap;

use crate::cursor::{IrCursor, Reading};
use crate::grammar::read_instruction;
use crate::instruction::IrInstruction;
use crate::keywords::Opcode;
use crate::lexer::IrTokenKind;
use crate::types::IrType;
use crate::unknown::UnknownSyntax;
use crate::value::TypedValue;

/// What stands between the braces of a `define`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct FunctionBody<'a> {
    /// The blocks, starting with the entry.
    pub blocks: Vec<BasicBlock<'a>>,
    /// The text of each debug record, such as `#dbg_value(..)`.
    pub debug_records: Vec<&'a str>,
    /// What could not be read. If there is any, `blocks` may lack instructions and edges.
    pub unknown: Vec<UnknownSyntax<'a>>,
}

/// Instructions that run one after the other.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BasicBlock<'a> {
    /// Its label. A block that the text doesn't name has the number that LLVM gives it.
    pub name: Cow<'a, str>,
    /// Its instructions, without debug records.
    pub instructions: Vec<IrInstruction<'a>>,
    /// The index in [`FunctionBody::blocks`] of each of its terminator's successors.
    pub successors: Vec<usize>,
}

impl<'a> FunctionBody<'a> {
    /// Every instruction, in the order of the text.
    pub fn instructions(&self) -> impl Iterator<Item = &IrInstruction<'a>> {
        self.blocks.iter().flat_map(|block| &block.instructions)
    }

    /// `numbering` has counted the function's parameters.
    pub(crate) fn read(text: &'a str, numbering: Numbering) -> Self {
        let mut cursor = IrCursor::new(text);
        let mut reader = BodyReader { body: Self::default(), numbering, is_in_block: false };
        while !cursor.is_at(IrTokenKind::End) {
            let start = cursor.next.start;
            if let Err(expected) = reader.statement(&mut cursor) {
                reader.body.unknown.push(cursor.give_up(start, expected));
            }
        }
        reader.body.link_blocks();
        reader.body
    }

    /// Fills in the successors of each block. A branch to no block counts as unknown.
    fn link_blocks(&mut self) {
        let names = Vec::from_iter(self.blocks.iter().map(|block| block.name.clone()));
        let indices: HashMap<&str, usize> = names.iter().map(|name| &**name).zip(0..).collect();
        for block in &mut self.blocks {
            let Some(last) = block.instructions.last() else { continue };
            for &name in &last.successors {
                match indices.get(name) {
                    Some(&index) => block.successors.push(index),
                    None => self.unknown.push(UnknownSyntax {
                        text: last.text,
                        expected: "a block of this function",
                        found: name,
                    }),
                }
            }
        }
    }
}

/// Counts as LLVM does, which numbers the parameters, blocks and results that have no name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Numbering {
    next: u64,
}

impl Numbering {
    /// The name that is written, or else the next number.
    pub(crate) fn name<'a>(&mut self, written: Option<Cow<'a, str>>) -> Cow<'a, str> {
        let name = written.unwrap_or_else(|| self.next.to_string().into());
        if let Ok(number) = name.parse::<u32>() {
            self.next = u64::from(number) + 1;
        }
        name
    }
}

struct BodyReader<'a> {
    body: FunctionBody<'a>,
    numbering: Numbering,
    /// Whether the last block still lacks its terminator.
    is_in_block: bool,
}

impl<'a> BodyReader<'a> {
    fn statement(&mut self, cursor: &mut IrCursor<'a>) -> Reading<()> {
        if cursor.is_at(IrTokenKind::Label) {
            self.start_block(Some(cursor.advance().name()));
        } else if cursor.is_at(IrTokenKind::DebugRecord) {
            let start = cursor.advance().start;
            cursor.skip_brackets()?;
            self.body.debug_records.push(cursor.since(start));
        } else if cursor.next.is("uselistorder") {
            skip_use_list_order(cursor)?;
        } else {
            self.add(read_instruction(cursor)?);
        }
        Ok(())
    }

    fn start_block(&mut self, label: Option<&'a str>) {
        let name = self.numbering.name(label.map(Cow::Borrowed));
        self.body.blocks.push(BasicBlock { name, instructions: vec![], successors: vec![] });
        self.is_in_block = true;
    }

    fn add(&mut self, mut instruction: IrInstruction<'a>) {
        if !self.is_in_block {
            self.start_block(None);
        }
        if gives_value(&instruction) {
            instruction.result = Some(self.numbering.name(instruction.result));
        }
        self.is_in_block = !instruction.opcode.is_terminator();
        let last = self.body.blocks.len() - 1;
        self.body.blocks[last].instructions.push(instruction);
    }
}

fn gives_value(instruction: &IrInstruction<'_>) -> bool {
    if let Some(call) = instruction.call() {
        return *call.result_type() != IrType::Void;
    }
    match instruction.opcode {
        Opcode::Store | Opcode::Fence => false,
        Opcode::CatchSwitch => true,
        opcode => !opcode.is_terminator(),
    }
}

/// Passes over `uselistorder i32 %x, { 1, 0 }`, which has no bearing on what code does.
pub(crate) fn skip_use_list_order(cursor: &mut IrCursor<'_>) -> Reading<()> {
    if cursor.eat("uselistorder_bb") {
        cursor.name(IrTokenKind::Global, "a function")?;
        cursor.expect(",")?;
        cursor.name(IrTokenKind::Local, "a block")?;
    } else {
        cursor.expect("uselistorder")?;
        TypedValue::read(cursor)?;
    }
    cursor.expect(",")?;
    cursor.skip_brackets().map(drop)
}

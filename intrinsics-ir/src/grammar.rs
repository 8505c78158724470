//! How each instruction is written.

use intrinsics_db::Scalar;

use crate::attribute::IrAttribute;
use crate::call::CallBase;
use crate::cursor::{Expected, IrCursor, Reading};
use crate::instruction::{IrInstruction, IrOperands, MemoryAccess};
use crate::keywords::{Opcode, is_tail_marker};
use crate::lexer::IrTokenKind;
use crate::node_ref::Attachment;
use crate::types::IrType;
use crate::value::{IrValue, TypedValue, read_predicate, skip_flags};

/// Reads an instruction. It has a result only if the text names one.
pub(crate) fn read_instruction<'a>(cursor: &mut IrCursor<'a>) -> Reading<IrInstruction<'a>> {
    let start = cursor.next.start;
    let mut result = None;
    if cursor.is_at(IrTokenKind::Local) {
        result = Some(cursor.advance().name().into());
        cursor.expect("=")?;
    }
    let after_result = cursor.next.start;
    if is_tail_marker(cursor.next.text) {
        cursor.advance();
    }
    let opcode = Opcode::from_keyword(cursor.next.text).ok_or(Expected("an instruction"))?;
    let keyword = cursor.advance().text;
    skip_flags(cursor);
    let mut reader = OperandReader { cursor, start: after_result, successors: Vec::new() };
    let operands = reader.operands(opcode)?;
    let successors = reader.successors;

    let mut attachments = Vec::new();
    while cursor.eat(",") {
        if is_memory_option(cursor.next.text) {
            IrAttribute::read(cursor)?;
        } else {
            attachments.push(Attachment::read(cursor)?);
        }
    }
    let text = cursor.since(start);
    Ok(IrInstruction { result, opcode, keyword, operands, successors, attachments, text })
}

fn is_memory_option(word: &str) -> bool {
    matches!(word, "align" | "addrspace")
}

fn is_ordering(word: &str) -> bool {
    matches!(word, "unordered" | "monotonic" | "acquire" | "release" | "acq_rel" | "seq_cst")
}

/// Reads what follows an opcode and its flags.
struct OperandReader<'c, 'a> {
    cursor: &'c mut IrCursor<'a>,
    /// Where the instruction starts, after the name of its result.
    start: usize,
    /// The blocks that have been named so far.
    successors: Vec<&'a str>,
}

impl<'a> OperandReader<'_, 'a> {
    fn operands(&mut self, opcode: Opcode) -> Reading<IrOperands<'a>> {
        use Opcode::*;
        match opcode {
            Unreachable => Ok(IrOperands::None),
            Resume | FNeg | Freeze => self.typed().map(IrOperands::One),
            Add | FAdd | Sub | FSub | Mul | FMul | UDiv | SDiv | FDiv | URem | SRem | FRem
            | Shl | LShr | AShr | And | Or | Xor => {
                self.pair().map(|(left, right)| IrOperands::Binary(left, right))
            }
            ICmp | FCmp => {
                let predicate = read_predicate(self.cursor)?;
                self.pair().map(|(left, right)| IrOperands::Compare(predicate, left, right))
            }
            Trunc | ZExt | SExt | FpTrunc | FpExt | FpToUi | FpToSi | UiToFp | SiToFp
            | PtrToInt | PtrToAddr | IntToPtr | BitCast | AddrSpaceCast => self.convert("to"),
            VaArg => self.convert(","),
            ExtractElement => self.exactly(2).map(IrOperands::List),
            Select | InsertElement | ShuffleVector => self.exactly(3).map(IrOperands::List),
            ExtractValue | InsertValue => self.member(opcode),
            Phi => self.phi(),
            Alloca => self.alloca(),
            Load => self.load(),
            Store => self.store(),
            CmpXchg | AtomicRmw => self.update(opcode),
            Fence => self.ordering().map(|_| IrOperands::None),
            GetElementPtr => self.address(),
            Call | Invoke | CallBr => self.call(opcode),
            Ret => self.ret(),
            Br => self.br(),
            Switch => self.switch(),
            IndirectBr => {
                let address = self.typed_and_comma()?;
                self.successor_list()?;
                Ok(IrOperands::One(address))
            }
            LandingPad => self.landing_pad(),
            CatchPad | CleanupPad => {
                let mut operands = vec![self.pad("within")?];
                operands.extend(self.cursor.list(["[", "]"], TypedValue::read)?);
                Ok(IrOperands::List(operands))
            }
            CatchSwitch | CatchRet | CleanupRet => self.leave_pad(opcode),
        }
    }

    fn typed(&mut self) -> Reading<TypedValue<'a>> {
        TypedValue::read(self.cursor)
    }

    fn typed_and_comma(&mut self) -> Reading<TypedValue<'a>> {
        let value = self.typed()?;
        self.cursor.expect(",")?;
        Ok(value)
    }

    /// Reads a comma if another operand follows it, and not an alignment or metadata.
    fn has_more(&mut self) -> bool {
        if !self.cursor.next.is(",") {
            return false;
        }
        let after = self.cursor.second();
        after.kind != IrTokenKind::Metadata && !is_memory_option(after.text) && self.cursor.eat(",")
    }

    /// Reads `i32 %a, %b`.
    fn pair(&mut self) -> Reading<(TypedValue<'a>, TypedValue<'a>)> {
        let left = self.typed_and_comma()?;
        let right = TypedValue::read_of_type(self.cursor, left.ty.clone())?;
        Ok((left, right))
    }

    fn exactly(&mut self, count: usize) -> Reading<Vec<TypedValue<'a>>> {
        let mut values = Vec::with_capacity(count);
        for _ in 1..count {
            values.push(self.typed_and_comma()?);
        }
        values.push(self.typed()?);
        Ok(values)
    }

    fn convert(&mut self, separator: &'static str) -> Reading<IrOperands<'a>> {
        let from = self.typed()?;
        self.cursor.expect(separator)?;
        Ok(IrOperands::Convert { from, to: IrType::read(self.cursor)? })
    }

    fn member(&mut self, opcode: Opcode) -> Reading<IrOperands<'a>> {
        let aggregate = self.typed_and_comma()?;
        let inserted =
            if opcode == Opcode::InsertValue { Some(self.typed_and_comma()?) } else { None };
        let mut indices = vec![self.cursor.number()?];
        while self.has_more() {
            indices.push(self.cursor.number()?);
        }
        Ok(IrOperands::Member { aggregate, inserted, indices })
    }

    fn phi(&mut self) -> Reading<IrOperands<'a>> {
        let ty = IrType::read(self.cursor)?;
        let mut incoming = Vec::new();
        let mut has_more = self.cursor.next.is("[");
        while has_more {
            self.cursor.expect("[")?;
            let value = IrValue::read(self.cursor)?;
            self.cursor.expect(",")?;
            incoming.push((value, self.cursor.name(IrTokenKind::Local, "a block")?));
            self.cursor.expect("]")?;
            has_more = self.has_more();
        }
        Ok(IrOperands::Phi { ty, incoming })
    }

    fn alloca(&mut self) -> Reading<IrOperands<'a>> {
        self.cursor.eat("inalloca");
        self.cursor.eat("swifterror");
        let ty = IrType::read(self.cursor)?;
        let count = if self.has_more() { Some(self.typed()?) } else { None };
        Ok(IrOperands::Alloca { ty, count })
    }

    fn load(&mut self) -> Reading<IrOperands<'a>> {
        let is_volatile = self.access_flags();
        let ty = IrType::read(self.cursor)?;
        self.cursor.expect(",")?;
        let pointer = self.typed()?;
        let access = MemoryAccess { pointer, is_atomic: self.ordering()?, is_volatile };
        Ok(IrOperands::Load { ty, access })
    }

    fn store(&mut self) -> Reading<IrOperands<'a>> {
        let is_volatile = self.access_flags();
        let value = self.typed_and_comma()?;
        let pointer = self.typed()?;
        let access = MemoryAccess { pointer, is_atomic: self.ordering()?, is_volatile };
        Ok(IrOperands::Store { value, access })
    }

    fn update(&mut self, opcode: Opcode) -> Reading<IrOperands<'a>> {
        let is_volatile = self.access_flags();
        let (operation, count) = match opcode {
            Opcode::AtomicRmw => (Some(self.cursor.name(IrTokenKind::Word, "an operation")?), 1),
            _ => (None, 2),
        };
        let pointer = self.typed_and_comma()?;
        let values = self.exactly(count)?;
        let access = MemoryAccess { pointer, is_atomic: self.ordering()?, is_volatile };
        Ok(IrOperands::Update { operation, access, values })
    }

    /// Reads the words after the opcode of an access to memory, and tells whether one is `volatile`.
    fn access_flags(&mut self) -> bool {
        let mut is_volatile = false;
        while matches!(self.cursor.next.text, "atomic" | "volatile" | "weak" | "elementwise") {
            is_volatile |= self.cursor.advance().is("volatile");
        }
        is_volatile
    }

    /// Reads a scope and atomic orderings, and tells whether there was an ordering.
    fn ordering(&mut self) -> Reading<bool> {
        if self.cursor.eat("syncscope") {
            self.cursor.skip_brackets()?;
        }
        let is_atomic = is_ordering(self.cursor.next.text);
        while is_ordering(self.cursor.next.text) {
            self.cursor.advance();
        }
        Ok(is_atomic)
    }

    fn address(&mut self) -> Reading<IrOperands<'a>> {
        let ty = IrType::read(self.cursor)?;
        self.cursor.expect(",")?;
        let base = self.typed()?;
        let mut indices = Vec::new();
        while self.has_more() {
            indices.push(self.typed()?);
        }
        Ok(IrOperands::Address { ty, base, indices })
    }

    fn call(&mut self, opcode: Opcode) -> Reading<IrOperands<'a>> {
        let call = CallBase::read(self.cursor, self.start)?;
        if opcode != Opcode::Call {
            self.cursor.expect("to")?;
            self.successor()?;
        }
        if opcode == Opcode::Invoke {
            self.unwind_destination()?;
        } else if opcode == Opcode::CallBr {
            self.successor_list()?;
        }
        Ok(IrOperands::Call(Box::new(call)))
    }

    fn ret(&mut self) -> Reading<IrOperands<'a>> {
        match IrType::read(self.cursor)? {
            IrType::Void => Ok(IrOperands::None),
            ty => TypedValue::read_of_type(self.cursor, ty).map(IrOperands::One),
        }
    }

    fn br(&mut self) -> Reading<IrOperands<'a>> {
        if self.cursor.next.is("label") {
            self.successor()?;
            return Ok(IrOperands::None);
        }
        let condition = self.typed_and_comma()?;
        self.successor()?;
        self.cursor.expect(",")?;
        self.successor()?;
        Ok(IrOperands::One(condition))
    }

    fn switch(&mut self) -> Reading<IrOperands<'a>> {
        let value = self.typed_and_comma()?;
        self.successor()?;
        self.cursor.expect("[")?;
        let mut cases = Vec::new();
        while !self.cursor.eat("]") {
            cases.push(self.typed_and_comma()?);
            self.successor()?;
        }
        Ok(IrOperands::Switch { value, cases })
    }

    fn landing_pad(&mut self) -> Reading<IrOperands<'a>> {
        IrType::read(self.cursor)?;
        self.cursor.eat("cleanup");
        let mut clauses = Vec::new();
        while self.cursor.eat("catch") || self.cursor.eat("filter") {
            clauses.push(self.typed()?);
        }
        Ok(IrOperands::List(clauses))
    }

    /// Reads the rest of a `catchswitch`, a `catchret` or a `cleanupret`.
    fn leave_pad(&mut self, opcode: Opcode) -> Reading<IrOperands<'a>> {
        let pad = self.pad(if opcode == Opcode::CatchSwitch { "within" } else { "from" })?;
        if opcode == Opcode::CatchSwitch {
            self.successor_list()?;
        }
        if opcode == Opcode::CatchRet {
            self.cursor.expect("to")?;
            self.successor()?;
        } else {
            self.unwind_destination()?;
        }
        Ok(IrOperands::One(pad))
    }

    /// Reads `within %pad` or `from %pad`.
    fn pad(&mut self, preposition: &'static str) -> Reading<TypedValue<'a>> {
        self.cursor.expect(preposition)?;
        TypedValue::read_of_type(self.cursor, IrType::scalar(Scalar::Token))
    }

    fn unwind_destination(&mut self) -> Reading<()> {
        self.cursor.expect("unwind")?;
        if self.cursor.eat("to") { self.cursor.expect("caller") } else { self.successor() }
    }

    fn successor(&mut self) -> Reading<()> {
        self.successors.push(read_block_name(self.cursor)?);
        Ok(())
    }

    fn successor_list(&mut self) -> Reading<()> {
        self.successors.extend(self.cursor.list(["[", "]"], read_block_name)?);
        Ok(())
    }
}

/// Reads `label %name`.
fn read_block_name<'a>(cursor: &mut IrCursor<'a>) -> Reading<&'a str> {
    cursor.expect("label")?;
    cursor.name(IrTokenKind::Local, "a block")
}

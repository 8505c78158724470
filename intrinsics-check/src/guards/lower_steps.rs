//! Turns the instructions that are no calls and no branches into steps.

use std::ops::Range;

use intrinsics_ir::{IrInstruction, IrOperands, IrType, IrValue, MemoryAccess, Opcode, TypedValue};

use super::arithmetic::{Operation, OperationKind};
use super::code::{Condition, Operand, Register, Step};
use super::lower::Lowering;
use super::value::{Address, Atom, Source};

pub(super) const UNKNOWN: Operand = Operand::Constant(Atom::INPUT);

pub(super) fn number(number: impl Into<u128>) -> Operand {
    Operand::Constant(Atom::Integer(number.into()))
}

impl<'b, 'a> Lowering<'b, 'a> {
    pub(super) fn instruction(&mut self, instruction: &'b IrInstruction<'a>) {
        let to = self.registers.of_result(instruction);
        if self.understood(instruction, to.clone()).is_none() {
            self.opaque(instruction, to);
        }
    }

    pub(super) fn opaque(&mut self, instruction: &'b IrInstruction<'a>, to: Range<Register>) {
        let (mut typed, mut operands) = (Vec::new(), Vec::new());
        instruction.operands.for_each(&mut |ty, value| typed.extend(ty.map(|ty| (ty, value))));
        for (ty, value) in typed {
            operands.extend(self.fields_of(ty, value));
        }
        if matches!(instruction.opcode, Opcode::Load | Opcode::VaArg | Opcode::LandingPad) {
            operands.push(Operand::Constant(Atom::Unknown(Source::Memory)));
        }
        // The order of a shuffle's lanes, for one, tells nothing.
        operands.retain(|it| !matches!(it, Operand::Constant(Atom::Integer(_) | Atom::Undefined)));
        self.push(Step::Opaque { to, operands });
    }

    /// Adds the steps of an instruction that is followed. For any other it gives `None`.
    fn understood(
        &mut self,
        instruction: &'b IrInstruction<'a>,
        to: Range<Register>,
    ) -> Option<()> {
        let is_counter =
            instruction.result.as_deref().is_some_and(|it| self.registers.counters.contains(it));
        match (&instruction.operands, instruction.opcode) {
            (IrOperands::None, _) => {}
            (IrOperands::Call(call), _) => self.call(instruction, call, to),
            (IrOperands::Binary(left, right), opcode) if !is_counter => {
                if opcode == Opcode::Sub && self.is_distance(left, right) {
                    self.copy(to, [UNKNOWN]);
                } else {
                    self.compute(to.start, OperationKind::Binary(opcode), left, right)?;
                }
            }
            (IrOperands::Compare(predicate, left, right), Opcode::ICmp) => {
                self.compute(to.start, OperationKind::Compare(*predicate), left, right)?;
            }
            (IrOperands::Convert { from, to: ty }, opcode) if opcode != Opcode::VaArg => {
                let layout = self.registers.constants.layout();
                let bits = layout.integer_bits(ty)?;
                if layout.integer_bits(&from.ty)? == bits {
                    let from = self.operand(from);
                    self.copy(to, [from]);
                } else {
                    let kind =
                        OperationKind::Resize { to: bits, is_signed: opcode == Opcode::SExt };
                    let zero = TypedValue { ty: from.ty.clone(), value: IrValue::Zero };
                    self.compute(to.start, kind, from, &zero)?;
                }
            }
            (IrOperands::One(value), Opcode::Freeze) => {
                let fields = self.fields(value);
                self.copy(to, fields);
            }
            (IrOperands::List(operands), Opcode::Select) => self.select(to, operands)?,
            (IrOperands::Member { aggregate, inserted, indices }, _) => {
                self.member(to, aggregate, inserted.as_ref(), indices)?;
            }
            (IrOperands::Alloca { .. }, _) => _ = self.allocate(to),
            (IrOperands::Address { ty, base, indices }, _) => {
                let goes_up = instruction.text.contains(" nuw ");
                self.address(to.start, ty, base, indices, goes_up, is_counter)?;
            }
            (IrOperands::Load { ty, access }, _) => self.load(instruction, to, ty, access)?,
            (IrOperands::Store { value, access }, _) => self.store(value, access)?,
            (IrOperands::Update { operation, access, values }, _) => {
                self.update(to, *operation, access, values.last()?)?;
            }
            _ => return None,
        }
        Some(())
    }

    pub(super) fn copy(&mut self, to: Range<Register>, from: impl IntoIterator<Item = Operand>) {
        for (to, from) in to.zip(from) {
            self.push(Step::Copy { to, from });
        }
    }

    /// Gives a register the address of new memory.
    pub(super) fn allocate(&mut self, to: Range<Register>) -> Operand {
        let object = self.registers.constants.program.new_unnamed();
        let address = Operand::Constant(Atom::Address(Address::of(object)));
        self.copy(to, [address]);
        address
    }

    pub(super) fn compute(
        &mut self,
        to: Register,
        kind: OperationKind,
        left: &TypedValue<'a>,
        right: &TypedValue<'a>,
    ) -> Option<()> {
        let operation =
            Operation { kind, bits: self.registers.constants.layout().integer_bits(&left.ty)? };
        let (left, right) = (self.operand(left), self.operand(right));
        self.push(Step::Compute { to, operation, left, right });
        Some(())
    }

    /// Whether both operands of a subtraction are pointers. Neither can be made again from the result.
    fn is_distance(&self, left: &TypedValue<'a>, right: &TypedValue<'a>) -> bool {
        [left, right].iter().all(|operand| {
            let definition = self.registers.definition(&operand.value);
            definition.is_some_and(|it| matches!(it.opcode, Opcode::PtrToInt | Opcode::PtrToAddr))
        })
    }

    fn select(&mut self, to: Range<Register>, operands: &'b [TypedValue<'a>]) -> Option<()> {
        let [flag, if_true, if_false] = operands else { return None };
        self.registers.constants.layout().integer_bits(&flag.ty)?;
        let (subject, test) = self.test_of(flag);
        let condition = Condition { subject: self.operand(subject), test };
        let arms = self.fields(if_true).into_iter().zip(self.fields(if_false));
        for (to, arms) in to.zip(arms) {
            self.push(Step::Select { to, condition: condition.clone(), arms: arms.into() });
        }
        Some(())
    }

    fn member(
        &mut self,
        to: Range<Register>,
        aggregate: &TypedValue<'a>,
        inserted: Option<&TypedValue<'a>>,
        indices: &[u32],
    ) -> Option<()> {
        let &[index] = indices else { return None };
        let fields = self.registers.constants.layout().resolved(&aggregate.ty).members();
        // A field that has members of its own is not followed.
        let is_plain = matches!(fields.get(index as usize)?, IrType::Value(_));
        if !is_plain || self.registers.width(&aggregate.ty) == 1 {
            return None;
        }
        let mut fields = self.fields(aggregate);
        match inserted {
            Some(inserted) => *fields.get_mut(index as usize)? = self.operand(inserted),
            None => fields = vec![*fields.get(index as usize)?],
        }
        self.copy(to, fields);
        Some(())
    }

    fn address(
        &mut self,
        to: Register,
        ty: &IrType<'a>,
        base: &TypedValue<'a>,
        indices: &[TypedValue<'a>],
        goes_up: bool,
        is_counter: bool,
    ) -> Option<()> {
        let constants = self.registers.constants;
        constants.layout().integer_bits(&base.ty)?;
        let (bytes, varying) = constants.offset(ty, indices)?;
        let constant = if is_counter { UNKNOWN } else { number(bytes.cast_unsigned()) };
        let mut terms = vec![(constant, 64, 1, bytes >= 0)];
        for (index, scale) in varying {
            let bits = constants.layout().integer_bits(&index.ty)?;
            terms.push((self.operand(index), bits, scale, goes_up));
        }
        let (mut base, last) = (self.operand(base), terms.len() - 1);
        for (position, (index, index_bits, scale, goes_up)) in terms.into_iter().enumerate() {
            if position == last || index != number(0_u8) {
                let to = if position == last { to } else { self.registers.fresh(1).start };
                self.push(Step::Offset { to, base, index, index_bits, scale, goes_up });
                base = Operand::Register(to);
            }
        }
        Some(())
    }

    fn load(
        &mut self,
        instruction: &IrInstruction<'a>,
        to: Range<Register>,
        ty: &IrType<'a>,
        access: &MemoryAccess<'a>,
    ) -> Option<()> {
        let size = self.value_size(ty)?;
        // A load that only a store uses is part of that store's copy.
        if !self.is_copied(instruction) {
            let may_be_undefined = instruction.attachments.iter().all(|it| it.name != "noundef");
            let pointer = self.operand(&access.pointer);
            self.push(Step::Load { to: to.start, pointer, size, may_be_undefined });
        }
        Some(())
    }

    fn store(&mut self, value: &TypedValue<'a>, access: &MemoryAccess<'a>) -> Option<()> {
        let (size, pointer) = (self.value_size(&value.ty)?, self.operand(&access.pointer));
        let load = self.registers.definition(&value.value).filter(|it| self.is_copied(it));
        let step = match load.map(|it| &it.operands) {
            Some(IrOperands::Load { access, .. }) => Step::CopyMemory {
                to: pointer,
                from: self.operand(&access.pointer),
                length: number(size),
            },
            _ if self.is_hidden_literal(value, access) => {
                Step::Store { pointer, value: UNKNOWN, size }
            }
            _ => Step::Store { pointer, value: self.operand(value), size },
        };
        self.push(step);
        Some(())
    }

    fn is_copied(&self, load: &IrInstruction<'a>) -> bool {
        load.result.as_deref().is_some_and(|name| self.registers.copied.contains(name))
    }

    /// Whether a store hands a literal to `black_box`, which a program does to stand for any input.
    fn is_hidden_literal(&self, value: &TypedValue<'a>, access: &MemoryAccess<'a>) -> bool {
        let IrValue::Local(slot) = access.pointer.value else { return false };
        value.value.integer().is_some() && self.registers.black_boxes.contains(slot)
    }

    /// `cmpxchg`, which has no `operation`, and `atomicrmw`.
    fn update(
        &mut self,
        to: Range<Register>,
        operation: Option<&str>,
        access: &MemoryAccess<'a>,
        value: &TypedValue<'a>,
    ) -> Option<()> {
        let bits = self.registers.constants.layout().integer_bits(&value.ty)?;
        let (pointer, right, size) =
            (self.operand(&access.pointer), self.operand(value), bits.div_ceil(8));
        self.push(Step::Load { to: to.start, pointer, size, may_be_undefined: false });
        self.copy(to.start + 1..to.end, [UNKNOWN]);
        let (left, new) = (Operand::Register(to.start), self.registers.fresh(1));
        let value = Operand::Register(new.start);
        match operation {
            None | Some("xchg") => self.copy(new, [right]),
            Some(name @ ("and" | "or")) => {
                let kind =
                    OperationKind::Binary(if name == "or" { Opcode::Or } else { Opcode::And });
                self.push(Step::Compute {
                    to: new.start,
                    operation: Operation { kind, bits },
                    left,
                    right,
                });
            }
            Some(_) => self.push(Step::Opaque { to: new, operands: vec![left, right] }),
        }
        self.push(Step::Store { pointer, value, size });
        Some(())
    }

    /// The size of a scalar or a vector.
    fn value_size(&self, ty: &IrType<'a>) -> Option<u32> {
        let IrType::Value(_) = ty else { return None };
        self.registers.constants.layout().stored_size(ty)
    }
}

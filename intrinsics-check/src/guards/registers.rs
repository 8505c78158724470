//! Gives the values of a function their registers, and turns its operands into ours.

use std::ops::Range;

use foldhash::{HashMap, HashMapExt, HashSet, HashSetExt};
use intrinsics_ir::{
    FunctionBody, IrInstruction, IrOperands, IrType, IrValue, ModuleFunction, Opcode, TypedValue,
};

use super::arithmetic::truncated;
use super::code::{Operand, Register};
use super::layout::TypeLayout;
use super::program::Program;
use super::value::Atom;

/// A struct with more fields than this has one register, and is not followed.
const MOST_FIELDS: usize = 8;

/// A counter is looked for through no more instructions than this.
const LONGEST_ROUND: usize = 8;

/// The registers of one function.
pub(super) struct Registers<'b, 'a> {
    pub(super) constants: Constants<'b, 'a>,
    by_name: HashMap<&'b str, Range<Register>>,
    pub(super) definitions: HashMap<&'b str, &'b IrInstruction<'a>>,
    use_counts: HashMap<&'b str, usize>,
    /// The results that add to a loop's counter or pointer in each round.
    pub(super) counters: HashSet<&'b str>,
    /// The loads whose one use is to be stored. They may carry several fields at once.
    pub(super) copied: HashSet<&'b str>,
    /// The slots of the stack that are given to `black_box`.
    pub(super) black_boxes: HashSet<&'b str>,
    /// For each register, the one that holds what the branches so far have left of it.
    pub(super) narrowed: Vec<Register>,
    /// For each register, the blocks that read it.
    pub(super) readers: Vec<Vec<usize>>,
    pub(super) parameters: usize,
}

/// Works out the constants of one module.
#[derive(Clone, Copy)]
pub(super) struct Constants<'b, 'a> {
    pub(super) program: &'b Program<'a>,
    pub(super) module: usize,
}

impl<'b, 'a> Registers<'b, 'a> {
    pub(super) fn new(
        constants: Constants<'b, 'a>,
        function: &'b ModuleFunction<'a>,
        body: &'b FunctionBody<'a>,
    ) -> Self {
        let mut this = Self {
            constants,
            by_name: HashMap::new(),
            definitions: HashMap::new(),
            use_counts: HashMap::new(),
            counters: HashSet::new(),
            copied: HashSet::new(),
            black_boxes: HashSet::new(),
            narrowed: Vec::new(),
            readers: Vec::new(),
            parameters: 0,
        };
        for parameter in &function.params {
            let registers = this.fresh(this.width(&parameter.ty));
            this.by_name.insert(&parameter.name, registers);
        }
        this.parameters = this.readers.len();
        for instruction in body.instructions() {
            if let Some(name) = &instruction.result {
                let registers = this.fresh(this.result_width(instruction));
                this.by_name.insert(name, registers);
                this.definitions.insert(name, instruction);
            }
            instruction.operands.for_each(&mut |_, value| {
                if let IrValue::Local(name) = value {
                    *this.use_counts.entry(name).or_default() += 1;
                }
            });
        }
        for instruction in body.instructions() {
            this.note_counters(instruction);
            this.note_memory(instruction);
        }
        this
    }

    pub(super) fn fresh(&mut self, count: usize) -> Range<Register> {
        let registers = self.readers.len()..self.readers.len() + count;
        self.readers.resize(registers.end, Vec::new());
        self.narrowed.extend(registers.clone());
        registers
    }

    /// How many registers a value of this type takes.
    pub(super) fn width(&self, ty: &IrType<'a>) -> usize {
        match self.constants.layout().resolved(ty) {
            IrType::Struct { fields, .. } if (2..=MOST_FIELDS).contains(&fields.len()) => {
                fields.len()
            }
            _ => 1,
        }
    }

    fn result_width(&self, instruction: &IrInstruction<'a>) -> usize {
        match (&instruction.operands, instruction.opcode) {
            (_, Opcode::CmpXchg | Opcode::LandingPad) => 2,
            (_, Opcode::Alloca | Opcode::GetElementPtr) => 1,
            (IrOperands::Member { aggregate, inserted: Some(_), .. }, _) => {
                self.width(&aggregate.ty)
            }
            (IrOperands::Member { aggregate, indices, .. }, _) => {
                let layout = self.constants.layout();
                let member = |ty, index: &u32| match layout.resolved(ty) {
                    IrType::Array { element, .. } => Some(&**element),
                    other => other.members().get(*index as usize),
                };
                indices.iter().try_fold(&aggregate.ty, member).map_or(1, |ty| self.width(ty))
            }
            (IrOperands::List(operands), Opcode::Select) => self.width(&operands[1].ty),
            (IrOperands::One(operand), _) => self.width(&operand.ty),
            (operands, _) => operands.own_type().map_or(1, |ty| self.width(ty)),
        }
    }

    /// Notes each value that comes back to a phi after something was added to it.
    fn note_counters(&mut self, phi: &'b IrInstruction<'a>) {
        let IrOperands::Phi { incoming, .. } = &phi.operands else { return };
        let added_to = |name: &&str| match &self.definitions.get(name)?.operands {
            IrOperands::Address {
                base: TypedValue { value: IrValue::Local(base), .. }, ..
            } => Some(*base),
            IrOperands::Binary(TypedValue { value: IrValue::Local(left), .. }, _)
                if matches!(self.definitions[name].opcode, Opcode::Add | Opcode::Sub) =>
            {
                Some(*left)
            }
            _ => None,
        };
        for (value, _) in incoming {
            let IrValue::Local(last) = *value else { continue };
            let mut round = std::iter::successors(added_to(&last), added_to).take(LONGEST_ROUND);
            if round.any(|name| Some(name) == phi.result.as_deref()) {
                self.counters.insert(last);
            }
        }
    }

    fn note_memory(&mut self, instruction: &'b IrInstruction<'a>) {
        match &instruction.operands {
            IrOperands::Store { value: TypedValue { ty, value: IrValue::Local(name) }, .. } => {
                let is_loaded =
                    self.definitions.get(name).is_some_and(|it| it.opcode == Opcode::Load);
                let may_have_fields = matches!(ty, IrType::Value(it) if it.bits().is_some_and(|bits| bits > 8) || it.is_vector());
                if is_loaded && may_have_fields && self.use_count(name) == 1 {
                    self.copied.insert(name);
                }
            }
            IrOperands::Call(call) if matches!(&call.callee, IrValue::Assembly(it) if it.template.is_empty()) => {
                for argument in &call.arguments {
                    let slot = self
                        .definition(&argument.operand.value)
                        .filter(|it| it.opcode == Opcode::Alloca);
                    self.black_boxes.extend(slot.and_then(|it| it.result.as_deref()));
                }
            }
            _ => {}
        }
    }

    /// The registers of an instruction's result. There are none if it has no result.
    pub(super) fn of_result(&self, instruction: &IrInstruction<'a>) -> Range<Register> {
        let name = instruction.result.as_deref();
        name.and_then(|name| self.by_name.get(name)).cloned().unwrap_or_default()
    }

    /// The register that a local has, before any branch narrows it.
    pub(super) fn of_local(&self, value: &IrValue<'a>) -> Option<Register> {
        let IrValue::Local(name) = value else { return None };
        Some(self.by_name.get(name)?.start)
    }

    pub(super) fn definition(&self, value: &IrValue<'a>) -> Option<&'b IrInstruction<'a>> {
        let IrValue::Local(name) = value else { return None };
        self.definitions.get(name).copied()
    }

    pub(super) fn use_count(&self, name: &str) -> usize {
        self.use_counts.get(name).copied().unwrap_or_default()
    }

    /// Notes that `block` reads a register.
    pub(super) fn read(&mut self, register: Register, block: usize) -> Operand {
        if self.readers[register].last() != Some(&block) {
            self.readers[register].push(block);
        }
        Operand::Register(register)
    }

    /// An operand for each register of a value that `block` reads. The addresses in a constant that is
    /// not understood go to `hidden`.
    pub(super) fn operands(
        &mut self,
        ty: &IrType<'a>,
        value: &IrValue<'a>,
        block: usize,
        hidden: &mut Vec<Atom>,
    ) -> Vec<Operand> {
        let (width, constants) = (self.width(ty), self.constants);
        let mut constant = |ty, value| Operand::Constant(constants.atom(ty, value, hidden));
        if let IrValue::Local(name) = value
            && let Some(registers) = self.by_name.get(name).cloned()
        {
            return registers.map(|it| self.read(self.narrowed[it], block)).collect();
        }
        match value {
            IrValue::Aggregate(fields) if width > 1 => {
                fields.iter().map(|field| constant(&field.ty, &field.value)).collect()
            }
            _ => vec![constant(ty, value); width],
        }
    }
}

impl<'b, 'a> Constants<'b, 'a> {
    pub(super) fn layout(self) -> TypeLayout<'b, 'a> {
        self.program.layout(self.module)
    }

    /// The addresses in a constant that is not understood go to `hidden`.
    pub(super) fn atom(self, ty: &IrType<'a>, value: &IrValue<'a>, hidden: &mut Vec<Atom>) -> Atom {
        self.understood(ty, value).unwrap_or_else(|| {
            value.walk(&mut |part| {
                if let IrValue::Global(name) = part {
                    hidden.push(self.program.address_of(self.module, name));
                }
            });
            Atom::INPUT
        })
    }

    fn understood(self, ty: &IrType<'a>, value: &IrValue<'a>) -> Option<Atom> {
        match value {
            IrValue::Global(name) => Some(self.program.address_of(self.module, name)),
            IrValue::Undef | IrValue::Poison => Some(Atom::Undefined),
            IrValue::Null | IrValue::Zero => Some(Atom::Integer(0)),
            IrValue::Expression(expression) => {
                let (first, indices) = expression.operands.split_first()?;
                match (expression.opcode, self.understood(&first.ty, &first.value)?) {
                    (Opcode::PtrToInt | Opcode::IntToPtr | Opcode::BitCast, same) => Some(same),
                    (Opcode::GetElementPtr, Atom::Address(base)) => {
                        let (bytes, varying) = self.offset(expression.ty.as_ref()?, indices)?;
                        varying.is_empty().then_some(Atom::Address(base.moved(bytes.into())))
                    }
                    _ => None,
                }
            }
            _ => Some(Atom::Integer(truncated(
                value.integer()?.cast_unsigned(),
                self.layout().integer_bits(ty)?,
            ))),
        }
    }

    /// What a `getelementptr` adds: a constant, and each index that is not one with its scale.
    pub(super) fn offset<'v>(
        self,
        indexed: &IrType<'a>,
        indices: &'v [TypedValue<'a>],
    ) -> Option<(i64, Vec<(&'v TypedValue<'a>, i64)>)> {
        let (layout, mut ty) = (self.layout(), indexed);
        let (mut bytes, mut varying) = (0_i64, Vec::new());
        for (position, index) in indices.iter().enumerate() {
            let constant = index.value.integer().and_then(|it| i64::try_from(it).ok());
            match layout.resolved(ty) {
                _ if position == 0 => {}
                IrType::Array { element, .. } => ty = element,
                IrType::Struct { fields, packed } => {
                    let field = usize::try_from(constant?).ok()?;
                    bytes = bytes
                        .checked_add((*layout.offsets(fields, *packed)?.get(field)?).into())?;
                    ty = &fields[field];
                    continue;
                }
                _ => return None,
            }
            let scale = i64::from(layout.size(ty)?);
            match constant {
                Some(count) => bytes = bytes.checked_add(count.checked_mul(scale)?)?,
                None => varying.push((index, scale)),
            }
        }
        Some((bytes, varying))
    }
}

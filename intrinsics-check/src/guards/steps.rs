//! What each step does in a run.

use std::ops::Range;

use super::arithmetic::{Operation, signed};
use super::code::{Condition, Operand, Register, Step, allows};
use super::processors::Processors;
use super::solver::{Here, Run, UsePlace};
use super::value::{Atom, Source, Value};

impl Run<'_, '_> {
    /// Gives the processors that go on after the step.
    pub(super) fn step(&mut self, here: Here, step: &Step) -> Processors {
        let Here { frame, site, live } = here;
        let read = |run: &Self, operand| run.value(frame, operand);
        match *step {
            Step::Copy { to, from } => self.set(here, to, &read(self, from)),
            Step::Compute { to, operation, left, right } => {
                let result = self.compute(live, operation, &read(self, left), &read(self, right));
                self.set(here, to, &result);
            }
            Step::Select { to, ref condition, arms } => {
                let chosen = self.select(here, condition, arms);
                self.set(here, to, &chosen);
            }
            Step::Offset { to, base, index, index_bits, scale, goes_up } => {
                let (base, mut indices) = (read(self, base), read(self, index));
                // An index into a table of functions is a choice among them.
                if matches!(index, Operand::Register(_)) && base.addresses().next().is_some() {
                    indices = self.choose(here, &indices);
                }
                let moved = pairs(&base, &indices, |base, index| match (base, index) {
                    (Atom::Address(address), Atom::Integer(index)) => Atom::Address(
                        address.moved(signed(index, index_bits).saturating_mul(scale.into())),
                    ),
                    (Atom::Address(address), Atom::Unknown(_)) => {
                        Atom::Address(address.spread(goes_up))
                    }
                    (Atom::Tested, _) | (_, Atom::Tested) => Atom::Tested,
                    (_, Atom::Undefined) => Atom::Undefined,
                    (Atom::Integer(_), Atom::Unknown(_)) | (_, Atom::Address(_)) => Atom::INPUT,
                    (Atom::Integer(number), Atom::Integer(index)) => {
                        Atom::Integer(number.wrapping_add_signed(
                            signed(index, index_bits).wrapping_mul(scale.into()),
                        ))
                    }
                    (Atom::Unknown(_) | Atom::Undefined, _) => base,
                });
                self.memory.escape(&indices.on(live));
                self.set(here, to, &moved);
            }
            Step::Opaque { ref to, ref operands } => self.opaque(here, to.clone(), operands),
            Step::Load { to, pointer, size, may_be_undefined } => {
                let pointer = read(self, pointer).on(live);
                let mut loaded = self.memory.load(&pointer, size, site.at, self.doubts.is_none());
                if may_be_undefined {
                    loaded = loaded.or(&Value::of(
                        Atom::Undefined,
                        pointer.support() - loaded.where_it_is(Atom::is_unknown),
                    ));
                }
                self.set(here, to, &loaded);
            }
            Step::Store { pointer, value, size } => {
                let (pointer, mut value) = (read(self, pointer).on(live), read(self, value));
                // A processor may have to set a flag that its twin only may set. The cell doesn't show that.
                if let Some(&told) = self.frames[frame].tested.get(&site.at.block) {
                    value =
                        value.or(&Value::of(Atom::Tested, told & value.where_it_is(Atom::is_flag)));
                }
                self.memory.store(site, &pointer, size, &value);
            }
            Step::CopyMemory { to, from, length } => {
                let (to, from, length) =
                    (read(self, to).on(live), read(self, from), read(self, length));
                self.memory.copy(site, &to, &from, &length);
            }
            Step::Fill { pointer, byte, length } => {
                let (pointer, byte, length) =
                    (read(self, pointer).on(live), read(self, byte), read(self, length));
                self.memory.fill(site, &pointer, &byte, &length);
            }
            Step::Call(ref call) => return self.call(here, call),
            Step::Ask { to, question, register, leaf, subleaf } => {
                let answer = self.world.answers.to(
                    question,
                    register,
                    &read(self, leaf),
                    &read(self, subleaf),
                );
                self.set(here, to, &answer);
            }
            Step::Instruction(_) => {
                *self.uses.entry(UsePlace::Instruction(site)).or_default() |= live
            }
        }
        live
    }

    /// Assigns to the result of the step that is being run.
    pub(super) fn set(&mut self, here: Here, register: Register, value: &Value) {
        self.assign(here.frame, register, value, Some(here.site.at.block));
    }

    fn compute(
        &mut self,
        live: Processors,
        operation: Operation,
        left: &Value,
        right: &Value,
    ) -> Value {
        // Most of a kernel's work is on data, and is not worth telling processors apart for.
        if operation.bits > 8
            && let Some(source) = data_source(live, [left, right])
        {
            return Value::Uniform(Atom::Unknown(source));
        }
        let flag = |value: &Value| {
            if operation.bits == 1 { value.marked(live, self.world.fleet) } else { value.clone() }
        };
        let mut result =
            pairs(&flag(left), &flag(right), |left, right| operation.apply(left, right));
        for (operand, other) in [(left, right), (right, left)] {
            if !operation.forgets_addresses() {
                self.memory.escape(&operand.on(live));
            }
            // Logic on flags keeps apart the processors for which the other operand doesn't matter.
            if operation.bits > 1 && matches!(operand, Value::Mixed(_)) {
                let is_open = other.where_it_is(|it| {
                    !matches!(it, Atom::Integer(_) | Atom::Undefined | Atom::Tested)
                });
                let mut blurred = is_open & result.where_it_is(Atom::is_unknown);
                // A word of features may be tested with any of several masks.
                if matches!(other, Value::Mixed(_)) {
                    let is_undecided =
                        other.with_several_constants() & result.with_several_constants();
                    if !is_undecided.is_empty() {
                        blurred |= is_undecided
                            - other.on(live).telling(self.world.fleet)
                            - result.on(live).telling(self.world.fleet);
                    }
                }
                if !blurred.is_empty() {
                    let telling = operand.on(live).telling(self.world.fleet);
                    result =
                        result.or(&Value::of(Atom::Unknown(Source::Processor), telling & blurred));
                }
            }
        }
        result
    }

    fn select(
        &mut self,
        here: Here,
        Condition { subject, test }: &Condition,
        arms: [Operand; 2],
    ) -> Value {
        let outcomes = self.value(here.frame, *subject).map(|atom| Some(test.outcome(atom)));
        let outcomes = self.choose(here, &outcomes);
        let mut chosen = Value::Nothing;
        for (way, arm) in arms.into_iter().enumerate() {
            let mut value = self.value(here.frame, arm);
            if arm == *subject {
                value = value.filter(|atom| allows(test.outcome(atom), way));
            }
            let value = value.on(outcomes.where_it_is(|it| allows(it, way)));
            chosen = chosen.or(&value.marked(here.live, self.world.fleet));
        }
        chosen.or(&outcomes.filter(|outcome| matches!(outcome, Atom::Undefined | Atom::Tested)))
    }

    fn opaque(&mut self, here: Here, to: Range<Register>, operands: &[Operand]) {
        let values =
            Vec::from_iter(operands.iter().map(|&operand| self.value(here.frame, operand)));
        if let Some(source) = data_source(here.live, &values) {
            return to.for_each(|register| {
                self.set(here, register, &Value::Uniform(Atom::Unknown(source)))
            });
        }
        let (mut result, mut computed) = (Value::Uniform(Atom::INPUT), Processors::ALL);
        for mut value in values {
            computed = computed & value.support();
            if !matches!(value, Value::Uniform(Atom::Unknown(_))) {
                value = value.on(here.live);
                self.memory.escape(&value);
                value = value.blurred(self.world.fleet);
            }
            result = strongest(&result, &value.filter(|it| it.is_unknown() || it == Atom::Tested));
        }
        let result = result.on(computed);
        to.for_each(|register| self.set(here, register, &result));
    }
}

/// The likeliest source of some operands, if one is unknown data and the others are that or literals.
fn data_source<'v>(
    live: Processors,
    operands: impl IntoIterator<Item = &'v Value>,
) -> Option<Source> {
    let mut likeliest = None;
    for operand in operands.into_iter().filter(|it| !matches!(it, Value::Uniform(Atom::Integer(_))))
    {
        likeliest = likeliest.max(Some(operand.as_data(live)?));
    }
    likeliest
}

/// What an operation gives for each pair of atoms that one processor may have.
fn pairs(left: &Value, right: &Value, operation: impl Fn(Atom, Atom) -> Atom) -> Value {
    if let (&Value::Uniform(left), &Value::Uniform(right)) = (left, right) {
        return Value::Uniform(operation(left, right));
    }
    let mut results = Vec::new();
    for (left, with_left) in left.entries() {
        let shared = right.entries().map(|(right, set)| (right, set & with_left));
        results.extend(
            shared
                .filter(|(_, set)| !set.is_empty())
                .map(|(right, set)| (operation(left, right), set)),
        );
    }
    results.into_iter().collect()
}

/// Joins two unknown values, and stays uniform where it can.
fn strongest(a: &Value, b: &Value) -> Value {
    match (a, b) {
        (Value::Uniform(a), Value::Uniform(b)) => Value::Uniform(*a.max(b)),
        _ => a.or(b),
    }
}

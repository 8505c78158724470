//! The end of a random function: its last parameters, and its results.

use std::mem;

use intrinsics_core::{Scalar, ValueType};

use super::value::{BodyValue, POINTER, ValueBank, integer, lane_bits};
use super::writer::BodyWriter;

const MOST_RETURNED: usize = 5;

impl BodyWriter<'_> {
    /// Stores or returns each pending value, and gives the function's result type.
    pub(super) fn finish(&mut self) -> String {
        self.add_last_params(ValueBank::Vector);
        for value in mem::take(&mut self.pending) {
            if self.can_point() && self.chance(self.shape.memory_percent) {
                let at = self.address(value.ty);
                self.line(format_args!("store {value}, {at}, align 1"));
            } else {
                self.pending.push(value);
            }
        }
        self.add_last_params(ValueBank::General);
        while self.pending.len() > MOST_RETURNED {
            let [first, second] = [0, 0].map(|index| self.pending.swap_remove(index));
            let both = self.combine(first, second);
            self.pending.push(both);
        }
        if self.params.iter().any(|it| it.ty == POINTER) && self.chance(5) {
            let at = self.address(integer(8));
            self.pending.push(at);
        }
        let returned = mem::take(&mut self.pending);
        self.ret(&returned)
    }

    /// A type for a parameter of this bank, but no pointer.
    pub(super) fn random_type(&mut self, bank: ValueBank) -> ValueType {
        let scalar = integer(self.pick(&[8, 16, 32, 64]));
        match (bank, self.shape.vector_bits) {
            (ValueBank::General, _) => scalar,
            (ValueBank::Vector, Some(bits)) if self.chance(85) => {
                ValueType::vector(bits / lane_bits(scalar), scalar.element)
            }
            (ValueBank::Vector, _) => {
                ValueType::scalar(self.pick(&[Scalar::Float, Scalar::Double]))
            }
        }
    }

    /// Fills the bank with parameters that are unused, returned as they are, or alive to the end.
    fn add_last_params(&mut self, bank: ValueBank) {
        while self.params_left(bank) > 0 {
            let index = self.pending.iter().position(|it| ValueBank::of(it.ty) == bank);
            let ty = match index {
                Some(index) if self.chance(85) => self.pending[index].ty,
                _ => self.random_type(bank),
            };
            let param = self.new_param(ty).expect("the bank has room");
            match index {
                _ if self.chance(self.shape.unused_percent) => {}
                Some(index) if self.chance(90) => {
                    self.pending[index] = self.combine(self.pending[index].clone(), param);
                }
                _ => self.pending.push(param),
            }
        }
    }

    fn ret(&mut self, values: &[BodyValue]) -> String {
        let (ty, value) = match values {
            [] => ("void".to_owned(), String::new()),
            [only] => (only.ty.to_string(), only.name.clone()),
            several => {
                let types = Vec::from_iter(several.iter().map(|it| it.ty.to_string()));
                let (ty, mut all) = (format!("{{ {} }}", types.join(", ")), "poison".to_owned());
                for (index, member) in several.iter().enumerate() {
                    let name = self.name();
                    self.line(format_args!("%{name} = insertvalue {ty} {all}, {member}, {index}"));
                    all = format!("%{name}");
                }
                (ty, all)
            }
        };
        self.line(format_args!("ret {ty} {value}"));
        ty
    }
}

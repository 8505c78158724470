//! Loops and branches around a step. Only an integer comes out of either.

use std::mem;

use super::value::{BodyValue, as_integers, integer};
use super::writer::BodyWriter;

impl BodyWriter<'_> {
    /// A loop of 1 to 8 rounds.
    pub(super) fn repeat(&mut self) {
        let (start, limit) = (self.carried(), self.operand(integer(32)));
        let rounds = self.assign(limit.ty, format_args!("and {limit}, 7")).name;
        let (ty, before, label) = (start.ty, self.block.clone(), self.name());
        self.line(format_args!("br label %{label}"));
        self.start_block(&label);
        let phi =
            |first: &str, later| format!("[{first}, %{before}], [%{label}.{later}, %{label}]");
        let round = self.assign(limit.ty, format_args!("phi i32 {}", phi("0", "next")));
        let current = self.assign(ty, format_args!("phi {ty} {}", phi(&start.name, "out")));
        let next = self.inner_step(current);
        self.line(format_args!("%{label}.out = add {next}, {}", start.name));
        self.line(format_args!("%{label}.next = add {round}, 1"));
        let more = self.assign(integer(1), format_args!("icmp ult {round}, {rounds}"));
        self.line(format_args!("br {more}, label %{label}, label %{label}.end"));
        self.start_block(&format!("{label}.end"));
        self.pending.push(BodyValue { ty, name: format!("%{label}.out") });
    }

    /// A step that may be skipped. Thumb tests for zero only in its low registers.
    pub(super) fn branch(&mut self) {
        let (start, tested) = (self.carried(), self.operand(integer(32)));
        let comparison = self.pick(&["ne", "sgt"]);
        let test = self.assign(integer(1), format_args!("icmp {comparison} {tested}, 0"));
        let (ty, before, label) = (start.ty, self.block.clone(), self.name());
        self.line(format_args!("br {test}, label %{label}, label %{label}.end"));
        self.start_block(&label);
        let taken = self.inner_step(start.clone()).name;
        self.line(format_args!("br label %{label}.end"));
        self.start_block(&format!("{label}.end"));
        let phi = format!("phi {ty} [{}, %{before}], [{taken}, %{label}]", start.name);
        let joined = self.assign(ty, phi);
        self.pending.push(joined);
    }

    fn carried(&mut self) -> BodyValue {
        let bank = self.main_bank();
        let ty = as_integers(self.random_type(bank));
        self.chained_operand(ty)
    }

    /// A step that may use `input`. All of its results are combined into one of the input's type.
    fn inner_step(&mut self, input: BodyValue) -> BodyValue {
        let outer = mem::replace(&mut self.pending, vec![input.clone()]);
        self.step();
        let results = mem::replace(&mut self.pending, outer);
        results.into_iter().fold(input, |all, result| self.combine(all, result))
    }
}

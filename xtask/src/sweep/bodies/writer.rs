//! A random function while it is written. A parameter is added when a step first needs it.

use std::collections::BTreeSet;
use std::fmt::{Display, Write};

use fastrand::Rng;
use intrinsics_core::ValueType;

use super::recipe::{Recipe, Unit};
use super::shape::Shape;
use super::value::{BodyValue, ValueBank};

pub(super) struct BodyWriter<'a> {
    pub(super) rng: Rng,
    pub(super) shape: Shape,
    pub(super) groups: &'a [Vec<Recipe>; 3],
    pub(super) features: BTreeSet<&'static str>,
    pub(super) unit: Option<Unit>,
    pub(super) params: Vec<BodyValue>,
    /// The results of steps that nothing has used yet.
    pub(super) pending: Vec<BodyValue>,
    pub(super) text: String,
    /// The tables and helpers that it uses.
    pub(super) parts: String,
    /// The label of the last block.
    pub(super) block: String,
    names: usize,
}

impl<'a> BodyWriter<'a> {
    pub(super) fn new(rng: Rng, shape: Shape, groups: &'a [Vec<Recipe>; 3]) -> Self {
        Self {
            rng,
            shape,
            groups,
            features: BTreeSet::new(),
            unit: None,
            params: Vec::new(),
            pending: Vec::new(),
            text: "entry:\n".to_owned(),
            parts: String::new(),
            block: "entry".to_owned(),
            names: 0,
        }
    }

    pub(super) fn chance(&mut self, percent: u8) -> bool {
        self.rng.u8(..100) < percent
    }

    pub(super) fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    /// A new name, without a `%`.
    pub(super) fn name(&mut self) -> String {
        self.names += 1;
        format!("v{}", self.names)
    }

    pub(super) fn line(&mut self, instruction: impl Display) {
        _ = writeln!(self.text, "  {instruction}");
    }

    pub(super) fn assign(&mut self, ty: ValueType, instruction: impl Display) -> BodyValue {
        let name = format!("%{}", self.name());
        self.line(format_args!("{name} = {instruction}"));
        BodyValue { ty, name }
    }

    pub(super) fn start_block(&mut self, label: &str) {
        _ = writeln!(self.text, "{label}:");
        label.clone_into(&mut self.block);
    }

    /// How many more parameters of this bank the function is to have.
    pub(super) fn params_left(&self, bank: ValueBank) -> usize {
        self.shape.operands[bank]
            - self.params.iter().filter(|it| ValueBank::of(it.ty) == bank).count()
    }

    /// A new parameter, if its bank has room.
    pub(super) fn new_param(&mut self, ty: ValueType) -> Option<BodyValue> {
        if self.params_left(ValueBank::of(ty)) == 0 {
            return None;
        }
        let param = BodyValue { ty, name: format!("%a{}", self.params.len()) };
        self.params.push(param.clone());
        Some(param)
    }
}

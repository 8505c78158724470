//! One step of a random function: choosing a recipe, and writing it with its operands.

use std::collections::BTreeMap;

use intrinsics_core::ValueType;

use super::placeholders::{expand, rename_locals};
use super::recipe::{Local, Recipe};
use super::value::{BodyValue, POINTER, ValueBank};
use super::writer::BodyWriter;

/// The index of each group of recipes, as often as it is to be chosen. The ordinary ones are first.
const GROUP_ODDS: [usize; 5] = [0, 1, 1, 2, 2];

impl<'a> BodyWriter<'a> {
    pub(super) fn step(&mut self) {
        let (recipe, ty) = self.choose();
        self.features.extend(&recipe.features);
        self.unit = self.unit.or(recipe.unit);
        let operands = self.operands(&recipe.takes, ty);
        let prefix = self.name();
        let rename = |local: &str| match operands.get(local) {
            Some(operand) => operand.name.clone(),
            None => format!("%{prefix}.{local}"),
        };
        self.line(format_args!("; {}", recipe.name));
        for line in &recipe.lines {
            let line = expand(line, ty, &mut self.rng);
            self.line(rename_locals(&line, rename));
        }
        let results =
            recipe.gives.iter().map(|it| BodyValue { ty: it.ty(ty), name: rename(it.name) });
        self.pending.extend(results);
    }

    /// A bank, which is likelier the more operands it has.
    pub(super) fn main_bank(&mut self) -> ValueBank {
        let (general, vector) = (self.shape.operands.general, self.shape.operands.vector);
        if self.rng.usize(..=general + vector) < vector {
            ValueBank::Vector
        } else {
            ValueBank::General
        }
    }

    /// A recipe that the function can use, and the type for its `$T`.
    fn choose(&mut self) -> (&'a Recipe, ValueType) {
        let bank = self.main_bank();
        loop {
            let group = &self.groups[self.pick(&GROUP_ODDS)];
            let weighted = group.iter().flat_map(|it| std::iter::repeat_n(it, it.weight));
            let Some(recipe) = self.rng.choice(Vec::from_iter(weighted)) else { continue };
            let Some(ty) = self.rng.choice(recipe.types(self.shape.vector_bits)) else { continue };
            if recipe.bank(ty) == bank
                && (self.can_point() || recipe.takes.iter().all(|it| it.ty(ty) != POINTER))
                && self.unit.zip(recipe.unit).is_none_or(|(used, needed)| used == needed)
            {
                return (recipe, ty);
            }
        }
    }

    /// Only the first may come from an earlier step. So a float grows by a bounded factor in each
    /// step, and never becomes infinite, from which a NaN could follow.
    fn operands(&mut self, takes: &[Local], ty: ValueType) -> BTreeMap<&'static str, BodyValue> {
        let (pointers, others): (Vec<_>, Vec<_>) =
            takes.iter().partition(|it| it.ty(ty) == POINTER);
        // Pointers come first, since nothing else can stand in once the parameters are used up.
        let mut operands = BTreeMap::from_iter(pointers.iter().map(|it| (it.name, self.pointer())));
        for (index, local) in others.into_iter().enumerate() {
            let ty = local.ty(ty);
            let value = if index == 0 { self.chained_operand(ty) } else { self.operand(ty) };
            operands.insert(local.name, value);
        }
        operands
    }
}

//! Where the operands of a step come from: parameters, memory, earlier steps and constants.

use intrinsics_core::ValueType;

use super::value::{BodyValue, POINTER, ValueBank, as_integers, integer, splat};
use super::writer::BodyWriter;

impl BodyWriter<'_> {
    /// An operand that is no pointer. Most often it is the result of an earlier step, if there is one.
    pub(super) fn chained_operand(&mut self, ty: ValueType) -> BodyValue {
        if self.pending.is_empty() || self.chance(30) {
            return self.operand(ty);
        }
        let earlier = self.pending.swap_remove(self.rng.usize(..self.pending.len()));
        self.convert(earlier, ty)
    }

    /// An operand that is no pointer, and that no step has computed. Parameters may die in it.
    pub(super) fn operand(&mut self, ty: ValueType) -> BodyValue {
        // Vectors are loaded less often, since few functions have pointers enough for them.
        let percent =
            self.shape.memory_percent / if ValueBank::of(ty) == ValueBank::Vector { 4 } else { 1 };
        let is_loaded = self.can_point() && self.chance(percent);
        let mut value = if is_loaded { self.load(ty) } else { self.leaf(ty) };
        while self.params_left(ValueBank::of(ty)) > 1 && self.chance(self.shape.early_percent) {
            let other = self.leaf(ty);
            value = self.combine(value, other);
        }
        value
    }

    pub(super) fn can_point(&self) -> bool {
        self.params_left(ValueBank::General) > 0 || self.params.iter().any(|it| it.ty == POINTER)
    }

    /// A parameter that is aligned to a page, and has five pages after it. It panics unless
    /// [`BodyWriter::can_point`] holds.
    pub(super) fn pointer(&mut self) -> BodyValue {
        let known = self.earlier_param(|ty| ty == POINTER);
        match known {
            Some(known) if self.chance(25) => known,
            _ => self.new_param(POINTER).or(known).expect("it can point"),
        }
    }

    /// A place for a value of this type, with no alignment.
    pub(super) fn address(&mut self, ty: ValueType) -> BodyValue {
        let mut at = self.pointer();
        if self.chance(self.shape.early_percent)
            && let Some(index) = self.new_param(integer(8))
        {
            let index = self.assign(integer(32), format_args!("zext {index} to i32"));
            at = self.assign(POINTER, format_args!("getelementptr {ty}, {at}, {index}"));
        }
        if self.chance(50) {
            let offset = self.rng.u8(..);
            at = self.assign(POINTER, format_args!("getelementptr i8, {at}, i32 {offset}"));
        }
        at
    }

    /// A new parameter, or else an earlier one or a constant.
    fn leaf(&mut self, ty: ValueType) -> BodyValue {
        if let Some(param) = self.new_param(ty) {
            return param;
        }
        let same = self.earlier_param(|it| it == ty);
        match same.or_else(|| self.earlier_param(|it| it != POINTER)) {
            Some(param) if self.chance(85) => self.convert(param, ty),
            _ => self.constant(ty),
        }
    }

    fn earlier_param(&mut self, suits: impl Fn(ValueType) -> bool) -> Option<BodyValue> {
        self.rng.choice(Vec::from_iter(self.params.iter().filter(|it| suits(it.ty)))).cloned()
    }

    /// Floats are loaded as integers, since memory may hold a NaN.
    fn load(&mut self, ty: ValueType) -> BodyValue {
        let (integers, at) = (as_integers(ty), self.address(ty));
        let loaded = self.assign(integers, format_args!("load {integers}, {at}, align 1"));
        self.convert(loaded, ty)
    }

    fn constant(&mut self, ty: ValueType) -> BodyValue {
        let number = if self.chance(50) { "${N}".to_owned() } else { self.rng.i8(..).to_string() };
        let fraction = if ty.element.is_float() { ".5" } else { "" };
        BodyValue { ty, name: splat(ty, number + fraction) }
    }
}

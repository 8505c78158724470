//! Making a value of one type from a value of any other.

use intrinsics_core::{Scalar, ValueType};

use super::value::{BodyValue, POINTER, as_integers, integer, lane_bits, lane_count, splat};
use super::writer::BodyWriter;

impl BodyWriter<'_> {
    /// `to` is no pointer. A float that is made from another type is below 2 in size, and no NaN.
    pub(super) fn convert(&mut self, value: BodyValue, to: ValueType) -> BodyValue {
        if value.ty == to {
            return value;
        }
        let (from, integers) = (as_integers(value.ty), as_integers(to));
        let value =
            self.cast(if value.ty == POINTER { "ptrtoint" } else { "bitcast" }, value, from);
        let value = match (from.is_vector(), to.is_vector()) {
            (false, false) => self.resize(value, integers),
            (false, true) => self.insert(value, integers),
            (true, false) => self.extract(value, integers),
            (true, true) => self.reshape(value, integers),
        };
        if to == integers {
            return value;
        }
        let top_of_exponent = 1_i64 << (lane_bits(to) - 2);
        let mask = splat(integers, !top_of_exponent);
        let finite = self.assign(integers, format_args!("and {value}, {mask}"));
        self.cast("bitcast", finite, to)
    }

    /// A value of the first one's type that depends on both. The first is no pointer.
    pub(super) fn combine(&mut self, first: BodyValue, second: BodyValue) -> BodyValue {
        // The difference of a value and itself would hide it.
        if first.name == second.name {
            return first;
        }
        let (ty, second) = (first.ty, self.convert(second, first.ty));
        let operation = match ty.element.is_float() {
            true => self.pick(&["fadd", "fsub"]),
            false => self.pick(&["add", "sub", "xor"]),
        };
        self.assign(ty, format_args!("{operation} {first}, {}", second.name))
    }

    fn cast(&mut self, operation: &str, value: BodyValue, to: ValueType) -> BodyValue {
        if value.ty == to {
            return value;
        }
        self.assign(to, format_args!("{operation} {value} to {to}"))
    }

    fn resize(&mut self, value: BodyValue, to: ValueType) -> BodyValue {
        let is_wider = lane_bits(to) > lane_bits(value.ty);
        let operation = if is_wider { self.pick(&["zext", "sext"]) } else { "trunc" };
        self.cast(operation, value, to)
    }

    fn insert(&mut self, scalar: BodyValue, to: ValueType) -> BodyValue {
        let lane = self.resize(scalar, integer(lane_bits(to)));
        let index = self.rng.u32(..lane_count(to));
        self.assign(to, format_args!("insertelement {to} zeroinitializer, {lane}, i32 {index}"))
    }

    fn extract(&mut self, vector: BodyValue, to: ValueType) -> BodyValue {
        let (ty, index) = (integer(lane_bits(vector.ty)), self.rng.u32(..lane_count(vector.ty)));
        let lane = self.assign(ty, format_args!("extractelement {vector}, i32 {index}"));
        self.resize(lane, to)
    }

    /// Repeats the vector, or takes its low part.
    fn reshape(&mut self, vector: BodyValue, to: ValueType) -> BodyValue {
        let words = |ty| ValueType::vector(lane_count(ty) * lane_bits(ty) / 32, Scalar::Int(32));
        let (from, resized) = (words(vector.ty), words(to));
        if from == resized {
            return self.cast("bitcast", vector, to);
        }
        let vector = self.cast("bitcast", vector, from);
        let indices = (0..lane_count(resized)).map(|it| format!("i32 {}", it % lane_count(from)));
        let mask = format!("{resized} <{}>", Vec::from_iter(indices).join(", "));
        let vector =
            self.assign(resized, format_args!("shufflevector {vector}, {from} poison, {mask}"));
        self.cast("bitcast", vector, to)
    }
}

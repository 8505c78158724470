//! Whether an immediate is in range.
//!
//! An *immediate* is an argument that LLVM encodes in the instruction, so it must be a constant. A back
//! end may take one that is out of range and give other code than was meant, so its silence is no proof.

use intrinsics_db::{Lanes, Scalar, Table, Values};

use crate::verdict::Report;

/// The values of a field of one byte.
const BYTE: std::ops::RangeInclusive<i64> = 0..=255;

/// Every value that parameter `param` (from 0) may take, if that is known completely.
///
/// An 8-bit field is `0..=255`, even if its type is `i8`.
pub fn immediate_values(link_name: &str, llvm: u32, param: usize) -> Option<Values> {
    let table = Table::nearest(llvm);
    let name = table.lookup(link_name)?.name();
    let properties = table.properties(name)?;
    if !properties.immediates.iter().any(|it| it.param == param) {
        return None;
    }
    properties.values(param).or_else(|| intrinsics_db::probed_values(table, name, param))
}

impl Report {
    /// The parameter that picks a lane in one of NEON's `lane` intrinsics, and the lanes that there are.
    /// It follows its vector. LLVM marks few of them as immediates, and keeps the low bits of any value.
    pub(crate) fn lane_parameter(&self) -> Option<(usize, Values)> {
        let (_, operation) = self.link_name.split_once(".neon.")?;
        let params = &self.declared.as_ref().filter(|_| operation.contains("lane"))?.params;
        params.windows(2).enumerate().find_map(|(before, pair)| {
            let (Lanes::Fixed(count), index) = (pair[0].value()?.lanes, pair[1].value()?) else {
                return None;
            };
            let is_index = !index.is_vector() && matches!(index.element, Scalar::Int(_));
            is_index.then(|| (before + 1, Values::from(0..=i64::from(count) - 1)))
        })
    }
    /// The values that parameter `param` may take, if `value` is known not to be among them.
    pub(crate) fn range_that_excludes(&self, param: usize, value: i128) -> Option<Values> {
        // A call in IR may have another parameter whose type is not understood, and so no signature.
        let declared = self.declared.as_ref().and_then(|it| it.params.get(param)?.value());
        let bits = declared.and_then(|it| it.element.bits()).unwrap_or(i64::BITS);
        let known = immediate_values(&self.link_name, self.defining_llvm(), param);
        let lanes = self.lane_parameter().filter(|(lane, _)| *lane == param).map(|(_, it)| it);
        let allowed = known.or(lanes).or_else(|| values_of_width(bits))?;
        // x86's back end keeps the low byte of a wider immediate, unless the verifier has a range for it.
        let is_x86_byte = self.link_name.starts_with("llvm.x86.")
            && allowed == Values::from(BYTE)
            && self.properties().is_some_and(|it| it.values(param).is_none());
        let is_allowed =
            is_among(&allowed, value, bits) || is_x86_byte && is_among(&allowed, value, 8);
        (!is_allowed).then_some(allowed)
    }
}

/// The signed and the unsigned values of an integer type, unless they are more than an `i64` holds.
fn values_of_width(bits: u32) -> Option<Values> {
    (bits < 63).then(|| Values::from(-(1 << (bits - 1))..=(1 << bits) - 1))
}

/// Whether `value` fits in `bits` and is allowed. LLVM's integers have no sign, so an `i8` of -1 is 255.
fn is_among(allowed: &Values, value: i128, bits: u32) -> bool {
    if bits > 64 {
        return allowed.contains(value);
    }
    let modulus = 1_i128 << bits;
    let unsigned = value.rem_euclid(modulus);
    let fits = (-modulus / 2..modulus).contains(&value);
    fits && (allowed.contains(unsigned) || allowed.contains(unsigned - modulus))
}

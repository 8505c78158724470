//! The layout of enums without fields, and of `Option`.

use super::calculator::{Calculator, Computed};
use super::layout::{BackendRepr, MemoryShape, RustLayout};
use super::{EnumRepr, IntType, LayoutError, Repr, RustType};

impl Calculator<'_> {
    pub(super) fn fieldless_enum(self, discriminants: &[i128], repr: EnumRepr) -> Computed {
        let declared = if let EnumRepr::Int(int) = repr { int } else { IntType::Isize };
        let (width, signed) = (declared.bits(self.target.pointer_width()), declared.is_signed());
        if !discriminants.iter().all(|&value| fits(value, width, signed)) {
            return Err(LayoutError::InvalidDiscriminant);
        }
        let Some((first, last)) = valid_range(discriminants, width, signed) else {
            return Ok(RustLayout::never());
        };
        let (bits, signed) = match repr {
            EnumRepr::Rust if discriminants.len() == 1 => {
                return self.structure(&[], Repr::default());
            }
            EnumRepr::Rust => narrowest(first, last, 8),
            EnumRepr::C => narrowest(first, last, self.target.c_enum_min_bits()),
            EnumRepr::Int(_) => (width, signed),
        };
        let mut tag = self.integer(bits, signed);
        tag.boolean = (bits, signed, first, last) == (8, false, 0, 1);
        let invalid_values = first.wrapping_sub(last).wrapping_sub(1).cast_unsigned() & mask(bits);
        self.structure(&[RustLayout::scalar(tag, invalid_values)], Repr::default())
    }

    pub(super) fn option(self, inner: &RustType) -> Computed {
        let inner = self.layout(inner)?;
        match (inner.backend_repr, inner.niche) {
            (BackendRepr::Scalar(_) | BackendRepr::Pair(..), Some(niche))
                if niche.invalid_values == 1 =>
            {
                // Of an enum in memory, LLVM is told only the field that selects the variant.
                let tag = (niche.offset, RustLayout::scalar(niche.primitive, 0));
                Ok(RustLayout { shape: MemoryShape::Fields(vec![tag]), niche: None, ..inner })
            }
            _ => Err(LayoutError::UnsupportedOption),
        }
    }
}

/// The first and last value of the range, possibly wrapping, that leaves out the widest gap.
fn valid_range(discriminants: &[i128], bits: u32, signed: bool) -> Option<(i128, i128)> {
    let mut sorted = discriminants.to_vec();
    sorted.sort_unstable();
    let (&least, &greatest) = (sorted.first()?, sorted.last()?);
    // rustc measures the gap that wraps around from the type's maximum, even for a signed type.
    let wrapping_gap = (mask(bits) >> u32::from(signed)).wrapping_sub(greatest.abs_diff(least));
    let gaps = sorted.windows(2).map(|pair| (pair[1].abs_diff(pair[0]), (pair[1], pair[0])));
    let widest = gaps.chain([(wrapping_gap, (least, greatest))]).max_by_key(|&(gap, _)| gap);
    widest.map(|(_, range)| range)
}

/// The width and signedness of the narrowest integer for both values, unsigned if it can be.
fn narrowest(first: i128, last: i128, at_least: u32) -> (u32, bool) {
    let (bits, signed) = [8, 16, 32, 64]
        .into_iter()
        .flat_map(|bits| [(bits, false), (bits, true)])
        .find(|&(bits, signed)| fits(first, bits, signed) && fits(last, bits, signed))
        .unwrap_or((128, true));
    (bits.max(at_least), signed)
}

fn fits(value: i128, bits: u32, signed: bool) -> bool {
    if signed {
        matches!(value >> (bits - 1), 0 | -1)
    } else {
        u128::try_from(value).is_ok_and(|value| value <= mask(bits))
    }
}

fn mask(bits: u32) -> u128 {
    u128::MAX >> (128 - bits)
}

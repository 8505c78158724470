//! The LLVM types that a function with the attribute stands for.
//!
//! Such a function never reaches LLVM as it is written, so it has more freedom than an extern block. An
//! array is a vector, a tuple is a struct without padding, and a vector of integers may be a mask.

use intrinsics_db::{Lanes, Scalar, Signature, Type, ValueType};
use intrinsics_rules::Cast;

use crate::{LayoutError, Report, RustSignature, RustType, Target};

/// The widths that the lanes of a vector may have if it holds a mask.
pub(super) const MASK_LANE_BITS: [u32; 4] = [8, 16, 32, 64];

/// The width of each lane, if a vector of `vector_bits` can hold a mask of `lanes` lanes.
pub(super) fn mask_lane_bits(vector_bits: u32, lanes: u32) -> Option<u32> {
    MASK_LANE_BITS.into_iter().find(|bits| bits.checked_mul(lanes) == Some(vector_bits))
}

/// Lowers a function, whose const parameters have the types `constants`, for the intrinsic of `form`.
pub(super) fn lower_function(
    signature: &RustSignature,
    constants: &[RustType],
    form: &Report,
) -> Result<Signature, LayoutError> {
    let (expected, target) = (form.expected.as_ref(), &form.target);
    let mut params = Vec::new();
    for (index, ty) in form.with_constants(&signature.params, constants).into_iter().enumerate() {
        params.push(lower(ty, expected.and_then(|it| it.params.get(index)), target)?);
    }
    let result = lower(&signature.result, expected.map(|it| &it.result), target)?;
    Ok(Signature { params, result, variadic: signature.variadic })
}

/// Lowers one type. `expected` is what the intrinsic has in its place, if that is known.
///
/// A stand-in that only functions may have comes out as what an extern block would write for `expected`.
pub(super) fn lower(
    ty: &RustType,
    expected: Option<&Type>,
    target: &Target,
) -> Result<Type, LayoutError> {
    let lowered = match ty {
        RustType::Array { element, length } => match element.lower(target)?.value() {
            Some(lane) if !lane.is_vector() && lane.bits() != Some(1) => {
                ValueType::vector(*length as u32, lane.element).into()
            }
            _ => ty.lower(target)?,
        },
        RustType::Tuple(fields) if fields.len() > 1 => {
            let mut members = Vec::new();
            for (index, field) in fields.iter().enumerate() {
                members.push(lower(field, expected.and_then(|it| it.parts().get(index)), target)?);
            }
            Type::from_results(members)
        }
        _ => ty.lower(target)?,
    };
    let (Some(ours), Some(theirs)) = (lowered.value(), expected.and_then(Type::value)) else {
        return Ok(lowered);
    };
    // A register such as `__m128i` has no type of lane, so it stands for any vector that fills it.
    let is_untyped = matches!(ty, RustType::Untyped(_));
    let in_block = Cast::stand_in(theirs).map_or(theirs, |(stand_in, _)| stand_in);
    if is_untyped && Cast::is_filled_by(ours, theirs) || holds_mask(ours, is_untyped, theirs) {
        return Ok(in_block.into());
    }
    Ok(if Cast::holds_halves(ours, theirs) { theirs.into() } else { lowered })
}

/// Whether `vector` has a lane of integers for each lane of `mask`, and `mask` is one that Rust can pass.
fn holds_mask(vector: ValueType, is_untyped: bool, mask: ValueType) -> bool {
    let ValueType { lanes: Lanes::Fixed(lanes), element: Scalar::Int(1) } = mask else {
        return false;
    };
    let Some(lane_bits) = vector.bits().and_then(|bits| mask_lane_bits(bits as u32, lanes)) else {
        return false;
    };
    let has_those_lanes = is_untyped || vector == ValueType::vector(lanes, Scalar::Int(lane_bits));
    vector.is_vector() && has_those_lanes && Cast::stand_in(mask).is_some()
}

//! What a shim takes and returns, in types that stable Rust has.

use intrinsics_core::arch::uncastable;
use intrinsics_core::spelling::primitive;
use intrinsics_core::{Cast, Lanes, Report, Scalar, Signature, Type, ValueType};

use super::refusals;
use crate::refusal::Reason;

/// A parameter or a result, and what the shim's caller sees in its place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Carried {
    /// LLVM's type.
    pub expected: ValueType,
    /// The type that the caller sees: LLVM's own, or its stand-in.
    pub stand_in: ValueType,
    /// What turns one into the other, if they differ.
    pub cast: Option<Cast>,
}

/// What a shim takes and returns.
#[derive(Clone, Debug)]
pub struct Interface {
    /// The parameters that are not immediates.
    pub params: Vec<Carried>,
    /// The position and the width of each immediate.
    pub immediates: Vec<(usize, u32)>,
    /// The members of the result.
    pub results: Vec<Carried>,
}

impl Interface {
    /// The interface for a report's link name with this signature, which LLVM accepts for it.
    pub fn new(report: &Report, signature: &Signature) -> Result<Self, Reason> {
        let arch = report.target.arch();
        if let Some(reason) = refusals::reason(&report.link_name, arch) {
            return Err(Reason::unsupported(reason));
        }
        let (constants, mut params, mut immediates) = (report.immediates(), Vec::new(), Vec::new());
        for (position, ty) in signature.params.iter().enumerate() {
            if !constants.iter().any(|it| it.param == position) {
                params.push(carried(ty, arch)?);
                continue;
            }
            let may_be_vector = report.written().constants.contains(&position);
            match ty.value() {
                Some(ValueType { lanes, element: Scalar::Int(bits @ ..=64) })
                    if lanes == Lanes::None || may_be_vector =>
                {
                    immediates.push((position, bits))
                }
                _ => {
                    return Err(Reason::Unsupported(format!(
                        "a const parameter can't be a `{ty}`"
                    )));
                }
            }
        }
        let results = signature.result.parts().iter().map(|ty| carried(ty, arch));
        let mut results: Vec<_> = results.collect::<Result<_, _>>()?;
        for &(index, lane) in &report.written().masks {
            if let Some(mask) = params.iter_mut().chain(&mut results).nth(index) {
                mask.stand_in = ValueType { element: Scalar::Int(lane), ..mask.expected };
            }
        }
        let is_packed = |it: &Carried| it.cast == Some(Cast::Mask) && !it.stand_in.is_vector();
        if params.iter().chain(&results).any(is_packed)
            && report.target.data_layout().starts_with('E')
        {
            let reason = "on a big-endian target, LLVM numbers a mask's lanes from the highest bit";
            return Err(Reason::unsupported(reason));
        }
        Ok(Self { params, immediates, results })
    }
}

fn carried(ty: &Type, arch: &str) -> Result<Carried, Reason> {
    let expected = ty.value().ok_or_else(|| Reason::Uncarried(ty.clone()))?;
    if let Scalar::Ptr(space) = expected.element
        && let Some(reason) = uncastable(arch, space)
    {
        return Err(Reason::Unsupported(format!(
            "no plain pointer can be cast to `{ty}`: {reason}"
        )));
    }
    let (stand_in, cast) =
        Cast::stand_in(expected).map_or((expected, None), |(ty, cast)| (ty, Some(cast)));
    let has_bits_as_lanes = stand_in.is_vector() && stand_in.element == Scalar::Int(1);
    if has_bits_as_lanes || primitive(stand_in.element).is_none() {
        return Err(Reason::Uncarried(ty.clone()));
    }
    Ok(Carried { expected, stand_in, cast })
}

//! Types that have no lowering are refused, with the reason and the place.

use intrinsics_core::IntType::{U8, U64};
use intrinsics_core::{EnumRepr, LayoutError, Repr, RustSignature, RustType, Target};

fn x86_64() -> Target {
    Target::builtin("x86_64-unknown-linux-gnu").unwrap()
}

#[test]
fn each_fault_has_its_reason() {
    let structure = |repr| RustType::Struct { fields: vec![U8.into(), U8.into()], repr };
    let mut packed_to_zero = Repr::C;
    packed_to_zero.packed = Some(0);
    let cases = [
        (RustType::array(U64, u64::MAX), LayoutError::TooLarge),
        (RustType::Tuple(vec![RustType::array(U8, 1 << 60); 32]), LayoutError::TooLarge),
        ((0..100).fold(RustType::Bool, |ty, _| RustType::array(ty, 1)), LayoutError::TooDeep),
        (structure(packed_to_zero), LayoutError::InvalidAlignment),
        (structure(Repr::TRANSPARENT), LayoutError::InvalidTransparent),
        (RustType::simd(RustType::Bool, 8), LayoutError::InvalidLane),
        (RustType::simd(U8, 0), LayoutError::InvalidLaneCount),
        (RustType::array(RustType::scalable(U8, 16), 2), LayoutError::NestedScalable),
        (RustType::ScalableTuple(vec![]), LayoutError::InvalidScalableTuple),
        (RustType::Option(Box::new(U8.into())), LayoutError::UnsupportedOption),
        (
            RustType::Enum { discriminants: vec![256], repr: EnumRepr::Int(U8) },
            LayoutError::InvalidDiscriminant,
        ),
    ];
    for (ty, reason) in cases {
        assert_eq!(ty.lower(&x86_64()), Err(reason), "{ty:?}");
    }
}

#[test]
fn the_error_counts_rust_parameters() {
    let signature = RustSignature::new([RustType::UNIT, RustType::simd(U8, 0)], RustType::UNIT);
    assert_eq!(
        signature.lower(&x86_64()).unwrap_err().to_string(),
        "can't lower parameter 2: a vector has between 1 and 32768 lanes"
    );
}

//! The vectors of `core::arch`. The orphan rule allows these implementations only here.

#![allow(unused_macros, reason = "some architectures have no vectors")]
#![allow(clippy::incompatible_msrv, reason = "the build script looks at the version")]

#[cfg(any(target_arch = "aarch64", target_arch = "arm64ec"))]
use core::arch::aarch64 as native;
#[cfg(all(target_arch = "arm", feature = "nightly"))]
use core::arch::arm as native;
#[cfg(all(target_arch = "hexagon", feature = "nightly"))]
use core::arch::hexagon as native;
#[cfg(all(target_arch = "loongarch64", feature = "nightly"))]
use core::arch::loongarch64 as native;
#[cfg(all(target_arch = "mips", target_feature = "fp64", feature = "nightly"))]
use core::arch::mips as native;
#[cfg(all(target_arch = "mips64", target_feature = "fp64", feature = "nightly"))]
use core::arch::mips64 as native;
#[cfg(all(target_arch = "nvptx64", feature = "nightly"))]
use core::arch::nvptx as native;
#[cfg(all(target_arch = "powerpc", feature = "nightly"))]
use core::arch::powerpc as native;
#[cfg(all(target_arch = "powerpc64", feature = "nightly"))]
use core::arch::powerpc64 as native;
#[cfg(all(target_arch = "s390x", feature = "nightly"))]
use core::arch::s390x as native;
#[cfg(target_arch = "wasm32")]
use core::arch::wasm32 as native;
#[cfg(all(target_arch = "wasm64", feature = "nightly"))]
use core::arch::wasm64 as native;
#[cfg(target_arch = "x86")]
use core::arch::x86 as native;
#[cfg(target_arch = "x86_64")]
use core::arch::x86_64 as native;

/// Each line gives a type of lane, then the vectors that are filled with it.
macro_rules! vectors {
    ($($lane:ident $(($bits:literal))?: $($name:ident $(::$inner:ident)?)*;)*) => {$(
        vectors!(@each (intrinsics_rules::Scalar::$lane $(($bits))?) $((native::$name $(::$inner)?))*);
    )*};
    (@each $lane:tt $(($vector:ty))*) => {$(
        // SAFETY: the layout takes its size from rustc, and every bit pattern of its lanes is valid.
        unsafe impl crate::LlvmType for $vector {
            const LAYOUT: crate::layout::Layout = crate::layout::Layout::filled::<Self> $lane;
        }
    )*};
}

/// Each line gives a vector, then the structs of two, three and four of it.
macro_rules! tuples {
    ($($vector:ident: $two:ident $three:ident $four:ident;)*) => {$(
        tuples!(@one $two $vector 0 1);
        tuples!(@one $three $vector 0 1 2);
        tuples!(@one $four $vector 0 1 2 3);
    )*};
    (@one $name:ident $vector:ident $($index:literal)*) => {
        // SAFETY: the layout takes its size from rustc, and every bit pattern of its lanes is valid.
        unsafe impl crate::LlvmType for native::$name {
            const LAYOUT: crate::layout::Layout = crate::layout::Layout::fields::<Self>(
                &[$(crate::layout::Field {
                    offset: $index * size_of::<native::$vector>(),
                    layout: native::$vector::LAYOUT,
                }),*],
                crate::layout::Order::C,
            );
        }
    };
}

#[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
vectors! {
    Float: __m128 __m256 __m512;
    Double: __m128d __m256d __m512d;
    Int(16): __m128bh __m256bh __m512bh;
}

macro_rules! untyped {
    ($($name:ident)*) => {$(
        // SAFETY: the layout takes its size from rustc, and every bit pattern of its lanes is valid.
        unsafe impl crate::LlvmType for native::$name {
            const LAYOUT: crate::layout::Layout = crate::layout::Layout::untyped::<Self>();
        }
    )*};
}

#[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
untyped!(__m128i __m256i __m512i);

#[cfg(all(has_f16_vectors, any(target_arch = "x86", target_arch = "x86_64")))]
vectors! {
    Half: __m128h __m256h __m512h;
}

#[cfg(all(feature = "nightly", any(target_arch = "x86", target_arch = "x86_64")))]
// SAFETY: the layout takes its size from rustc, and every bit pattern of its lanes is valid.
unsafe impl crate::LlvmType for native::bf16 {
    const LAYOUT: crate::layout::Layout = u16::LAYOUT;
}

#[cfg(any(
    target_arch = "aarch64",
    target_arch = "arm64ec",
    all(target_arch = "arm", feature = "nightly")
))]
vectors! {
    Int(8): int8x8_t int8x16_t uint8x8_t uint8x16_t poly8x8_t poly8x16_t;
    Int(16): int16x4_t int16x8_t uint16x4_t uint16x8_t poly16x4_t poly16x8_t;
    Int(32): int32x2_t int32x4_t uint32x2_t uint32x4_t;
    Int(64): int64x1_t int64x2_t uint64x1_t uint64x2_t poly64x1_t poly64x2_t;
    Float: float32x2_t float32x4_t;
}

#[cfg(any(
    target_arch = "aarch64",
    target_arch = "arm64ec",
    all(target_arch = "arm", feature = "nightly")
))]
tuples! {
    int8x8_t: int8x8x2_t int8x8x3_t int8x8x4_t;
    int8x16_t: int8x16x2_t int8x16x3_t int8x16x4_t;
    int16x4_t: int16x4x2_t int16x4x3_t int16x4x4_t;
    int16x8_t: int16x8x2_t int16x8x3_t int16x8x4_t;
    int32x2_t: int32x2x2_t int32x2x3_t int32x2x4_t;
    int32x4_t: int32x4x2_t int32x4x3_t int32x4x4_t;
    int64x1_t: int64x1x2_t int64x1x3_t int64x1x4_t;
    int64x2_t: int64x2x2_t int64x2x3_t int64x2x4_t;
    uint8x8_t: uint8x8x2_t uint8x8x3_t uint8x8x4_t;
    uint8x16_t: uint8x16x2_t uint8x16x3_t uint8x16x4_t;
    uint16x4_t: uint16x4x2_t uint16x4x3_t uint16x4x4_t;
    uint16x8_t: uint16x8x2_t uint16x8x3_t uint16x8x4_t;
    uint32x2_t: uint32x2x2_t uint32x2x3_t uint32x2x4_t;
    uint32x4_t: uint32x4x2_t uint32x4x3_t uint32x4x4_t;
    uint64x1_t: uint64x1x2_t uint64x1x3_t uint64x1x4_t;
    uint64x2_t: uint64x2x2_t uint64x2x3_t uint64x2x4_t;
    poly8x8_t: poly8x8x2_t poly8x8x3_t poly8x8x4_t;
    poly8x16_t: poly8x16x2_t poly8x16x3_t poly8x16x4_t;
    poly16x4_t: poly16x4x2_t poly16x4x3_t poly16x4x4_t;
    poly16x8_t: poly16x8x2_t poly16x8x3_t poly16x8x4_t;
    poly64x1_t: poly64x1x2_t poly64x1x3_t poly64x1x4_t;
    poly64x2_t: poly64x2x2_t poly64x2x3_t poly64x2x4_t;
    float32x2_t: float32x2x2_t float32x2x3_t float32x2x4_t;
    float32x4_t: float32x4x2_t float32x4x3_t float32x4x4_t;
}

#[cfg(all(
    has_f16_vectors,
    any(
        target_arch = "aarch64",
        target_arch = "arm64ec",
        all(target_arch = "arm", feature = "nightly")
    )
))]
vectors! {
    Half: float16x4_t float16x8_t;
}

#[cfg(all(
    has_f16_vectors,
    any(
        target_arch = "aarch64",
        target_arch = "arm64ec",
        all(target_arch = "arm", feature = "nightly")
    )
))]
tuples! {
    float16x4_t: float16x4x2_t float16x4x3_t float16x4x4_t;
    float16x8_t: float16x8x2_t float16x8x3_t float16x8x4_t;
}

#[cfg(any(target_arch = "aarch64", target_arch = "arm64ec"))]
vectors! {
    Double: float64x1_t float64x2_t;
}

#[cfg(any(target_arch = "aarch64", target_arch = "arm64ec"))]
tuples! {
    float64x1_t: float64x1x2_t float64x1x3_t float64x1x4_t;
    float64x2_t: float64x2x2_t float64x2x3_t float64x2x4_t;
}

#[cfg(any(target_arch = "wasm32", all(target_arch = "wasm64", feature = "nightly")))]
vectors! {
    Int(32): v128;
}

#[cfg(all(feature = "nightly", any(target_arch = "powerpc", target_arch = "powerpc64")))]
vectors! {
    Int(8): vector_signed_char vector_unsigned_char vector_bool_char;
    Int(16): vector_signed_short vector_unsigned_short vector_bool_short;
    Int(32): vector_signed_int vector_unsigned_int vector_bool_int;
    Int(64): vector_signed_long vector_unsigned_long vector_bool_long;
    Float: vector_float;
    Double: vector_double;
}

#[cfg(all(feature = "nightly", target_arch = "s390x"))]
vectors! {
    Int(8): vector_signed_char vector_unsigned_char vector_bool_char;
    Int(16): vector_signed_short vector_unsigned_short vector_bool_short;
    Int(32): vector_signed_int vector_unsigned_int vector_bool_int;
    Int(64): vector_signed_long_long vector_unsigned_long_long vector_bool_long_long;
    Float: vector_float;
    Double: vector_double;
}

#[cfg(all(
    feature = "nightly",
    target_feature = "fp64",
    any(target_arch = "mips", target_arch = "mips64")
))]
vectors! {
    Int(8): v16i8 v16u8;
    Int(16): v8i16 v8u16;
    Int(32): v4i32 v4u32;
    Int(64): v2i64 v2u64;
    Float: v4f32;
    Double: v2f64;
}

#[cfg(all(feature = "nightly", target_arch = "nvptx64"))]
vectors! {
    Half: f16x2;
}

#[cfg(all(feature = "nightly", target_arch = "loongarch64"))]
vectors! {
    Float: m128 m256;
    Double: m128d m256d;
    Int(64): m128i m256i;
}

#[cfg(all(feature = "nightly", target_arch = "hexagon"))]
vectors! {
    Int(32): v64::HvxVector v64::HvxVectorPair v64::HvxVectorPred
        v128::HvxVector v128::HvxVectorPair v128::HvxVectorPred;
}

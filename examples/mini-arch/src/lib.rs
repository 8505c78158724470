//! A few vector operations for x86_64 and aarch64, written as stdarch is. It needs a nightly rustc.

#![no_std]
#![cfg_attr(has_unadjusted, feature(abi_unadjusted))]
#![feature(link_llvm_intrinsics, repr_simd, simd_ffi)]
#![allow(internal_features, improper_ctypes)]

use core::mem::transmute;

use llvm_intrinsics::{LlvmType, llvm_intrinsic};

#[derive(LlvmType)]
#[repr(simd)]
struct Simd<T, const N: usize>([T; N]);

type F32x4 = Simd<f32, 4>;
type U8x16 = Simd<u8, 16>;

#[llvm_intrinsic]
unsafe extern "llvm-intrinsic" {
    #[link_name = "llvm.sqrt.v4f32"]
    safe fn sqrt(a: F32x4) -> F32x4;

    #[cfg_attr(target_arch = "x86_64", link_name = "llvm.x86.sse2.pavg.b")]
    #[cfg_attr(target_arch = "aarch64", link_name = "llvm.aarch64.neon.urhadd.v16i8")]
    safe fn rounding_average(a: U8x16, b: U8x16) -> U8x16;
}

/// The square root of each lane.
pub fn roots(a: [f32; 4]) -> [f32; 4] {
    // SAFETY: a vector has the size of its lanes, and any bits are valid.
    unsafe { transmute(sqrt(Simd(a))) }
}

/// The mean of each pair of lanes, rounded up.
pub fn means(a: [u8; 16], b: [u8; 16]) -> [u8; 16] {
    // SAFETY: as above.
    unsafe { transmute(rounding_average(Simd(a), Simd(b))) }
}

/// Adds a word to a CRC-32C.
#[cfg_attr(target_arch = "x86_64", target_feature(enable = "sse4.2"))]
#[cfg_attr(target_arch = "aarch64", target_feature(enable = "crc"))]
pub fn checksum(so_far: u32, word: u32) -> u32 {
    #[llvm_intrinsic]
    unsafe extern "llvm-intrinsic" {
        #[cfg_attr(target_arch = "x86_64", link_name = "llvm.x86.sse42.crc32.32.32")]
        #[cfg_attr(target_arch = "aarch64", link_name = "llvm.aarch64.crc32cw")]
        fn crc32c(so_far: u32, word: u32) -> u32;
    }
    // SAFETY: this function has the feature that the intrinsic needs.
    unsafe { crc32c(so_far, word) }
}

#[test]
fn lanes_are_computed() {
    assert_eq!(roots([1.0, 4.0, 9.0, 0.25]), [1.0, 2.0, 3.0, 0.5]);
    assert_eq!(means([1; 16], [4; 16]), [3; 16]);
}

#![feature(link_llvm_intrinsics, abi_unadjusted, simd_ffi)]
#![allow(internal_features, improper_ctypes)]

use core::arch::x86_64::{__m128d, __m128i};

use llvm_intrinsics::llvm_intrinsic;

#[llvm_intrinsic("llvm.sqrt.v4f32")]
fn wrong_lanes(x: [u32; 4]) -> [f32; 4];

#[llvm_intrinsic("llvm.sqrt")]
fn no_suffix(x: f32) -> f32;

#[llvm_intrinsic("llvm.ctlz.i32")]
fn run_time_immediate(x: u32, zero_is_poison: bool) -> u32;

#[llvm_intrinsic("llvm.fshl.i32", range(BY = 0..32))]
fn stray_range(a: u32, b: u32, by: u32) -> u32;

#[llvm_intrinsic("llvm.umul.fix.i32")]
fn no_range<const SCALE: u32>(a: u32, b: u32) -> u32;

#[llvm_intrinsic("llvm.x86.aesni.aesenc", features = "sse2")]
fn missing_feature(state: __m128i, key: __m128i) -> __m128i;

#[llvm_intrinsic("llvm.returnaddress", range(LEVEL = 0))]
fn about_the_caller<const LEVEL: i32>() -> *mut u8;

#[llvm_intrinsic("sqrtf")]
fn not_an_intrinsic(x: f32) -> f32;

#[llvm_intrinsic(features = "avx512dq,avx512vl")]
unsafe extern "unadjusted" {
    #[link_name = "llvm.x86.avx512.fpclass.pd.128"]
    fn immediate_in_a_block(a: __m128d, class: i32) -> u8;
}

fn main() {}

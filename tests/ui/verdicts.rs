#![feature(link_llvm_intrinsics, abi_unadjusted, simd_ffi)]
#![allow(internal_features, improper_ctypes)]

use core::arch::x86_64::{__m128, __m128i};

struct Plain(u8);

#[llvm_intrinsics::llvm_intrinsic]
unsafe extern "unadjusted" {
    #[link_name = "llvm.sqrt.f32"]
    fn wrong_types(x: core::ffi::c_int) -> f64;

    #[link_name = "llvm.fma.f32"]
    fn too_few(a: f32, b: f32) -> f32;

    #[link_name = "llvm.x86.rdtsc"]
    fn no_result();

    #[link_name = "llvm.x86.aesenc128kl"]
    fn padded(block: __m128i, handle: *const u8) -> (u8, __m128i);

    #[link_name = "llvm.sqtr.f32"]
    fn unknown(x: f32) -> f32;

    #[link_name = "llvm.aarch64.crc32b"]
    fn foreign(crc: u32, byte: u32) -> u32;

    #[link_name = "llvm.sqrt.bf16"]
    fn uncast(x: u16) -> u16;

    #[link_name = "llvm.ctpop.i8"]
    fn not_derived(x: Plain) -> u8;

    #[link_name = "llvm.sqrt.f64"]
    fn misspelt(x: f32) -> f32;

    #[link_name = "llvm.x86.sse.sqrt.ps"]
    fn retired(x: __m128) -> __m128;
}

fn main() {}

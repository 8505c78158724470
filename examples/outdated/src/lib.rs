//! Declarations for three architectures. All work today, but two lean on LLVM's leniency.

#![no_std]
#![feature(link_llvm_intrinsics, simd_ffi)]
#![allow(internal_features, improper_ctypes)]

#[cfg(target_arch = "x86_64")]
unsafe extern "C" {
    #[link_name = "llvm.x86.bmi.pdep.64"]
    pub fn deposit(bits: u64, mask: u64) -> u64;

    #[link_name = "llvm.x86.addcarry.u32"]
    pub fn add_with_carry(carry: u8, a: u32, b: u32, sum: *mut u32) -> u8;
}

#[cfg(target_arch = "aarch64")]
unsafe extern "C" {
    #[link_name = "llvm.aarch64.neon.uaddlv.v16i8"]
    pub fn sum_bytes(bytes: core::arch::aarch64::uint8x16_t) -> u32;
}

#[cfg(target_arch = "wasm32")]
unsafe extern "C" {
    #[link_name = "llvm.wasm.memory.grow.i32"]
    pub fn grow(memory: u32, pages: usize) -> usize;
}

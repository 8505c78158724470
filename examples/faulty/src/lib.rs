//! Three wrong declarations, which `cargo check` accepts.

#![no_std]
#![feature(link_llvm_intrinsics)]
#![allow(internal_features)]

#[cfg(target_arch = "riscv64")]
unsafe extern "C" {
    #[link_name = "llvm.riscv.aes64im"]
    pub fn inverse_mix(state: u32) -> u64;
}

#[cfg(target_arch = "x86_64")]
unsafe extern "C" {
    #[link_name = "llvm.x86.sse42.crc23.32.32"]
    pub fn crc(crc: u32, word: u32) -> u32;
}

#[cfg(target_arch = "aarch64")]
unsafe extern "C" {
    #[link_name = "llvm.x86.rdtsc"]
    pub fn cycles() -> u64;
}

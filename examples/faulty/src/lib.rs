//! Three wrong declarations, which `cargo check` accepts.

#![no_std]
#![feature(link_llvm_intrinsics)]
#![allow(internal_features)]

#[cfg(target_arch = "riscv64")]
unsafe extern "C" {
    #[link_name = "llvm.riscv.aes64im"]
    pub fn inverse_mix(state: u32) -> u64;
}

#[cfg(target_arch = "aarch64")]
unsafe extern "C" {
    #[link_name = "llvm.aarch64.crc23w"]
    pub fn crc(crc: u32, word: u32) -> u32;

    #[link_name = "llvm.x86.rdtsc"]
    pub fn cycles() -> u64;
}

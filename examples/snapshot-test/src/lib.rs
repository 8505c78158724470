//! A crate whose findings `tests/intrinsics.rs` holds to a snapshot.
//!
//! The test runs on stable Rust, and sees the declarations though their feature is off.

#![no_std]
#![cfg_attr(feature = "nightly", feature(link_llvm_intrinsics))]

#[cfg(feature = "nightly")]
unsafe extern "C" {
    #[link_name = "llvm.ctpop.i32"]
    pub fn count_ones(bits: u32) -> u32;

    #[link_name = "llvm.bswap.i32"]
    pub fn swap_bytes(bits: u64) -> u64;
}

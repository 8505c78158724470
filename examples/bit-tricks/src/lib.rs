//! A crate that is published with its shims, so that its users need no LLVM.
//!
//! After a change, run `cargo intrinsics prepare` here.

#![no_std]

use llvm_intrinsics::llvm_intrinsic;

/// Adds four bytes to a CRC-32C. Each architecture takes the attribute that is meant for it, and
/// the others run the body.
///
/// # Safety
/// The processor has `sse4.2` on x86, or `crc` on aarch64.
#[llvm_intrinsic("llvm.x86.sse42.crc32.32.32", features = "sse4.2")]
#[llvm_intrinsic("llvm.aarch64.crc32cw", features = "crc")]
pub unsafe fn crc32c(crc: u32, word: u32) -> u32 {
    portable_crc32c(crc, word)
}

/// The same on any processor.
pub fn portable_crc32c(crc: u32, word: u32) -> u32 {
    (0..32).fold(crc ^ word, |crc, _| (crc >> 1) ^ ((crc & 1) * 0x82f6_3b78))
}

/// Multiplies two fixed-point numbers with `SCALE` bits after the point, and saturates.
#[llvm_intrinsic("llvm.umul.fix.sat.i32", range(SCALE = 8 | 16))]
pub fn multiply<const SCALE: u32>(a: u32, b: u32) -> u32 {
    u32::try_from((u64::from(a) * u64::from(b)) >> SCALE).unwrap_or(u32::MAX)
}

macro_rules! reversals {
    ($($name:ident: $ty:ty as $suffix:ident),*) => {$(
        /// Reverses the bits.
        #[llvm_intrinsic(concat!("llvm.bitreverse.", stringify!($suffix)))]
        pub fn $name(bits: $ty) -> $ty {
            bits.reverse_bits()
        }
    )*};
}
reversals!(reverse16: u16 as i16, reverse32: u32 as i32);

/// The square root of a `bfloat`, for which Rust has no type. It has no body, so it is only there
/// where a shim is.
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
#[llvm_intrinsic("llvm.sqrt.bf16")]
pub fn sqrt_bf16(bits: u16) -> u16;

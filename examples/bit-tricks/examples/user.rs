//! A program that uses the crate.

use std::hint::black_box;

use bit_tricks::{crc32c, multiply, portable_crc32c, reverse16, reverse32};

fn has_crc() -> bool {
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    return is_x86_feature_detected!("sse4.2");
    #[cfg(target_arch = "aarch64")]
    return std::arch::is_aarch64_feature_detected!("crc");
    #[allow(unreachable_code)]
    true
}

fn main() {
    let word = black_box(0x1234_5678);
    if has_crc() {
        // SAFETY: the feature was detected.
        assert_eq!(unsafe { crc32c(!0, word) }, portable_crc32c(!0, word));
    }
    assert_eq!((multiply::<8>(word, 0x80), multiply::<16>(word, word)), (word / 2, u32::MAX));
    assert_eq!((reverse16(1), reverse32(word)), (0x8000, word.reverse_bits()));
    #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
    assert_eq!(bit_tricks::sqrt_bf16(0x4110), 0x4040);
    println!("all agree");
}

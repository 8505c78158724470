use std::arch::x86_64::*;

/// The sum of the squares of the samples. The processor must have AVX2.
pub unsafe fn energy(samples: &[i16]) -> i32 {
    unsafe {
        let mut sums = _mm256_setzero_si256();
        for block in samples.chunks_exact(16) {
            let lanes = _mm256_loadu_si256(block.as_ptr().cast());
            sums = _mm256_add_epi32(sums, _mm256_madd_epi16(lanes, lanes));
        }
        std::mem::transmute::<__m256i, [i32; 8]>(sums).iter().sum()
    }
}

// The kernels of examples/kernels, with clang's intrinsics. Each name starts with `c_`.
#include <immintrin.h>
#include <stddef.h>
#define WITH(features) __attribute__((target(features)))

WITH("amx-int8") void c_amx(const char *a, const char *b, int *sums, size_t depth) {
    __tile1024i sum = {16, 64}, left = {16, 64}, right = {16, 64};
    __tile_zero(&sum);
    for (size_t k = 0; k < depth; k++) {
        __tile_loadd(&left, a + 64 * k, 64 * depth);
        __tile_loadd(&right, b + 1024 * k, 64);
        __tile_dpbssd(&sum, left, right);
    }
    __tile_stored(sums, 64, sum);
}

WITH("avx512f,popcnt") size_t c_compress(const __m512i *from, const int *first, int *to, size_t rounds) {
    __m512i limit = _mm512_set1_epi32(*first);
    size_t count = 0;
    for (size_t at = 0; at < rounds; at++) {
        __mmask16 above = _mm512_cmpgt_epi32_mask(from[at], limit);
        _mm512_mask_compressstoreu_epi32(to + count, above, from[at]);
        count += __builtin_popcount(above);
    }
    return count;
}

WITH("avx512f,avx512bf16") void c_dpbf16ps(const __m512bh *a, const __m512bh *b, __m512 *to, size_t rounds) {
    __m512 sums[4] = {to[0], to[1], to[2], to[3]};
    for (size_t at = 0; at < rounds; at++)
        for (int i = 0; i < 4; i++) sums[i] = _mm512_dpbf16_ps(sums[i], a[at], b[i]);
    for (int i = 0; i < 4; i++) to[i] = sums[i];
}

WITH("avx2") void c_distances(const __m256i *a, const __m256i *b, __m256i *to, size_t rounds) {
    __m256i sums[4] = {to[0], to[1], to[2], to[3]};
    for (size_t at = 0; at < rounds; at++)
        for (int i = 0; i < 4; i++) {
            __m256i difference = _mm256_sub_epi32(a[at], b[i]);
            sums[i] = _mm256_add_epi32(sums[i], _mm256_mullo_epi32(difference, difference));
        }
    for (int i = 0; i < 4; i++) to[i] = sums[i];
}

WITH("avx2,fma") void c_gemm(const float *a, const __m256 *b, __m256 *to, size_t rounds) {
    __m256 sums[12] = {0};
    for (size_t at = 0; at < rounds; at++)
        for (int i = 0; i < 12; i++)
            sums[i] = _mm256_fmadd_ps(_mm256_set1_ps(a[6 * at + i / 2]), b[2 * at + i % 2], sums[i]);
    for (int i = 0; i < 12; i++) to[i] = sums[i];
}

#define ROTATED(x, by) _mm256_or_si256(_mm256_slli_epi32(x, by), _mm256_srli_epi32(x, 32 - by))
WITH("avx2") void c_rotate(const __m256i *first, const __m256i *second, __m256i *to, size_t rounds) {
    __m256i a = *first, b = *second;
    for (size_t at = 0; at < rounds; at++) {
        a ^= ROTATED(_mm256_add_epi32(a, b), 7);
        b ^= ROTATED(_mm256_add_epi32(a, b), 12);
    }
    to[0] = a, to[1] = b;
}

WITH("avx2") void c_masked(const __m256i *masks, const int *from, int *to, size_t rounds) {
    for (size_t at = 0; at < rounds; at++)
        _mm256_maskstore_epi32(to + 8 * at, masks[at], _mm256_maskload_epi32(from + 8 * at, masks[at]));
}

WITH("avx2") void c_reduce(const __m256i *a, const __m256i *b, int *to, size_t rounds) {
    for (size_t at = 0; at < rounds; at++) to[at] = __builtin_reduce_add((__v8su)_mm256_mullo_epi32(a[at], b[at]));
}

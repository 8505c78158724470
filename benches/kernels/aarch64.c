// The kernels of examples/kernels, with clang's intrinsics. Each name starts with `c_`.
#include <arm_neon.h>
#include <arm_sve.h>
#include <stddef.h>
#define WITH(features) __attribute__((target(features)))

WITH("sve") void c_sve(const int32_t *a, const int32_t *b, int32_t *to, size_t count) {
    for (size_t at = 0; at < count; at += svcntw()) {
        svbool_t active = svwhilelt_b32(at, count);
        svst1(active, to + at, svqadd(svld1(active, a + at), svld1(active, b + at)));
    }
}

WITH("i8mm") void c_smmla(const int8x16_t *a, const int8x16_t *b, int32x4_t *to, size_t rounds) {
    int32x4_t sums[4] = {to[0], to[1], to[2], to[3]};
    for (size_t at = 0; at < rounds; at++)
        for (int i = 0; i < 4; i++) sums[i] = vmmlaq_s32(sums[i], a[at], b[i]);
    for (int i = 0; i < 4; i++) to[i] = sums[i];
}

WITH("bf16") void c_bfdot(const bfloat16x8_t *a, const bfloat16x8_t *b, float32x4_t *to, size_t rounds) {
    float32x4_t sums[4] = {to[0], to[1], to[2], to[3]};
    for (size_t at = 0; at < rounds; at++)
        for (int i = 0; i < 4; i++) sums[i] = vbfdotq_f32(sums[i], a[at], b[i]);
    for (int i = 0; i < 4; i++) to[i] = sums[i];
}

WITH("dotprod") void c_sdot_lane(const int8x16_t *a, const int8x16_t *b, int32x4_t *to, size_t rounds) {
    int32x4_t sums[4] = {to[0], to[1], to[2], to[3]};
    for (size_t at = 0; at < rounds; at++) {
        sums[0] = vdotq_laneq_s32(sums[0], a[at], b[at], 0);
        sums[1] = vdotq_laneq_s32(sums[1], a[at], b[at], 1);
        sums[2] = vdotq_laneq_s32(sums[2], a[at], b[at], 2);
        sums[3] = vdotq_laneq_s32(sums[3], a[at], b[at], 3);
    }
    for (int i = 0; i < 4; i++) to[i] = sums[i];
}

// Made into IR by:
//   clang --target=aarch64-linux-gnu -march=armv8-a+sme -ffreestanding -O2 -fno-unroll-loops -fno-ident -S -emit-llvm outer_products.c
#include <arm_sme.h>

// Adds up `depth` outer products, each of 4 numbers of `a` and 4 of `b`, into a matrix of 4 by 4.
__arm_locally_streaming __arm_new("za")
void outer_products(const float *a, const float *b, float *matrix, uint64_t depth) {
    svbool_t four = svptrue_pat_b32(SV_VL4);
    for (uint64_t step = 0; step < depth; step++)
        svmopa_za32_f32_m(0, four, four, svld1rq_f32(four, a + 4 * step), svld1rq_f32(four, b + 4 * step));
    for (uint32_t row = 0; row < 4; row++) svst1_hor_za32(0, row, four, matrix + 4 * row);
}

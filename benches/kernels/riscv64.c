// The kernel of examples/kernels, with clang's intrinsics.
#include <riscv_vector.h>

void c_rvv(const int32_t *a, const int32_t *b, int32_t *to, size_t left) {
    for (size_t length; left > 0; left -= length, a += length, b += length, to += length) {
        length = __riscv_vsetvl_e32m1(left);
        vint32m1_t x = __riscv_vle32_v_i32m1(a, length), y = __riscv_vle32_v_i32m1(b, length);
        __riscv_vse32(to, __riscv_vsadd(x, y, length), length);
    }
}

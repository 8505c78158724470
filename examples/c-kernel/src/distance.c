#include <stddef.h>
#include <stdint.h>

uint32_t distance(const uint8_t *a, const uint8_t *b, size_t count) {
    uint32_t sum = 0;
    for (size_t i = 0; i < count; i++) sum += __builtin_abs(a[i] - b[i]);
    return sum;
}

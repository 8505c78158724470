// Small kernels of different kinds. Each reads `n` bytes, and writes at most `4 * n`.
// The C library's headers are not at hand for every target, so its functions are declared here.
#include <stddef.h>
#include <stdint.h>

void *memchr(const void *, int, size_t);
int memcmp(const void *, const void *, size_t);
void *memcpy(void *, const void *, size_t);
void *memmove(void *, const void *, size_t);
void *memset(void *, int, size_t);
double atan2(double, double);
double ldexp(double, int);
double sin(double);
float expf(float);
float powf(float, float);
float sqrtf(float);

#define KERNEL(name) void name(const uint8_t *restrict in, uint8_t *restrict out, size_t n)

KERNEL(add_saturating) {
    for (size_t i = 0; i < n / 2; i++) {
        unsigned sum = in[i] + in[i + n / 2];
        out[i] = sum > 255 ? 255 : sum;
    }
}

KERNEL(sum_of_differences) {
    uint32_t sum = 0;
    for (size_t i = 1; i < n; i++) sum += __builtin_abs(in[i] - in[i - 1]);
    memcpy(out, &sum, sizeof sum);
}

KERNEL(dot_product) {
    float sum = 0;
    for (size_t i = 0; i < n; i++) sum += (in[i] / 7.0f) * (in[n - 1 - i] - 100.5f);
    *(float *)out = sum;
}

// Its frame is larger than a page.
KERNEL(histogram) {
    uint32_t counts[2048] = {0};
    for (size_t i = 1; i < n; i++) counts[in[i] * 8 + in[i - 1] % 8]++;
    for (size_t i = 0; i < n; i++) out[i] = counts[in[i] * 8 + i % 8];
}

KERNEL(hexadecimal) {
    for (size_t i = 0; i < n; i++) {
        out[2 * i] = "0123456789abcdef"[in[i] >> 4];
        out[2 * i + 1] = "#{}\"\\;$%@:,/*\n\t"[in[i] & 15];
    }
}

static const uint32_t NIBBLES[16] = {
    0x00000000, 0x1db71064, 0x3b6e20c8, 0x26d930ac, 0x76dc4190, 0x6b6b51f4, 0x4db26158, 0x5005713c,
    0xedb88320, 0xf00f9344, 0xd6d6a3e8, 0xcb61b38c, 0x9b64c2b0, 0x86d3d2d4, 0xa00ae278, 0xbdbdf21c,
};

KERNEL(crc32) {
    uint32_t crc = ~0u;
    for (size_t i = 0; i < n; i++) {
        crc ^= in[i];
        crc = crc >> 4 ^ NIBBLES[crc & 15];
        crc = crc >> 4 ^ NIBBLES[crc & 15];
    }
    *(uint32_t *)out = ~crc;
}

KERNEL(gather) {
    const uint32_t *words = (const uint32_t *)in;
    for (size_t i = 0; i < n / 4; i++) ((uint32_t *)out)[i] = words[words[i] & 63];
}

KERNEL(transpose) {
    for (size_t block = 0; block + 64 <= n; block += 64)
        for (int row = 0; row < 8; row++)
            for (int column = 0; column < 8; column++) out[block + 8 * column + row] = in[block + 8 * row + column];
}

KERNEL(prefix_sum) {
    int32_t sum = 0;
    for (size_t i = 0; i < n; i++) ((int32_t *)out)[i] = sum += (int8_t)in[i];
}

KERNEL(blur) {
    static const int16_t WEIGHTS[5] = {3, 17, 24, 17, 3};
    for (size_t i = 2; i + 2 < n; i++) {
        int sum = 32;
        for (int tap = 0; tap < 5; tap++) sum += WEIGHTS[tap] * in[i + tap - 2];
        out[i] = sum >> 6;
    }
}

__attribute__((noinline)) static void insert(uint8_t *sorted, size_t count, uint8_t value) {
    for (; count > 0 && sorted[count - 1] > value; count--) sorted[count] = sorted[count - 1];
    sorted[count] = value;
}

KERNEL(sort_runs) {
    for (size_t i = 0; i < n; i++) insert(out + i / 16 * 16, i % 16, in[i]);
}

static void sort(uint8_t *values, uint8_t *spare, size_t count) {
    if (count < 2) return;
    size_t half = count / 2, left = 0, right = half;
    sort(values, spare, half);
    sort(values + half, spare, count - half);
    for (size_t i = 0; i < count; i++)
        spare[i] = right == count || (left < half && values[left] <= values[right]) ? values[left++] : values[right++];
    memcpy(values, spare, count);
}

KERNEL(merge_sort) {
    memcpy(out, in, n);
    sort(out, out + n, n);
}

KERNEL(run_lengths) {
    size_t written = 0;
    for (size_t i = 0, start = 0; i < n; i++) {
        if (i + 1 < n && in[i + 1] >> 6 == in[i] >> 6) continue;
        out[written++] = in[i] >> 6;
        out[written++] = i + 1 - start;
        start = i + 1;
    }
}

// Its `switch` becomes a table of jumps.
KERNEL(interpret) {
    uint32_t a = 1, b = 2;
    for (size_t i = 0; i < n; i++) {
        switch (in[i] % 8) {
        case 0: a += b; break;
        case 1: b ^= a >> 3; break;
        case 2: a *= 33; out[i] = a; break;
        case 3: b = b << 7 | b >> 25; break;
        case 4: a = a / (b | 1); break;
        case 5: out[i] = b; break;
        case 6: a = __builtin_popcount(b); break;
        default: b += in[i];
        }
    }
    out[n] = a ^ b;
}

KERNEL(exponential) {
    for (size_t i = 0; i < n; i++) ((float *)out)[i] = expf(in[i] / 48.0f) + powf(in[i], 0.3f) + sqrtf(in[i] + i);
}

KERNEL(trigonometry) {
    for (size_t i = 0; i < n / 2; i++) ((double *)out)[i] = ldexp(atan2(sin(in[i]), in[i + 1] - 99.0), (int8_t)in[i] / 16);
}

KERNEL(move_blocks) {
    memcpy(out, in, n);
    for (size_t i = 0; i < n / 8; i++) {
        memmove(out + in[i], out + i, in[i + 1]);
        memset(out + 2 * n + i, in[i], in[i + 2]);
    }
}

KERNEL(find_bytes) {
    for (size_t i = 0; i < n / 4; i++) {
        const uint8_t *found = memchr(in, i, n);
        out[2 * i] = found ? found - in : 0;
        out[2 * i + 1] = (memcmp(in + i, in + in[i], i % 5) == 0) + 2 * (memcmp(in + 2 * i, in, i) < 0);
    }
}

typedef struct {
    double x, y, z;
} Point;

// A struct goes in and comes out through memory.
__attribute__((noinline)) Point turned(Point p, int turns) {
    for (; turns > 0; turns--) p = (Point){0.6 * p.x - 0.8 * p.y, 0.8 * p.x + 0.6 * p.y, p.z + 1};
    return p;
}

KERNEL(rotate_points) {
    for (size_t i = 0; i < n / 8; i++) ((Point *)out)[i] = turned((Point){in[i], in[i + 1], in[i + 2]}, in[i] % 5);
}

KERNEL(multiply_wide) {
    const uint64_t *limbs = (const uint64_t *)in;
    unsigned __int128 carry = 0;
    for (size_t i = 0; i < n / 8; i++) {
        carry += (unsigned __int128)limbs[i] * 0x9e3779b97f4a7c15;
        ((uint64_t *)out)[i] = carry;
        carry >>= 64;
    }
}

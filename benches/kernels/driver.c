// Runs one kernel, KERNEL, beside its C.
//   driver rust|c ROUNDS   runs one of them once, for its instructions to be counted
//   driver same ROUNDS     exits with 0 if both write the same bytes
//   driver time ROUNDS     prints the ratio of their best times
#include <stddef.h>
#define JOIN(a, b) a##b
#define IN_C(name) JOIN(c_, name)

typedef void Kernel(const void *, const void *, void *, size_t);
Kernel KERNEL, IN_C(KERNEL);
int atoi(const char *), printf(const char *, ...), memcmp(const void *, const void *, size_t);
int clock_gettime(int, long *);

enum { WORDS = 1 << 14 };
static _Alignas(64) unsigned a[WORDS], b[WORDS], to[2][WORDS];

static double seconds(Kernel *kernel, size_t rounds) {
    long start[2], end[2];
    clock_gettime(1, start);
    for (int call = 0; call < 2000; call++) kernel(a, b, to[0], rounds);
    clock_gettime(1, end);
    return end[0] - start[0] + (end[1] - start[1]) * 1e-9;
}

int main(int count, char **arguments) {
    Kernel *kernels[2] = {KERNEL, IN_C(KERNEL)};
    char mode = arguments[1][0];
    size_t rounds = atoi(arguments[2]);
    if (mode == 'r' || mode == 'c') return kernels[mode == 'c'](a, b, to[0], rounds), 0;

    // Of either sign, and near 1 as a `float` and as two `bfloat`s.
    for (unsigned at = 0, state = 1; at < 2 * WORDS; at++) {
        state = state * 1664525 + 1013904223;
        (at % 2 ? a : b)[at / 2] = (state & 0x807f807f) | 0x3f003f00;
    }
    if (mode == 's') {
        for (int which = 0; which < 2; which++) kernels[which](a, b, to[which], rounds);
        return memcmp(to[0], to[1], sizeof to[0]) != 0;
    }
    double best[2] = {1e9, 1e9};
    for (int turn = 0; turn < 60; turn++) {
        double time = seconds(kernels[turn % 2], rounds);
        if (time < best[turn % 2]) best[turn % 2] = time;
    }
    return printf("%.2f", best[0] / best[1]) < 0;
}

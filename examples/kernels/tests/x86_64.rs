//! The kernels for AMX and AVX-512, against plain Rust.

#![cfg(all(target_arch = "x86_64", target_os = "linux"))]

#[path = "../../../tests/shims/fixture/src/bin/run/tiles.rs"]
mod tiles;

use std::array::from_fn;
use std::iter::repeat_with;
use std::sync::atomic::Ordering;

#[test]
fn amx_multiplies_with_one_configuration() {
    let mut random = fastrand::Rng::with_seed(1);
    for depth in [1, 2, 5] {
        let [a, b] = from_fn(|_| Vec::from_iter(repeat_with(|| random.i8(..)).take(1024 * depth)));
        let mut sums = [0; 256];
        tiles::with_tiles(|| unsafe {
            kernels::x86_64::amx(a.as_ptr(), b.as_ptr(), sums.as_mut_ptr(), depth)
        });
        let expected = from_fn(|at| {
            let (row, column) = (at / 16, at % 16);
            let product = |k: usize| {
                i32::from(a[row * 64 * depth + k]) * i32::from(b[k / 4 * 64 + column * 4 + k % 4])
            };
            (0..64 * depth).map(product).sum::<i32>()
        });
        assert_eq!(sums, expected);
        // On the hardware, nothing is counted.
        assert!(tiles::CONFIGURATIONS.swap(0, Ordering::Relaxed) <= 1);
    }
}

#[test]
fn compress_keeps_what_is_above_the_limit() {
    if !is_x86_feature_detected!("avx512f") {
        return eprintln!("skipped: this processor has no AVX-512");
    }
    #[repr(align(64))]
    struct Aligned([i32; 160]);
    let mut random = fastrand::Rng::with_seed(1);
    for limit in [i32::MIN, -30, 0, 70, i32::MAX] {
        let (from, mut to) = (Aligned(from_fn(|_| random.i32(-99..99))), [7; 161]);
        let count = unsafe {
            kernels::x86_64::compress(from.0.as_ptr().cast(), &limit, to.as_mut_ptr(), 10)
        };
        assert!(from.0.iter().filter(|it| **it > limit).eq(&to[..count]));
        assert!(to[count..].iter().all(|it| *it == 7));
    }
}

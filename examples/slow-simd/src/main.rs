//! `cargo run --release` prints how long a dot product takes. `cargo intrinsics check --build` says
//! why that is several times too long.

#[cfg(target_arch = "x86_64")]
mod dot;

#[cfg(target_arch = "x86_64")]
fn main() {
    use std::hint::black_box;

    assert!(is_x86_feature_detected!("avx2"), "this example needs AVX2");
    let (samples, start) = (vec![3_i16; 4096], std::time::Instant::now());
    let energy = black_box(dot::energy as unsafe fn(&[i16]) -> i32);
    for _ in 0..500_000 {
        // SAFETY: the processor has AVX2.
        assert_eq!(unsafe { energy(&samples) }, 9 * 4096);
    }
    println!("{:.3} s", start.elapsed().as_secs_f64());
}

#[cfg(not(target_arch = "x86_64"))]
fn main() {
    println!("this example is for x86_64");
}

//! A product of `bfloat` matrices on stable Rust, with the processor's own dot product.

use std::array::from_fn;

const SIZE: usize = 32;

/// The bits of a `bfloat`, which are the upper half of an `f32`.
type Bf16 = u16;
type Matrix<T> = [[T; SIZE]; SIZE];

fn narrow(x: f32) -> Bf16 {
    (x.to_bits() >> 16) as Bf16
}

fn widen(x: Bf16) -> f32 {
    f32::from_bits(u32::from(x) << 16)
}

#[cfg(target_arch = "x86_64")]
mod unit {
    pub const LANES: usize = 16;

    #[llvm_intrinsics::llvm_intrinsic("llvm.x86.avx512bf16.dpbf16ps.512", features = "avx512bf16")]
    pub unsafe fn dot(sums: [f32; LANES], a: [u16; 2 * LANES], b: [u16; 2 * LANES])
    -> [f32; LANES];

    pub fn is_present() -> bool {
        is_x86_feature_detected!("avx512bf16")
    }
}

#[cfg(target_arch = "aarch64")]
mod unit {
    pub const LANES: usize = 4;

    #[llvm_intrinsics::llvm_intrinsic("llvm.aarch64.neon.bfdot.v4f32.v8bf16", features = "bf16")]
    pub unsafe fn dot(sums: [f32; LANES], a: [u16; 2 * LANES], b: [u16; 2 * LANES])
    -> [f32; LANES];

    pub fn is_present() -> bool {
        std::arch::is_aarch64_feature_detected!("bf16")
    }
}

/// `a` times the transpose of `b`. With the feature enabled here, the shim is inlined.
#[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx512bf16"))]
#[cfg_attr(target_arch = "aarch64", target_feature(enable = "bf16"))]
fn product(a: &Matrix<Bf16>, b: &Matrix<Bf16>) -> Matrix<f32> {
    a.map(|row| {
        b.map(|column| {
            let pairs = row.as_chunks().0.iter().zip(column.as_chunks().0);
            // SAFETY: this function has the feature.
            let sums =
                pairs.fold([0.0; unit::LANES], |sums, (a, b)| unsafe { unit::dot(sums, *a, *b) });
            sums.iter().sum()
        })
    })
}

fn main() {
    if !unit::is_present() {
        return println!("this processor has no dot product of bfloats");
    }
    let a: Matrix<Bf16> = from_fn(|row| from_fn(|column| narrow(((row + column) % 7) as f32)));
    let b: Matrix<Bf16> = from_fn(|row| from_fn(|column| narrow((row * column % 5) as f32 - 2.0)));
    // SAFETY: the feature was detected.
    let c = unsafe { product(&a, &b) };
    let entry =
        |row: usize, column: usize| (0..SIZE).map(|k| widen(a[row][k]) * widen(b[column][k])).sum();
    assert_eq!(c, from_fn(|row| from_fn::<f32, SIZE, _>(|column| entry(row, column))));
    println!("the first row is {:?}", c[0]);
}

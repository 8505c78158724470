use core::arch::aarch64::*;
use core::slice::from_raw_parts;

use llvm_intrinsics::llvm_intrinsic;

/// A loop for any vector length. Its predicate leaves out the lanes past the end.
#[llvm_intrinsic(
    ir = "define void @add(ptr %a, ptr %b, ptr %to, i64 %count) {
          entry:
            %lanes = call i64 @llvm.aarch64.sve.cntw(i32 31)
            br label %step
          step:
            %at = phi i64 [ 0, %entry ], [ %next, %step ]
            %active = call <vscale x 4 x i1> @llvm.aarch64.sve.whilelo.nxv4i1.i64(i64 %at, i64 %count)
            %a_at = getelementptr i32, ptr %a, i64 %at
            %b_at = getelementptr i32, ptr %b, i64 %at
            %to_at = getelementptr i32, ptr %to, i64 %at
            %x = call <vscale x 4 x i32> @llvm.aarch64.sve.ld1.nxv4i32(<vscale x 4 x i1> %active, ptr %a_at)
            %y = call <vscale x 4 x i32> @llvm.aarch64.sve.ld1.nxv4i32(<vscale x 4 x i1> %active, ptr %b_at)
            %sum = call <vscale x 4 x i32> @llvm.sadd.sat.nxv4i32(<vscale x 4 x i32> %x, <vscale x 4 x i32> %y)
            call void @llvm.aarch64.sve.st1.nxv4i32(<vscale x 4 x i32> %sum, <vscale x 4 x i1> %active, ptr %to_at)
            %next = add i64 %at, %lanes
            %has_more = icmp ult i64 %next, %count
            br i1 %has_more, label %step, label %done
          done:
            ret void
          }",
    features = "sve",
    allow(noncanonical_name, deprecated_intrinsic)
)]
unsafe fn add(a: *const i32, b: *const i32, to: *mut i32, count: u64);

/// Adds two arrays, and saturates.
#[unsafe(no_mangle)]
#[target_feature(enable = "sve")]
pub unsafe extern "C" fn sve(a: *const i32, b: *const i32, to: *mut i32, count: usize) {
    unsafe { add(a, b, to, count as u64) }
}

/// Sets `matrix` to the sum of `depth` outer products. It enters SME's streaming mode, and has its own ZA.
#[llvm_intrinsic(ir = include_str!("outer_products.ll"))]
pub unsafe fn outer_products(
    a: *const [f32; 4],
    b: *const [f32; 4],
    matrix: *mut [[f32; 4]; 4],
    depth: u64,
);

#[llvm_intrinsic("llvm.aarch64.neon.smmla.v4i32.v16i8", features = "i8mm")]
unsafe fn multiply(sum: int32x4_t, a: int8x16_t, b: int8x16_t) -> int32x4_t;

#[llvm_intrinsic("llvm.aarch64.neon.bfdot.v4f32.v8bf16", features = "bf16")]
unsafe fn dot(sum: float32x4_t, a: uint16x8_t, b: uint16x8_t) -> float32x4_t;

/// LLVM has no intrinsic for this form: it finds the lane in the shuffle.
#[llvm_intrinsic(
    ir = "define <4 x i32> @dot_lane(<4 x i32> %sum, <16 x i8> %a, <16 x i8> %b) {
            %words = bitcast <16 x i8> %b to <4 x i32>
            %lane = shufflevector <4 x i32> %words, <4 x i32> poison, <4 x i32> splat (i32 ${LANE})
            %bytes = bitcast <4 x i32> %lane to <16 x i8>
            %result = call <4 x i32> @llvm.aarch64.neon.sdot.v4i32.v16i8(<4 x i32> %sum, <16 x i8> %a, <16 x i8> %bytes)
            ret <4 x i32> %result
          }",
    features = "dotprod",
    range(LANE = 0..=3)
)]
unsafe fn dot_lane<const LANE: i32>(sum: int32x4_t, a: int8x16_t, b: int8x16_t) -> int32x4_t;

#[unsafe(no_mangle)]
#[target_feature(enable = "i8mm")]
pub unsafe extern "C" fn smmla(
    a: *const int8x16_t,
    b: *const [int8x16_t; 4],
    to: *mut [int32x4_t; 4],
    rounds: usize,
) {
    let (mut sums, b) = unsafe { (*to, *b) };
    for &a in unsafe { from_raw_parts(a, rounds) } {
        sums = [0, 1, 2, 3].map(|at| unsafe { multiply(sums[at], a, b[at]) });
    }
    unsafe { *to = sums };
}

#[unsafe(no_mangle)]
#[target_feature(enable = "bf16")]
pub unsafe extern "C" fn bfdot(
    a: *const uint16x8_t,
    b: *const [uint16x8_t; 4],
    to: *mut [float32x4_t; 4],
    rounds: usize,
) {
    let (mut sums, b) = unsafe { (*to, *b) };
    for &a in unsafe { from_raw_parts(a, rounds) } {
        sums = [0, 1, 2, 3].map(|at| unsafe { dot(sums[at], a, b[at]) });
    }
    unsafe { *to = sums };
}

#[unsafe(no_mangle)]
#[target_feature(enable = "dotprod")]
pub unsafe extern "C" fn sdot_lane(
    a: *const int8x16_t,
    b: *const int8x16_t,
    to: *mut [int32x4_t; 4],
    rounds: usize,
) {
    let [mut first, mut second, mut third, mut fourth] = unsafe { *to };
    for (&a, &b) in unsafe { from_raw_parts(a, rounds).iter().zip(from_raw_parts(b, rounds)) } {
        unsafe {
            (first, second) = (dot_lane::<0>(first, a, b), dot_lane::<1>(second, a, b));
            (third, fourth) = (dot_lane::<2>(third, a, b), dot_lane::<3>(fourth, a, b));
        }
    }
    unsafe { *to = [first, second, third, fourth] };
}

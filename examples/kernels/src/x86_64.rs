use core::arch::x86_64::*;
use core::mem::transmute;
use core::slice::from_raw_parts;

use llvm_intrinsics::llvm_intrinsic;

/// Multiplies 16 rows of `64 * depth` bytes by `depth` tiles, with one configuration of the tiles.
#[llvm_intrinsic(ir = include_str!("amx.ll"), features = "amx-int8")]
unsafe fn tile_product(a: *const i8, b: *const i8, depth: u64, sums: *mut i32);

/// `b` has the layout that AMX wants: four of a column's bytes at a time. `depth` is at least 1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn amx(a: *const i8, b: *const i8, sums: *mut i32, depth: usize) {
    unsafe { tile_product(a, b, depth as u64, sums) }
}

/// Stores the lanes that are above the limit, and gives their number. The mask stays in its register.
#[llvm_intrinsic(
    ir = "define i64 @keep_above(<16 x i32> %lanes, <16 x i32> %limit, ptr %to) {
            %above = icmp sgt <16 x i32> %lanes, %limit
            call void @llvm.masked.compressstore.v16i32(<16 x i32> %lanes, ptr %to, <16 x i1> %above)
            %bits = bitcast <16 x i1> %above to i16
            %wide = zext i16 %bits to i64
            %count = call i64 @llvm.ctpop.i64(i64 %wide)
            ret i64 %count
          }",
    features = "avx512f,popcnt",
    allow(noncanonical_name, deprecated_intrinsic)
)]
unsafe fn keep_above(lanes: __m512i, limit: __m512i, to: *mut i32) -> u64;

/// Copies the numbers that are above the first of `limit`, and gives how many there are.
#[unsafe(no_mangle)]
#[target_feature(enable = "avx512f,popcnt")]
pub unsafe extern "C" fn compress(
    from: *const __m512i,
    limit: *const i32,
    to: *mut i32,
    rounds: usize,
) -> usize {
    let (limit, mut count) = (_mm512_set1_epi32(unsafe { *limit }), 0);
    for &lanes in unsafe { from_raw_parts(from, rounds) } {
        count += unsafe { keep_above(lanes, limit, to.add(count)) } as usize;
    }
    count
}

#[llvm_intrinsic("llvm.x86.avx512bf16.dpbf16ps.512", features = "avx512bf16")]
unsafe fn dot(sum: __m512, a: __m512i, b: __m512i) -> __m512;

#[unsafe(no_mangle)]
#[target_feature(enable = "avx512f,avx512bf16")]
pub unsafe extern "C" fn dpbf16ps(
    a: *const __m512i,
    b: *const [__m512i; 4],
    to: *mut [__m512; 4],
    rounds: usize,
) {
    let (mut sums, b) = unsafe { (*to, *b) };
    for &a in unsafe { from_raw_parts(a, rounds) } {
        sums = [0, 1, 2, 3].map(|at| unsafe { dot(sums[at], a, b[at]) });
    }
    unsafe { *to = sums };
}

#[llvm_intrinsic("llvm.fma.v8f32", features = "fma")]
unsafe fn multiply_add(a: __m256, b: __m256, sum: __m256) -> __m256;

/// The inner loop of a matrix product, on a block of 6 by 16.
#[unsafe(no_mangle)]
#[target_feature(enable = "avx2,fma")]
pub unsafe extern "C" fn gemm(
    a: *const [f32; 6],
    b: *const [__m256; 2],
    to: *mut [[__m256; 2]; 6],
    rounds: usize,
) {
    let mut sums = [[_mm256_setzero_ps(); 2]; 6];
    for (column, row) in unsafe { from_raw_parts(a, rounds).iter().zip(from_raw_parts(b, rounds)) }
    {
        for (sum, &factor) in sums.iter_mut().zip(column) {
            let factor = _mm256_set1_ps(factor);
            *sum = [0, 1].map(|half| unsafe { multiply_add(factor, row[half], sum[half]) });
        }
    }
    unsafe { *to = sums };
}

/// Three instructions, of which the last adds to the sum.
#[llvm_intrinsic(
    ir = "define <8 x i32> @add_square(<8 x i32> %sum, <8 x i32> %a, <8 x i32> %b) {
            %difference = sub <8 x i32> %a, %b
            %square = mul <8 x i32> %difference, %difference
            %next = add <8 x i32> %sum, %square
            ret <8 x i32> %next
          }",
    features = "avx2"
)]
unsafe fn add_square(sum: __m256i, a: __m256i, b: __m256i) -> __m256i;

/// The squared distances of a row from four others.
#[unsafe(no_mangle)]
#[target_feature(enable = "avx2")]
pub unsafe extern "C" fn distances(
    a: *const __m256i,
    b: *const [__m256i; 4],
    to: *mut [__m256i; 4],
    rounds: usize,
) {
    let (mut sums, b) = unsafe { (*to, *b) };
    for &a in unsafe { from_raw_parts(a, rounds) } {
        sums = [0, 1, 2, 3].map(|at| unsafe { add_square(sums[at], a, b[at]) });
    }
    unsafe { *to = sums };
}

#[llvm_intrinsic(
    ir = "define <8 x i32> @rotated(<8 x i32> %x) {
            %y = call <8 x i32> @llvm.fshl.v8i32(<8 x i32> %x, <8 x i32> %x, <8 x i32> splat (i32 ${BY}))
            ret <8 x i32> %y
          }",
    features = "avx2",
    range(BY = 7 | 12)
)]
unsafe fn rotated<const BY: i32>(x: __m256i) -> __m256i;

#[unsafe(no_mangle)]
#[target_feature(enable = "avx2")]
pub unsafe extern "C" fn rotate(
    a: *const __m256i,
    b: *const __m256i,
    to: *mut [__m256i; 2],
    rounds: usize,
) {
    let (mut a, mut b) = unsafe { (*a, *b) };
    for _ in 0..rounds {
        a = _mm256_xor_si256(a, unsafe { rotated::<7>(_mm256_add_epi32(a, b)) });
        b = _mm256_xor_si256(b, unsafe { rotated::<12>(_mm256_add_epi32(a, b)) });
    }
    unsafe { *to = [a, b] };
}

#[llvm_intrinsic(
    ir = "define <8 x i32> @load(ptr %from, <8 x i1> %mask) {
            %lanes = call <8 x i32> @llvm.masked.load.v8i32.p0(ptr %from, i32 4, <8 x i1> %mask, <8 x i32> zeroinitializer)
            ret <8 x i32> %lanes
          }",
    features = "avx2",
    allow(deprecated_intrinsic)
)]
unsafe fn load_or_zero(from: *const __m256i, mask: __m256i) -> __m256i;

#[llvm_intrinsic("llvm.masked.store.v8i32.p0", features = "avx2")]
unsafe fn store(lanes: __m256i, to: *mut __m256i, mask: __m256i);

/// Copies the numbers whose masks are negative.
#[unsafe(no_mangle)]
#[target_feature(enable = "avx2")]
pub unsafe extern "C" fn masked(
    masks: *const __m256i,
    from: *const __m256i,
    to: *mut __m256i,
    rounds: usize,
) {
    for at in 0..rounds {
        unsafe {
            let mask = *masks.add(at);
            store(load_or_zero(from.add(at), mask), to.add(at), mask);
        }
    }
}

#[llvm_intrinsic("llvm.vector.reduce.add.v8i32", features = "avx2")]
unsafe fn total(lanes: [i32; 8]) -> i32;

#[unsafe(no_mangle)]
#[target_feature(enable = "avx2")]
pub unsafe extern "C" fn reduce(a: *const __m256i, b: *const __m256i, to: *mut i32, rounds: usize) {
    for at in 0..rounds {
        unsafe {
            let products = _mm256_mullo_epi32(*a.add(at), *b.add(at));
            *to.add(at) = total(transmute::<__m256i, [i32; 8]>(products));
        }
    }
}

//! A lane of 16 bits must be in v0 to v15, and `%k` is the ninth operand.

use std::hint::black_box;
type V = [i16; 8];

#[llvm_intrinsics::llvm_intrinsic(ir = "define <8 x i16> @mix(<8 x i16> %a0, <8 x i16> %a1, <8 x i16> %a2, <8 x i16> %a3, <8 x i16> %a4, <8 x i16> %a5, <8 x i16> %a6, <8 x i16> %a7, <8 x i16> %k) {
    %s0 = call <8 x i16> @llvm.aarch64.neon.sqrdmulh.laneq.v8i16.v8i16(<8 x i16> %a0, <8 x i16> %k, i32 1)
    %s1 = call <8 x i16> @llvm.sadd.sat.v8i16(<8 x i16> %s0, <8 x i16> %a1)
    %s2 = call <8 x i16> @llvm.sadd.sat.v8i16(<8 x i16> %s1, <8 x i16> %a2)
    %s3 = call <8 x i16> @llvm.sadd.sat.v8i16(<8 x i16> %s2, <8 x i16> %a3)
    %s4 = call <8 x i16> @llvm.sadd.sat.v8i16(<8 x i16> %s3, <8 x i16> %a4)
    %s5 = call <8 x i16> @llvm.sadd.sat.v8i16(<8 x i16> %s4, <8 x i16> %a5)
    %s6 = call <8 x i16> @llvm.sadd.sat.v8i16(<8 x i16> %s5, <8 x i16> %a6)
    %s7 = call <8 x i16> @llvm.sadd.sat.v8i16(<8 x i16> %s6, <8 x i16> %a7)
    ret <8 x i16> %s7
}")]
unsafe fn mix(a0: V, a1: V, a2: V, a3: V, a4: V, a5: V, a6: V, a7: V, k: V) -> V;

#[inline(never)]
fn filter(rows: &[V; 16], rounds: usize) -> [V; 16] {
    let [mut a, mut b, c, d, e, f, g, h, i, j, k, l, m, n, o, p] = *rows;
    for _ in 0..rounds {
        a = unsafe { mix(a, b, c, d, e, f, g, h, p) };
        b = unsafe { mix(i, j, k, l, m, n, o, p, a) };
    }
    [a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p]
}

fn main() {
    assert_eq!(filter(black_box(&[[100; 8]; 16]), black_box(1))[..2], [[700; 8], [702; 8]]);
}

//! `mulq` overwrites `rdx`, where the sixth operand may be.

use std::hint::black_box;

#[llvm_intrinsics::llvm_intrinsic(ir = "define void @checked(ptr %out, ptr %flag, ptr %a, ptr %b, i64 %i, i64 %j) {
    %pa = getelementptr i64, ptr %a, i64 %i
    %pb = getelementptr i64, ptr %b, i64 %j
    %x = load i64, ptr %pa
    %y = load i64, ptr %pb
    %m = call { i64, i1 } @llvm.umul.with.overflow.i64(i64 %x, i64 %y)
    %v = extractvalue { i64, i1 } %m, 0
    %c = extractvalue { i64, i1 } %m, 1
    store i64 %v, ptr %out
    store i1 %c, ptr %flag
    ret void
}")]
unsafe fn checked(out: *mut u64, flag: *mut u8, a: *const u64, b: *const u64, i: usize, j: usize);

#[inline(never)]
fn multiply_add(a: &[u64; 2], i: usize, addend: u64) -> u64 {
    let (mut product, mut flag) = (0, 0);
    unsafe { checked(&mut product, &mut flag, a.as_ptr(), a.as_ptr(), i, 1) };
    product + addend
}

fn main() {
    assert_eq!(multiply_add(black_box(&[6, 7]), black_box(0), black_box(1000)), 1042);
}

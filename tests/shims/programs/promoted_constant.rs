//! LLVM turns the constant into a global on aarch64.

#[llvm_intrinsics::llvm_intrinsic(ir = "define { <4 x i32>, i32 } @start(i32 %n) {
    %r = insertvalue { <4 x i32>, i32 } { <4 x i32> <i32 1, i32 2, i32 3, i32 4>, i32 poison }, i32 %n, 1
    ret { <4 x i32>, i32 } %r
}")]
unsafe fn start(n: u32) -> ([u32; 4], u32);

fn main() {
    assert_eq!(unsafe { start(9) }, ([1, 2, 3, 4], 9));
}

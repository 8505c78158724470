//! Only a trial shows that this instance needs `dotprod`.

#[llvm_intrinsics::llvm_intrinsic("llvm.aarch64.neon.sdot.v4i32.v16i8")]
unsafe fn dot(sum: [i32; 4], a: [i8; 16], b: [i8; 16]) -> [i32; 4];

fn main() {
    assert_eq!(unsafe { dot([1; 4], [2; 16], [-3; 16]) }, [-23; 4]);
}

//! Dirty upper halves make all later SSE code slow. Each shim here uses them only inside.

use std::arch::asm;
use std::hint::black_box;

use llvm_intrinsics::llvm_intrinsic;

#[llvm_intrinsic(features = "avx2", ir = "define void @in_scratch(ptr %p) {
    %x = load <8 x float>, ptr %p, align 4
    %y = fadd <8 x float> %x, %x
    store <8 x float> %y, ptr %p, align 4
    ret void
}")]
unsafe fn in_scratch(p: *mut f32);

#[llvm_intrinsic(features = "avx2", ir = "define <4 x float> @in_result(ptr %p) {
    %x = load volatile <8 x float>, ptr %p, align 4
    %y = shufflevector <8 x float> %x, <8 x float> poison, <4 x i32> <i32 0, i32 1, i32 2, i32 3>
    ret <4 x float> %y
}")]
unsafe fn in_result(p: *mut f32) -> [f32; 4];

#[llvm_intrinsic("llvm.sqrt.v16f32", features = "avx2", allow(slow_shim))]
unsafe fn naked(x: [f32; 16]) -> [f32; 16];

/// Bit 2 of XINUSE is for the upper halves of ymm0 to ymm15, and bit 6 for those of zmm0 to zmm15.
fn leaves_clean(call: &mut dyn FnMut()) -> bool {
    let in_use: u32;
    unsafe { asm!("vzeroupper", clobber_abi("C")) };
    black_box(call)();
    unsafe { asm!("xgetbv", in("ecx") 1, out("eax") in_use, out("edx") _) };
    in_use & 0x44 == 0
}

fn main() {
    let mut values = [4.0; 16];
    unsafe {
        assert!(leaves_clean(&mut || in_scratch(values.as_mut_ptr())));
        assert!(leaves_clean(&mut || values[15] = in_result(values.as_mut_ptr())[0]));
        assert!(leaves_clean(&mut || values[14] = naked(values)[8]));
    }
    assert_eq!((values[7], values[14], values[15]), (8.0, 2.0, 8.0));
}

unsafe extern "unadjusted" {
    #[link_name = "llvm.x86.sse41.round.ps"]
    fn round(a: Quad, mode: Word) -> Quad;
    #[link_name = "llvm.sqrt.f32"]
    fn root(x: i32) -> f32;
    #[link_name = "llvm.x86.sse2.pabs"]
    fn misspelt(x: u8);
    #[link_name = "llvm.bswap.i32"]
    fn allowed(x: u64) -> u64;
    #[link_name = "llvm.x86.addcarry.u32"]
    fn retired(carry: u8, a: u32, b: u32, sum: *mut u32) -> u8;
    #[link_name = "llvm.fabs.f32"]
    fn unknown(x: Generated) -> f32;
    #[link_name = "llvm.trap"]
    fn trap();
}

pub unsafe fn caller(a: Quad, mode: u32) -> Quad {
    unsafe { round(a, mode) }
}

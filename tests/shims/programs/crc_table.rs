//! The IR has no global, but the optimiser makes a table of its loop.

#[llvm_intrinsics::llvm_intrinsic(ir = "define i32 @crc(i32 %start) {
  entry:
    br label %loop
  loop:
    %c = phi i32 [%start, %entry], [%next, %loop]
    %i = phi i32 [0, %entry], [%j, %loop]
    %low = and i32 %c, 1
    %even = icmp eq i32 %low, 0
    %half = lshr i32 %c, 1
    %mixed = xor i32 %half, -306674912
    %next = select i1 %even, i32 %half, i32 %mixed
    %j = add i32 %i, 1
    %done = icmp eq i32 %j, 8
    br i1 %done, label %out, label %loop
  out:
    ret i32 %next
}")]
unsafe fn crc(start: u32) -> u32;

fn main() {
    assert_eq!(unsafe { crc(1) }, 0x7707_3096);
}

use llvm_intrinsics::llvm_intrinsic;

/// A loop for any vector length. In each round, the processor says how many numbers it takes.
#[llvm_intrinsic(
    ir = "define void @add(ptr %a, ptr %b, ptr %to, i64 %count) {
          entry:
            br label %step
          step:
            %left = phi i64 [ %count, %entry ], [ %later, %step ]
            %a_at = phi ptr [ %a, %entry ], [ %a_next, %step ]
            %b_at = phi ptr [ %b, %entry ], [ %b_next, %step ]
            %to_at = phi ptr [ %to, %entry ], [ %to_next, %step ]
            ; Lanes of 32 bits, in one register.
            %length = call i64 @llvm.riscv.vsetvli.i64(i64 %left, i64 2, i64 0)
            %x = call <vscale x 2 x i32> @llvm.riscv.vle.nxv2i32.p0.i64(<vscale x 2 x i32> poison, ptr %a_at, i64 %length)
            %y = call <vscale x 2 x i32> @llvm.riscv.vle.nxv2i32.p0.i64(<vscale x 2 x i32> poison, ptr %b_at, i64 %length)
            %sum = call <vscale x 2 x i32> @llvm.riscv.vsadd.nxv2i32.nxv2i32.i64(<vscale x 2 x i32> poison, <vscale x 2 x i32> %x, <vscale x 2 x i32> %y, i64 %length)
            call void @llvm.riscv.vse.nxv2i32.p0.i64(<vscale x 2 x i32> %sum, ptr %to_at, i64 %length)
            %a_next = getelementptr i32, ptr %a_at, i64 %length
            %b_next = getelementptr i32, ptr %b_at, i64 %length
            %to_next = getelementptr i32, ptr %to_at, i64 %length
            %later = sub i64 %left, %length
            %is_done = icmp eq i64 %later, 0
            br i1 %is_done, label %done, label %step
          done:
            ret void
          }",
    features = "v"
)]
unsafe fn add(a: *const i32, b: *const i32, to: *mut i32, count: u64);

/// Adds two arrays, and saturates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rvv(a: *const i32, b: *const i32, to: *mut i32, count: usize) {
    unsafe { add(a, b, to, count as u64) }
}

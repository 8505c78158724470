; The sums stay in a tile for the whole loop. LLVM gives each tile a register, and configures them once.
define void @tile_product(ptr %a, ptr %b, i64 %depth, ptr %sums) {
entry:
  %stride = shl i64 %depth, 6
  %zero = call x86_amx @llvm.x86.tilezero.internal(i16 16, i16 64)
  br label %step
step:
  %k = phi i64 [ 0, %entry ], [ %next, %step ]
  %so_far = phi x86_amx [ %zero, %entry ], [ %sum, %step ]
  %a_at = getelementptr [64 x i8], ptr %a, i64 %k
  %b_at = getelementptr [1024 x i8], ptr %b, i64 %k
  %left = call x86_amx @llvm.x86.tileloadd64.internal(i16 16, i16 64, ptr %a_at, i64 %stride)
  %right = call x86_amx @llvm.x86.tileloadd64.internal(i16 16, i16 64, ptr %b_at, i64 64)
  %sum = call x86_amx @llvm.x86.tdpbssd.internal(i16 16, i16 64, i16 64, x86_amx %so_far, x86_amx %left, x86_amx %right)
  %next = add i64 %k, 1
  %is_done = icmp eq i64 %next, %depth
  br i1 %is_done, label %done, label %step, !llvm.loop !0
done:
  call void @llvm.x86.tilestored64.internal(i16 16, i16 64, ptr %sums, i64 64, x86_amx %sum)
  ret void
}

; Unrolling would gain nothing, since each step waits for the sums.
!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.unroll.disable"}

; As LLVM 7 prints a module: with typed pointers, and the numbers of blocks only in comments.
%struct.node = type { %struct.node*, void (i8*, ...)*, <2 x i8 addrspace(1)*> }

@table = constant [1 x i8*] [i8* bitcast (i32 (i32)* @count to i8*)]
@same = alias i8, bitcast (i32 (i32)* @count to i8*)
@flag = global i1 icmp eq (i8** getelementptr ([1 x i8*], [1 x i8*]* @table, i32 0, inrange i32 0), i8** null)

define i32 @count(i32) {
  br label %2

; <label>:2:                                      ; preds = %2, %1
  %3 = phi i32 [ %0, %1 ], [ %4, %2 ]
  %4 = call i32 bitcast (void ()* @other to i32 (i32)*)(i32 %3)
  call void @llvm.dbg.value(metadata i32 %4, metadata !0, metadata !DIExpression())
  %5 = icmp eq i32 %4, 0
  br i1 %5, label %6, label %2

; <label>:6:                                      ; preds = %2
  ret i32 %4
}

declare void @other()
declare void @llvm.dbg.value(metadata, metadata, metadata)
declare void @llvm.prefetch(i8* nocapture readonly, i32, i32, i32)

!0 = !{}
^0 = module: (path: "a.o", hash: (0, 0, 0, 0, 0))

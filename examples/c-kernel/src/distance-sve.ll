; ModuleID = 'distance.c'
source_filename = "distance.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32"
target triple = "aarch64-unknown-linux-gnu"

; Function Attrs: nofree norecurse nosync nounwind memory(argmem: read) vscale_range(1,16)
define dso_local i32 @distance(ptr noundef readonly captures(none) %0, ptr noundef readonly captures(none) %1, i64 noundef %2) local_unnamed_addr #0 {
  %4 = icmp eq i64 %2, 0
  br i1 %4, label %72, label %5

5:                                                ; preds = %3
  %6 = tail call i64 @llvm.vscale.i64()
  %7 = shl nuw nsw i64 %6, 2
  %8 = icmp ult i64 %2, %7
  br i1 %8, label %69, label %9

9:                                                ; preds = %5
  %10 = icmp ult i64 %2, 32
  br i1 %10, label %44, label %11

11:                                               ; preds = %9
  %12 = and i64 %2, 31
  %13 = and i64 %2, -32
  br label %14

14:                                               ; preds = %14, %11
  %15 = phi i64 [ 0, %11 ], [ %36, %14 ]
  %16 = phi <16 x i32> [ zeroinitializer, %11 ], [ %34, %14 ]
  %17 = phi <16 x i32> [ zeroinitializer, %11 ], [ %35, %14 ]
  %18 = getelementptr inbounds nuw i8, ptr %0, i64 %15
  %19 = getelementptr inbounds nuw i8, ptr %18, i64 16
  %20 = load <16 x i8>, ptr %18, align 1, !tbaa !8
  %21 = load <16 x i8>, ptr %19, align 1, !tbaa !8
  %22 = zext <16 x i8> %20 to <16 x i32>
  %23 = zext <16 x i8> %21 to <16 x i32>
  %24 = getelementptr inbounds nuw i8, ptr %1, i64 %15
  %25 = getelementptr inbounds nuw i8, ptr %24, i64 16
  %26 = load <16 x i8>, ptr %24, align 1, !tbaa !8
  %27 = load <16 x i8>, ptr %25, align 1, !tbaa !8
  %28 = zext <16 x i8> %26 to <16 x i32>
  %29 = zext <16 x i8> %27 to <16 x i32>
  %30 = sub nsw <16 x i32> %22, %28
  %31 = sub nsw <16 x i32> %23, %29
  %32 = tail call <16 x i32> @llvm.abs.v16i32(<16 x i32> %30, i1 true)
  %33 = tail call <16 x i32> @llvm.abs.v16i32(<16 x i32> %31, i1 true)
  %34 = add <16 x i32> %32, %16
  %35 = add <16 x i32> %33, %17
  %36 = add nuw i64 %15, 32
  %37 = icmp eq i64 %36, %13
  br i1 %37, label %38, label %14, !llvm.loop !9

38:                                               ; preds = %14
  %39 = add <16 x i32> %35, %34
  %40 = tail call i32 @llvm.vector.reduce.add.v16i32(<16 x i32> %39)
  %41 = icmp eq i64 %2, %13
  br i1 %41, label %72, label %42

42:                                               ; preds = %38
  %43 = icmp samesign ult i64 %12, %7
  br i1 %43, label %69, label %44, !prof !13

44:                                               ; preds = %9, %42
  %45 = phi i64 [ %13, %42 ], [ 0, %9 ]
  %46 = phi i32 [ %40, %42 ], [ 0, %9 ]
  %47 = tail call i64 @llvm.vscale.i64()
  %48 = shl nuw nsw i64 %47, 2
  %49 = sub nsw i64 0, %48
  %50 = and i64 %2, %49
  %51 = insertelement <vscale x 4 x i32> zeroinitializer, i32 %46, i64 0
  br label %52

52:                                               ; preds = %52, %44
  %53 = phi i64 [ %45, %44 ], [ %64, %52 ]
  %54 = phi <vscale x 4 x i32> [ %51, %44 ], [ %63, %52 ]
  %55 = getelementptr inbounds nuw i8, ptr %0, i64 %53
  %56 = load <vscale x 4 x i8>, ptr %55, align 1, !tbaa !8
  %57 = zext <vscale x 4 x i8> %56 to <vscale x 4 x i32>
  %58 = getelementptr inbounds nuw i8, ptr %1, i64 %53
  %59 = load <vscale x 4 x i8>, ptr %58, align 1, !tbaa !8
  %60 = zext <vscale x 4 x i8> %59 to <vscale x 4 x i32>
  %61 = sub nsw <vscale x 4 x i32> %57, %60
  %62 = tail call <vscale x 4 x i32> @llvm.abs.nxv4i32(<vscale x 4 x i32> %61, i1 true)
  %63 = add <vscale x 4 x i32> %62, %54
  %64 = add nuw i64 %53, %48
  %65 = icmp eq i64 %64, %50
  br i1 %65, label %66, label %52, !llvm.loop !14

66:                                               ; preds = %52
  %67 = tail call i32 @llvm.vector.reduce.add.nxv4i32(<vscale x 4 x i32> %63)
  %68 = icmp eq i64 %2, %50
  br i1 %68, label %72, label %69

69:                                               ; preds = %5, %42, %66
  %70 = phi i64 [ 0, %5 ], [ %13, %42 ], [ %50, %66 ]
  %71 = phi i32 [ 0, %5 ], [ %40, %42 ], [ %67, %66 ]
  br label %74

72:                                               ; preds = %74, %38, %66, %3
  %73 = phi i32 [ 0, %3 ], [ %67, %66 ], [ %40, %38 ], [ %85, %74 ]
  ret i32 %73

74:                                               ; preds = %69, %74
  %75 = phi i64 [ %86, %74 ], [ %70, %69 ]
  %76 = phi i32 [ %85, %74 ], [ %71, %69 ]
  %77 = getelementptr inbounds nuw i8, ptr %0, i64 %75
  %78 = load i8, ptr %77, align 1, !tbaa !8
  %79 = zext i8 %78 to i32
  %80 = getelementptr inbounds nuw i8, ptr %1, i64 %75
  %81 = load i8, ptr %80, align 1, !tbaa !8
  %82 = zext i8 %81 to i32
  %83 = sub nsw i32 %79, %82
  %84 = tail call i32 @llvm.abs.i32(i32 %83, i1 true)
  %85 = add i32 %84, %76
  %86 = add nuw i64 %75, 1
  %87 = icmp eq i64 %86, %2
  br i1 %87, label %72, label %74, !llvm.loop !15
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare i32 @llvm.abs.i32(i32, i1 immarg) #1

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare i64 @llvm.vscale.i64() #2

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare <16 x i32> @llvm.abs.v16i32(<16 x i32>, i1 immarg) #2

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare i32 @llvm.vector.reduce.add.v16i32(<16 x i32>) #2

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare <vscale x 4 x i32> @llvm.abs.nxv4i32(<vscale x 4 x i32>, i1 immarg) #2

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare i32 @llvm.vector.reduce.add.nxv4i32(<vscale x 4 x i32>) #2

attributes #0 = { nofree norecurse nosync nounwind memory(argmem: read) vscale_range(1,16) "frame-pointer"="non-leaf-no-reserve" "no-builtins" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="generic" "target-features"="+fp-armv8,+fullfp16,+neon,+outline-atomics,+sve,+v8a,-fmv" }
attributes #1 = { mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #2 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }

!llvm.module.flags = !{!0, !1, !2, !3}
!llvm.errno.tbaa = !{!4}

!0 = !{i32 1, !"wchar_size", i32 4}
!1 = !{i32 8, !"PIC Level", i32 2}
!2 = !{i32 7, !"PIE Level", i32 2}
!3 = !{i32 7, !"frame-pointer", i32 4}
!4 = !{!5, !5, i64 0}
!5 = !{!"int", !6, i64 0}
!6 = !{!"omnipotent char", !7, i64 0}
!7 = !{!"Simple C/C++ TBAA"}
!8 = !{!6, !6, i64 0}
!9 = distinct !{!9, !10, !11, !12}
!10 = !{!"llvm.loop.mustprogress"}
!11 = !{!"llvm.loop.isvectorized", i32 1}
!12 = !{!"llvm.loop.unroll.runtime.disable"}
!13 = !{!"branch_weights", i32 4, i32 28}
!14 = distinct !{!14, !10, !11, !12}
!15 = distinct !{!15, !10, !12, !11}

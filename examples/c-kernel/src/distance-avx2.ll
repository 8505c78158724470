; ModuleID = 'distance.c'
source_filename = "distance.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

; Function Attrs: nofree norecurse nosync nounwind memory(argmem: read)
define dso_local i32 @distance(ptr noundef readonly captures(none) %0, ptr noundef readonly captures(none) %1, i64 noundef %2) local_unnamed_addr #0 {
  %4 = icmp eq i64 %2, 0
  br i1 %4, label %89, label %5

5:                                                ; preds = %3
  %6 = icmp ult i64 %2, 8
  br i1 %6, label %86, label %7

7:                                                ; preds = %5
  %8 = icmp ult i64 %2, 32
  br i1 %8, label %64, label %9

9:                                                ; preds = %7
  %10 = and i64 %2, 24
  %11 = and i64 %2, -32
  br label %12

12:                                               ; preds = %12, %9
  %13 = phi i64 [ 0, %9 ], [ %54, %12 ]
  %14 = phi <8 x i32> [ zeroinitializer, %9 ], [ %50, %12 ]
  %15 = phi <8 x i32> [ zeroinitializer, %9 ], [ %51, %12 ]
  %16 = phi <8 x i32> [ zeroinitializer, %9 ], [ %52, %12 ]
  %17 = phi <8 x i32> [ zeroinitializer, %9 ], [ %53, %12 ]
  %18 = getelementptr inbounds nuw i8, ptr %0, i64 %13
  %19 = getelementptr inbounds nuw i8, ptr %18, i64 8
  %20 = getelementptr inbounds nuw i8, ptr %18, i64 16
  %21 = getelementptr inbounds nuw i8, ptr %18, i64 24
  %22 = load <8 x i8>, ptr %18, align 1, !tbaa !7
  %23 = load <8 x i8>, ptr %19, align 1, !tbaa !7
  %24 = load <8 x i8>, ptr %20, align 1, !tbaa !7
  %25 = load <8 x i8>, ptr %21, align 1, !tbaa !7
  %26 = zext <8 x i8> %22 to <8 x i32>
  %27 = zext <8 x i8> %23 to <8 x i32>
  %28 = zext <8 x i8> %24 to <8 x i32>
  %29 = zext <8 x i8> %25 to <8 x i32>
  %30 = getelementptr inbounds nuw i8, ptr %1, i64 %13
  %31 = getelementptr inbounds nuw i8, ptr %30, i64 8
  %32 = getelementptr inbounds nuw i8, ptr %30, i64 16
  %33 = getelementptr inbounds nuw i8, ptr %30, i64 24
  %34 = load <8 x i8>, ptr %30, align 1, !tbaa !7
  %35 = load <8 x i8>, ptr %31, align 1, !tbaa !7
  %36 = load <8 x i8>, ptr %32, align 1, !tbaa !7
  %37 = load <8 x i8>, ptr %33, align 1, !tbaa !7
  %38 = zext <8 x i8> %34 to <8 x i32>
  %39 = zext <8 x i8> %35 to <8 x i32>
  %40 = zext <8 x i8> %36 to <8 x i32>
  %41 = zext <8 x i8> %37 to <8 x i32>
  %42 = sub nsw <8 x i32> %26, %38
  %43 = sub nsw <8 x i32> %27, %39
  %44 = sub nsw <8 x i32> %28, %40
  %45 = sub nsw <8 x i32> %29, %41
  %46 = tail call <8 x i32> @llvm.abs.v8i32(<8 x i32> %42, i1 true)
  %47 = tail call <8 x i32> @llvm.abs.v8i32(<8 x i32> %43, i1 true)
  %48 = tail call <8 x i32> @llvm.abs.v8i32(<8 x i32> %44, i1 true)
  %49 = tail call <8 x i32> @llvm.abs.v8i32(<8 x i32> %45, i1 true)
  %50 = add <8 x i32> %46, %14
  %51 = add <8 x i32> %47, %15
  %52 = add <8 x i32> %48, %16
  %53 = add <8 x i32> %49, %17
  %54 = add nuw i64 %13, 32
  %55 = icmp eq i64 %54, %11
  br i1 %55, label %56, label %12, !llvm.loop !8

56:                                               ; preds = %12
  %57 = add <8 x i32> %51, %50
  %58 = add <8 x i32> %52, %57
  %59 = add <8 x i32> %53, %58
  %60 = tail call i32 @llvm.vector.reduce.add.v8i32(<8 x i32> %59)
  %61 = icmp eq i64 %2, %11
  br i1 %61, label %89, label %62

62:                                               ; preds = %56
  %63 = icmp eq i64 %10, 0
  br i1 %63, label %86, label %64, !prof !12

64:                                               ; preds = %7, %62
  %65 = phi i64 [ %11, %62 ], [ 0, %7 ]
  %66 = phi i32 [ %60, %62 ], [ 0, %7 ]
  %67 = and i64 %2, -8
  %68 = insertelement <8 x i32> <i32 poison, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0>, i32 %66, i64 0
  br label %69

69:                                               ; preds = %69, %64
  %70 = phi i64 [ %65, %64 ], [ %81, %69 ]
  %71 = phi <8 x i32> [ %68, %64 ], [ %80, %69 ]
  %72 = getelementptr inbounds nuw i8, ptr %0, i64 %70
  %73 = load <8 x i8>, ptr %72, align 1, !tbaa !7
  %74 = zext <8 x i8> %73 to <8 x i32>
  %75 = getelementptr inbounds nuw i8, ptr %1, i64 %70
  %76 = load <8 x i8>, ptr %75, align 1, !tbaa !7
  %77 = zext <8 x i8> %76 to <8 x i32>
  %78 = sub nsw <8 x i32> %74, %77
  %79 = tail call <8 x i32> @llvm.abs.v8i32(<8 x i32> %78, i1 true)
  %80 = add <8 x i32> %79, %71
  %81 = add nuw i64 %70, 8
  %82 = icmp eq i64 %81, %67
  br i1 %82, label %83, label %69, !llvm.loop !13

83:                                               ; preds = %69
  %84 = tail call i32 @llvm.vector.reduce.add.v8i32(<8 x i32> %80)
  %85 = icmp eq i64 %2, %67
  br i1 %85, label %89, label %86

86:                                               ; preds = %5, %62, %83
  %87 = phi i64 [ 0, %5 ], [ %11, %62 ], [ %67, %83 ]
  %88 = phi i32 [ 0, %5 ], [ %60, %62 ], [ %84, %83 ]
  br label %91

89:                                               ; preds = %91, %56, %83, %3
  %90 = phi i32 [ 0, %3 ], [ %84, %83 ], [ %60, %56 ], [ %102, %91 ]
  ret i32 %90

91:                                               ; preds = %86, %91
  %92 = phi i64 [ %103, %91 ], [ %87, %86 ]
  %93 = phi i32 [ %102, %91 ], [ %88, %86 ]
  %94 = getelementptr inbounds nuw i8, ptr %0, i64 %92
  %95 = load i8, ptr %94, align 1, !tbaa !7
  %96 = zext i8 %95 to i32
  %97 = getelementptr inbounds nuw i8, ptr %1, i64 %92
  %98 = load i8, ptr %97, align 1, !tbaa !7
  %99 = zext i8 %98 to i32
  %100 = sub nsw i32 %96, %99
  %101 = tail call i32 @llvm.abs.i32(i32 %100, i1 true)
  %102 = add i32 %101, %93
  %103 = add nuw i64 %92, 1
  %104 = icmp eq i64 %103, %2
  br i1 %104, label %89, label %91, !llvm.loop !14
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare i32 @llvm.abs.i32(i32, i1 immarg) #1

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare <8 x i32> @llvm.abs.v8i32(<8 x i32>, i1 immarg) #2

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare i32 @llvm.vector.reduce.add.v8i32(<8 x i32>) #2

attributes #0 = { nofree norecurse nosync nounwind memory(argmem: read) "min-legal-vector-width"="0" "no-builtins" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64-v3" "target-features"="+avx,+avx2,+bmi,+bmi2,+cmov,+crc32,+cx16,+cx8,+f16c,+fma,+fxsr,+lzcnt,+mmx,+movbe,+popcnt,+sahf,+sse,+sse2,+sse3,+sse4.1,+sse4.2,+ssse3,+x87,+xsave" }
attributes #1 = { mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #2 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }

!llvm.module.flags = !{!0, !1, !2}
!llvm.errno.tbaa = !{!3}

!0 = !{i32 1, !"wchar_size", i32 4}
!1 = !{i32 8, !"PIC Level", i32 2}
!2 = !{i32 7, !"PIE Level", i32 2}
!3 = !{!4, !4, i64 0}
!4 = !{!"int", !5, i64 0}
!5 = !{!"omnipotent char", !6, i64 0}
!6 = !{!"Simple C/C++ TBAA"}
!7 = !{!5, !5, i64 0}
!8 = distinct !{!8, !9, !10, !11}
!9 = !{!"llvm.loop.mustprogress"}
!10 = !{!"llvm.loop.isvectorized", i32 1}
!11 = !{!"llvm.loop.unroll.runtime.disable"}
!12 = !{!"branch_weights", i32 8, i32 24}
!13 = distinct !{!13, !9, !10, !11}
!14 = distinct !{!14, !9, !11, !10}

; Every instruction and every kind of statement, in a module that LLVM 22 accepts.
source_filename = "a; b.c"
target datalayout = "e-m:e-i64:64"
target triple = "x86_64-pc-windows-msvc"
module asm ".globl }"

$"in comdat" = comdat any
%pair = type { i8, %"inner one" }
%"inner one" = type <{ [2 x <4 x float>], ptr addrspace(3) }>
%hidden = type opaque

@text = private unnamed_addr constant [3 x i8] c"};\00", section ".s", align 1
@outside = external thread_local(initialexec) global i32
@table = internal global { ptr, i64, <2 x i8> } {
  ptr getelementptr inbounds inrange(-8, 8) (i8, ptr @text, i64 1),
  i64 sub (i64 ptrtoint (ptr @text to i64), i64 u0xFF),
  <2 x i8> splat (i8 -1) }, comdat($"in comdat"), !note !{}
@other = weak_odr alias i8, getelementptr (i8, ptr @text, i64 1)
@chosen = ifunc void (), ptr @resolver

declare !note !{} i32 @printf(ptr noundef captures(none), ...) nounwind
declare i32 @personality(...)
declare void @llvm.donothing()
declare i64 @llvm.read_register.i64(metadata)
define ptr @resolver() prefix { i32 } { i32 1 } { ret ptr null }

define internal cc 10 noundef range(i32 0, 9) i32 @numbers(i32, float %f, <4 x i32> %v) #0 "own" {
  %2 = add nuw nsw i32 %0, 1
  sub i32 %2, 1 /* } */
  %4 = mul i32 %3, 2
  %a = udiv exact i32 %4, 3   %b = sdiv i32 %a, 3   %c = urem i32 %b, 3   %d = srem i32 %c, 3
  %e = shl i32 %d, 1   %g = lshr i32 %e, 1   %h = ashr i32 %g, 1
  %i = and i32 %h, 1   %j = or disjoint i32 %i, 2   %k = xor i32 %j, -1
  %l = fneg fast float %f   %m = fadd float %l, 1.000000e+00   %n = fsub float %m, 0x3FF0000000000000
  %o = fmul nnan ninf float %n, %n   %p = fdiv float %o, %o   %q = frem float %p, %p
  %less = icmp samesign ult i32 %k, 9
  %same = fcmp nsz oeq float %q, -0.0
  %r = select i1 %less, i32 %k, i32 poison
  %s = freeze i32 %r
  %t = extractelement <4 x i32> %v, i64 0
  %u = insertelement <4 x i32> %v, i32 %t, i64 1
  %w = shufflevector <4 x i32> %u, <4 x i32> undef, <2 x i32> <i32 0, i32 poison>
  %x = insertvalue { i32, [1 x i32] } zeroinitializer, i32 %s, 1, 0
  %y = extractvalue { i32, [1 x i32] } %x, 1, 0, !note !{}
  br i1 %same, label %5, label %"the end"
  switch i32 %y, label %"the end" [
    i32 0, label %5
    i32 1, label %"the end"
  ]
"the end":
  %z = phi i32 [ 0, %1 ], [ %y, %5 ], [ %y, %5 ], !note !{}
  ret i32 %z
}

define void @casts(i32 %i, float %f, ptr %p) {
  %a = trunc nuw i32 %i to i8   %b = zext nneg i32 %i to i64   %c = sext i32 %i to i64
  %d = fptrunc float %f to half   %e = fpext float %f to x86_fp80
  %g = fptoui float %f to i8   %h = fptosi float %f to i8
  %j = uitofp i32 %i to bfloat   %k = sitofp i32 %i to double
  %l = ptrtoint ptr %p to i64   %m = ptrtoaddr ptr %p to i64   %n = inttoptr i64 %l to ptr
  %o = bitcast float %f to <2 x i16>   %q = addrspacecast ptr %p to ptr addrspace(1)
  %r = va_arg ptr %p, i32
  indirectbr ptr blockaddress(@casts, %last), [label %last]
last:
  unreachable
}

define void @memory(ptr align 8 dereferenceable(8) %p, <vscale x 2 x i64> %s) {
  %slot = alloca %pair, i32 2, align 16, addrspace(0)
  %field = getelementptr inbounds nuw %pair, ptr %slot, i64 0, i32 1, !note !{}
  %word = load atomic volatile i64, ptr %p syncscope("singlethread") acquire, align 8
  store i64 %word, ptr %field, align 1
  %old = atomicrmw or ptr %p, i64 1 seq_cst
  %both = cmpxchg weak ptr %p, i64 %old, i64 0 acq_rel monotonic, align 8
  fence release
  ret void
}

define void @calls(ptr %f) personality ptr @personality !dbg !4 {
entry:
  %n = tail call i32 (ptr, ...) @printf(ptr nonnull @text, i1 true) #0 [ "deopt"(i32 1) ], !dbg !8
    #dbg_value(i32 %n, !9, !DIExpression(DW_OP_plus_uconst, 1), !8)
  %sp = call i64 @llvm.read_register.i64(metadata !{!"rsp"}), !dbg !DILocation(line: 0, scope: !4)
  callbr void asm sideeffect inteldialect "jmp ${0:l}\0A", "!i"() to label %next [label %done]
next:
  invoke void %f()
          to label %done unwind label %landing, !dbg !7
landing:
  %thrown = landingpad { ptr, i32 }
          cleanup
          catch ptr null
          filter [0 x ptr] zeroinitializer
  resume { ptr, i32 } %thrown
done:
  ret void
}

define void @funclets() personality ptr @personality {
  invoke void @llvm.donothing() to label %done unwind label %clean
clean:
  %pad = cleanuppad within none []
  cleanupret from %pad unwind label %choose
choose:
  %switch = catchswitch within none [label %handler] unwind to caller
handler:
  %caught = catchpad within %switch [ptr null, i32 64]
  catchret from %caught to label %done
done:
  ret void
}

attributes #0 = { alignstack=8 memory(read, argmem: none) "target-features"="+avx2" }

!llvm.dbg.cu = !{!1}
!llvm.module.flags = !{!0}
!9 = !DILocalVariable(name: "n", scope: !5, file: !2, line: 21)
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_Rust, file: !2, isOptimized: false)
!2 = !DIFile(filename: "caf\C3\A9\\).rs", directory: "src")
!3 = !DINamespace(name: "kit", scope: null)
!4 = distinct !DISubprogram(name: "calls", scope: !3, file: !2, line: 10, type: !10,
  flags: DIFlagPrototyped | DIFlagNoReturn, spFlags: DISPFlagDefinition, unit: !1)
!5 = distinct !DISubprogram(name: " line: 9,", file: !2, line: 20, type: !10, spFlags: DISPFlagDefinition, unit: !1)
!6 = distinct !DILexicalBlock(scope: !5, file: !2, line: 21)
!7 = !DILocation(line: 11, column: 5, scope: !4)
!8 = !DILocation(line: 22, scope: !6, inlinedAt: !7)
!10 = !DISubroutineType(types: !{null})

; What LLVM 23 has and LLVM 22 has not, exactly as the printer writes it.
source_filename = "llvm-23.ll"
target datalayout = "e-ve"

module asm "plain"
module asm(target_features: "+sse4.2", target_cpu: "znver3")
    "first"
    ""
    "third"
module asm(target_cpu: "x86-64")
    "other"

@byte = global b8 -1
@bit = global b1 -1
@zero = global b32 0
@wide = global b200 -123456789012345678901234567890
@string = global [3 x b8] c"ab\00"
@data = global [2 x b16] [b16 1, b16 -1]
@odd = global [2 x b7] [b7 1, b7 poison]
@lanes = global <2 x b32> <b32 1, b32 2>
@splat = global <4 x b128> splat (b128 3)
@address = global b64 bitcast (ptr @byte to b64)
@tenth = global { half, float, x86_fp80, fp128 } { half 0xH2E66, float 0x3FB99999A0000000, x86_fp80 0xK3FFBCCCCCCCCCCCCCCCD, fp128 0xL999999999999999A3FFB999999999999 }
@pair = global ppc_fp128 0xM3FB999999999999ABC5999999999999A
@special = global [4 x float] [float 0x7FF0000000000000, float 0xFFF8000000000000, float 0x7FF8000020000000, float 0xFFF0000240000000]
@known = global i8 0, !guid !0

declare void @dead(ptr dead_on_return, ptr dead_on_return(16)) #0

declare void @flush() #1

declare void @flush_float() #2

declare void @flush_both() #3

define <vscale x 2 x b8> @bytes(ptr %p, i1 %c) align 4 prefalign(32) {
  %b = load b64, ptr %p, align 8
  %q = bitcast b64 %b to ptr
  %v = bitcast ptr %q to <2 x b32>
  %f = bitcast <2 x b32> %v to double
  %s = select i1 %c, b64 %b, b64 7
  store b64 %s, ptr %p, align 8
  ret <vscale x 2 x b8> splat (b8 3)
}

define void @operations(ptr %p, i32 %n) {
  %a = atomicrmw fmaximumnum ptr %p, float 1.000000e+00 seq_cst, align 4
  %b = atomicrmw fminimumnum ptr %p, double 1.000000e+00 acquire, align 8
  %c = atomicrmw volatile elementwise fadd ptr %p, <2 x float> zeroinitializer monotonic, align 8
  %d = atomicrmw elementwise xchg ptr %p, <2 x ptr> zeroinitializer monotonic, align 16
  %e = atomicrmw add ptr %p, <2 x i32> splat (i32 1) monotonic, align 8
  %f = sitofp nnan nsz i32 %n to float
  %g = uitofp fast nneg i32 %n to float
  ret void
}

attributes #0 = { flatten noinline noipa nooutline memory(read, target_mem0: none, target_mem1: none) }
attributes #1 = { denormal_fpenv(preservesign|dynamic) }
attributes #2 = { denormal_fpenv(float: positivezero) }
attributes #3 = { denormal_fpenv(dynamic, float: ieee) }

!llvm.dbg.cu = !{!1}
!llvm.module.flags = !{!2}
!types = !{!3, !4}

!0 = !{i64 1234567890123}
!1 = distinct !DICompileUnit(sourceLanguageName: DW_LNAME_HIP, file: !5, isOptimized: false, runtimeVersion: 0, emissionKind: FullDebug, dialect: DW_LLVM_LANG_DIALECT_tile)
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !DIBasicType(name: "word", scope: !6, file: !5, line: 7, size: 16, encoding: DW_ATE_unsigned)
!4 = !DIFixedPointType(name: "cents", scope: !6, file: !5, line: 8, size: 32, encoding: DW_ATE_signed_fixed, kind: Decimal, factor: -2)
!5 = !DIFile(filename: "a.hip", directory: ".")
!6 = !DINamespace(name: "units", scope: null)

; Equal functions with debug info of their own, and one without.

define i32 @described(i32 %x) !dbg !4 {
    #dbg_value(i32 %x, !5, !DIExpression(), !6)
  %y = mul i32 %x, 3, !dbg !6
  %z = add i32 %y, 1, !dbg !6
  ret i32 %z, !dbg !6
}

define i32 @also_described(i32 %x) !dbg !7 {
  %y = mul i32 %x, 3, !dbg !8
  %z = add i32 %y, 1, !dbg !8
  ret i32 %z, !dbg !8
}

define internal i32 @bare(i32 %x) {
  %y = mul i32 %x, 3
  %z = add i32 %y, 1
  ret i32 %z
}

; The call needs no location while its callee has no debug info.
define i32 @caller() !dbg !9 {
  %x = call i32 @bare(i32 1)
  ret i32 %x
}

define weak_odr i32 @moved(i32 %x) !dbg !10 {
    #dbg_value(i32 %x, !11, !DIExpression(), !12)
  %y = mul i32 %x, 5, !dbg !12
  %z = add i32 %y, 1, !dbg !12
  %w = xor i32 %z, %x, !dbg !12
  %v = shl i32 %w, 1, !dbg !12
  ret i32 %v, !dbg !12
}

define weak_odr i32 @like_moved(i32 %x) {
  %y = mul i32 %x, 5
  %z = add i32 %y, 1
  %w = xor i32 %z, %x
  %v = shl i32 %w, 1
  ret i32 %v
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "twins.c", directory: ".")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !DISubroutineType(types: !{})
!4 = distinct !DISubprogram(name: "described", file: !1, line: 1, type: !3, spFlags: DISPFlagDefinition, unit: !0)
!5 = !DILocalVariable(name: "x", arg: 1, scope: !4)
!6 = !DILocation(line: 1, scope: !4)
!7 = distinct !DISubprogram(name: "also_described", file: !1, line: 2, type: !3, spFlags: DISPFlagDefinition, unit: !0)
!8 = !DILocation(line: 2, scope: !7)
!9 = distinct !DISubprogram(name: "caller", file: !1, line: 3, type: !3, spFlags: DISPFlagDefinition, unit: !0)
!10 = distinct !DISubprogram(name: "moved", file: !1, line: 4, type: !3, spFlags: DISPFlagDefinition, unit: !0)
!11 = !DILocalVariable(name: "x", arg: 1, scope: !10)
!12 = !DILocation(line: 4, scope: !10)

; ModuleID = '<stdin>'
source_filename = "tally.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@greeting = dso_local constant [7 x i8] c"h\C3\A9llo\00", align 1, !dbg !0
@weights = internal unnamed_addr constant [3 x double] [double 5.000000e-01, double 2.000000e+00, double -1.250000e+00], align 16, !dbg !11

; Function Attrs: nounwind uwtable
define dso_local double @total(ptr nofree noundef readonly captures(address_is_null) %first, i32 noundef %mode) local_unnamed_addr #0 !dbg !34 {
entry:
    #dbg_value(ptr %first, !48, !DIExpression(), !53)
    #dbg_value(i32 %mode, !49, !DIExpression(), !53)
    #dbg_value(double 0.000000e+00, !50, !DIExpression(), !53)
    #dbg_value(ptr %first, !51, !DIExpression(), !54)
  %tobool.not7 = icmp eq ptr %first, null, !dbg !55
  br i1 %tobool.not7, label %for.cond.cleanup, label %for.body, !dbg !56

for.cond.cleanup:                                 ; preds = %for.body, %entry
  %sum.0.lcssa = phi double [ 0.000000e+00, %entry ], [ %add, %for.body ], !dbg !53
  switch i32 %mode, label %cleanup [
    i32 -1, label %sw.bb
    i32 200, label %sw.bb1
  ], !dbg !57

for.body:                                         ; preds = %entry, %for.body
  %t.09 = phi ptr [ %3, %for.body ], [ %first, %entry ]
  %sum.08 = phi double [ %add, %for.body ], [ 0.000000e+00, %entry ]
    #dbg_value(ptr %t.09, !51, !DIExpression(), !54)
    #dbg_value(double %sum.08, !50, !DIExpression(), !53)
    #dbg_value(ptr %t.09, !58, !DIExpression(), !63)
  %kind.i = getelementptr inbounds nuw i8, ptr %t.09, i64 16, !dbg !66
  %bf.load.i = load i8, ptr %kind.i, align 8, !dbg !66
  %bf.clear.i = and i8 %bf.load.i, 7, !dbg !66
  %0 = urem i8 %bf.clear.i, 3, !dbg !67
  %idxprom.i = zext nneg i8 %0 to i64, !dbg !68
  %arrayidx.i = getelementptr inbounds nuw [8 x i8], ptr @weights, i64 %idxprom.i, !dbg !68
  %1 = load double, ptr %arrayidx.i, align 8, !dbg !68, !tbaa !69
  %count.i = getelementptr inbounds nuw i8, ptr %t.09, i64 8, !dbg !71
  %2 = load i64, ptr %count.i, align 8, !dbg !71, !tbaa !72
  %conv.i = sitofp i64 %2 to double, !dbg !77
  %mul.i = fmul double %1, %conv.i, !dbg !78
  %add = fadd double %sum.08, %mul.i, !dbg !79
    #dbg_value(double %add, !50, !DIExpression(), !53)
  %3 = load ptr, ptr %t.09, align 8, !dbg !80, !tbaa !81
    #dbg_value(ptr %3, !51, !DIExpression(), !54)
  %tobool.not = icmp eq ptr %3, null, !dbg !82
  br i1 %tobool.not, label %for.cond.cleanup, label %for.body, !dbg !83, !llvm.loop !84

sw.bb:                                            ; preds = %for.cond.cleanup
  tail call void (ptr, ...) @report(ptr noundef nonnull @greeting, double noundef %sum.0.lcssa) #2, !dbg !89
  br label %cleanup, !dbg !91

sw.bb1:                                           ; preds = %for.cond.cleanup
  %fneg = fneg double %sum.0.lcssa, !dbg !92
  br label %cleanup, !dbg !93

cleanup:                                          ; preds = %sw.bb, %for.cond.cleanup, %sw.bb1
  %retval.0 = phi double [ %fneg, %sw.bb1 ], [ %sum.0.lcssa, %for.cond.cleanup ], [ %sum.0.lcssa, %sw.bb ], !dbg !53
  ret double %retval.0, !dbg !94
}

declare !dbg !95 void @report(ptr noundef, ...) local_unnamed_addr #1

attributes #0 = { nounwind uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #1 = { "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #2 = { nounwind }

!llvm.dbg.cu = !{!2}
!llvm.module.flags = !{!23, !24, !25, !26, !27, !28}
!llvm.errno.tbaa = !{!29}

!0 = !DIGlobalVariableExpression(var: !1, expr: !DIExpression())
!1 = distinct !DIGlobalVariable(name: "greeting", scope: !2, file: !3, line: 10, type: !18, isLocal: false, isDefinition: true)
!2 = distinct !DICompileUnit(language: DW_LANG_C11, file: !3, isOptimized: true, runtimeVersion: 0, emissionKind: FullDebug, enums: !4, globals: !10, splitDebugInlining: false, nameTableKind: None)
!3 = !DIFile(filename: "tally.c", directory: ".", checksumkind: CSK_MD5, checksum: "59497721f6cafe5825beb613ac91dad4")
!4 = !{!5}
!5 = !DICompositeType(tag: DW_TAG_enumeration_type, file: !3, line: 8, baseType: !6, size: 32, elements: !7)
!6 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!7 = !{!8, !9}
!8 = !DIEnumerator(name: "WORDS", value: -1)
!9 = !DIEnumerator(name: "LINES", value: 200)
!10 = !{!0, !11}
!11 = !DIGlobalVariableExpression(var: !12, expr: !DIExpression())
!12 = distinct !DIGlobalVariable(name: "weights", scope: !2, file: !3, line: 11, type: !13, isLocal: true, isDefinition: true)
!13 = !DICompositeType(tag: DW_TAG_array_type, baseType: !14, size: 192, elements: !16)
!14 = !DIDerivedType(tag: DW_TAG_const_type, baseType: !15)
!15 = !DIBasicType(name: "double", size: 64, encoding: DW_ATE_float)
!16 = !{!17}
!17 = !DISubrange(count: 3)
!18 = !DICompositeType(tag: DW_TAG_array_type, baseType: !19, size: 56, elements: !21)
!19 = !DIDerivedType(tag: DW_TAG_const_type, baseType: !20)
!20 = !DIBasicType(name: "char", size: 8, encoding: DW_ATE_signed_char)
!21 = !{!22}
!22 = !DISubrange(count: 7)
!23 = !{i32 7, !"Dwarf Version", i32 5}
!24 = !{i32 2, !"Debug Info Version", i32 3}
!25 = !{i32 8, !"PIC Level", i32 2}
!26 = !{i32 7, !"PIE Level", i32 2}
!27 = !{i32 7, !"uwtable", i32 2}
!28 = !{i32 7, !"debug-info-assignment-tracking", i1 true}
!29 = !{!30, !31, i64 0}
!30 = !{!"__libc_errno", !31, i64 0}
!31 = !{!"int", !32, i64 0}
!32 = !{!"omnipotent char", !33, i64 0}
!33 = !{!"Simple C/C++ TBAA"}
!34 = distinct !DISubprogram(name: "total", scope: !3, file: !3, line: 17, type: !35, scopeLine: 17, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !2, retainedNodes: !47, keyInstructions: true)
!35 = !DISubroutineType(types: !36)
!36 = !{!15, !37, !6}
!37 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !38, size: 64)
!38 = !DIDerivedType(tag: DW_TAG_const_type, baseType: !39)
!39 = distinct !DICompositeType(tag: DW_TAG_structure_type, name: "tally", file: !3, line: 2, size: 192, elements: !40)
!40 = !{!41, !43, !45}
!41 = !DIDerivedType(tag: DW_TAG_member, name: "next", scope: !39, file: !3, line: 3, baseType: !42, size: 64)
!42 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !39, size: 64)
!43 = !DIDerivedType(tag: DW_TAG_member, name: "count", scope: !39, file: !3, line: 4, baseType: !44, size: 64, offset: 64)
!44 = !DIBasicType(name: "long", size: 64, encoding: DW_ATE_signed)
!45 = !DIDerivedType(tag: DW_TAG_member, name: "kind", scope: !39, file: !3, line: 5, baseType: !46, size: 3, offset: 128, flags: DIFlagBitField, extraData: i64 128)
!46 = !DIBasicType(name: "unsigned int", size: 32, encoding: DW_ATE_unsigned)
!47 = !{!48, !49, !50, !51}
!48 = !DILocalVariable(name: "first", arg: 1, scope: !34, file: !3, line: 17, type: !37)
!49 = !DILocalVariable(name: "mode", arg: 2, scope: !34, file: !3, line: 17, type: !6)
!50 = !DILocalVariable(name: "sum", scope: !34, file: !3, line: 18, type: !15)
!51 = !DILocalVariable(name: "t", scope: !52, file: !3, line: 19, type: !37)
!52 = distinct !DILexicalBlock(scope: !34, file: !3, line: 19, column: 5)
!53 = !DILocation(line: 0, scope: !34)
!54 = !DILocation(line: 0, scope: !52)
!55 = !DILocation(line: 19, column: 5, scope: !52, atomGroup: 13, atomRank: 1)
!56 = !DILocation(line: 19, column: 5, scope: !52, atomGroup: 14, atomRank: 1)
!57 = !DILocation(line: 21, column: 5, scope: !34, atomGroup: 8, atomRank: 1)
!58 = !DILocalVariable(name: "t", arg: 1, scope: !59, file: !3, line: 15, type: !37)
!59 = distinct !DISubprogram(name: "weight", scope: !3, file: !3, line: 15, type: !60, scopeLine: 15, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagLocalToUnit | DISPFlagDefinition | DISPFlagOptimized, unit: !2, retainedNodes: !62, keyInstructions: true)
!60 = !DISubroutineType(types: !61)
!61 = !{!15, !37}
!62 = !{!58}
!63 = !DILocation(line: 0, scope: !59, inlinedAt: !64)
!64 = distinct !DILocation(line: 20, column: 16, scope: !65)
!65 = distinct !DILexicalBlock(scope: !52, file: !3, line: 19, column: 5)
!66 = !DILocation(line: 15, column: 72, scope: !59, inlinedAt: !64)
!67 = !DILocation(line: 15, column: 77, scope: !59, inlinedAt: !64)
!68 = !DILocation(line: 15, column: 61, scope: !59, inlinedAt: !64)
!69 = !{!70, !70, i64 0}
!70 = !{!"double", !32, i64 0}
!71 = !DILocation(line: 15, column: 87, scope: !59, inlinedAt: !64)
!72 = !{!73, !76, i64 8}
!73 = !{!"tally", !74, i64 0, !76, i64 8, !31, i64 16}
!74 = !{!"p1 _ZTS5tally", !75, i64 0}
!75 = !{!"any pointer", !32, i64 0}
!76 = !{!"long", !32, i64 0}
!77 = !DILocation(line: 15, column: 84, scope: !59, inlinedAt: !64)
!78 = !DILocation(line: 15, column: 82, scope: !59, inlinedAt: !64, atomGroup: 1, atomRank: 2)
!79 = !DILocation(line: 20, column: 13, scope: !65, atomGroup: 5, atomRank: 2)
!80 = !DILocation(line: 19, column: 51, scope: !65, atomGroup: 6, atomRank: 2)
!81 = !{!73, !74, i64 0}
!82 = !DILocation(line: 19, column: 5, scope: !52, atomGroup: 3, atomRank: 1)
!83 = !DILocation(line: 19, column: 5, scope: !52, atomGroup: 4, atomRank: 1)
!84 = distinct !{!84, !85, !86, !87, !88}
!85 = !DILocation(line: 19, column: 5, scope: !52)
!86 = !DILocation(line: 20, column: 24, scope: !52)
!87 = !{!"llvm.loop.mustprogress"}
!88 = !{!"llvm.loop.unroll.disable"}
!89 = !DILocation(line: 22, column: 17, scope: !90)
!90 = distinct !DILexicalBlock(scope: !34, file: !3, line: 21, column: 19)
!91 = !DILocation(line: 22, column: 40, scope: !90, atomGroup: 9, atomRank: 1)
!92 = !DILocation(line: 23, column: 24, scope: !90, atomGroup: 10, atomRank: 2)
!93 = !DILocation(line: 23, column: 17, scope: !90, atomGroup: 10, atomRank: 1)
!94 = !DILocation(line: 26, column: 1, scope: !34, atomGroup: 12, atomRank: 1)
!95 = !DISubprogram(name: "report", scope: !3, file: !3, line: 13, type: !96, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized)
!96 = !DISubroutineType(types: !97)
!97 = !{null, !98, null}
!98 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !19, size: 64)

; One of each record that compilers seldom write. rare-records.bc is this file, assembled.
source_filename = "rare-records"
target datalayout = "e-p:64:64-i64:64"
module asm "nop"
module asm "nop; nop"

%pair = type { i32, ptr }
%tight = type <{ i8, i64 }>
%hidden = type opaque
%0 = type { %pair, [2 x %tight] }

$group = comdat largest

@group = weak_odr hidden thread_local(initialexec) unnamed_addr global %0 zeroinitializer, section "s", comdat, align 64
@tagged = externally_initialized global i32 1, partition "p", code_model "large", no_sanitize_address, sanitize_address_dyninit, !note !0 #0
@outside = external dllimport addrspace(3) global %hidden
@wide = constant [2 x i128] [i128 -170141183460469231731687303715884105728, i128 18446744073709551616]
@floats = constant { half, bfloat, float, x86_fp80, fp128, ppc_fp128 } { half 0xH3C00, bfloat 0xR3F80, float 1.5, x86_fp80 0xK4000C000000000000001, fp128 0xL00000000000000014000000000000000, ppc_fp128 0xM3FF00000000000003C90000000000000 }
@data = constant { [2 x i16], <2 x float>, [2 x i8], <2 x i32> } { [2 x i16] [i16 1, i16 -2], <2 x float> <float 1.0, float 2.0>, [2 x i8] c"a\FF", <2 x i32> splat (i32 3) }
@inside = global ptr getelementptr inbounds nuw inrange(-4, 8) (i8, ptr @wide, i64 4)
@distance = global i32 trunc (i64 sub nsw (i64 ptrtoint (ptr @wide to i64), i64 ptrtoint (ptr @floats to i64)) to i32)
@labels = global [2 x ptr] [ptr blockaddress(@jumps, %left), ptr blockaddress(@jumps, %right)]
@wrapped = global [3 x ptr] [ptr dso_local_equivalent @jumps, ptr no_cfi @jumps, ptr ptrauth (ptr @jumps, i32 1, i64 77, ptr @labels)]
@0 = private constant i8 undef

@other = internal alias i32, ptr @tagged
@chosen = ifunc void (), ptr @early

declare i32 @personality(...)
declare void @callee(ptr, i32) memory(argmem: read)
declare target("spirv.Image", i32, 1, 0) @image()

define ptr @early() {
  ret ptr blockaddress(@jumps, %left)
}

define fastcc range(i32 0, 9) i32 @jumps(ptr captures(none) initializes((0, 4), (8, 12)) %to, i128 range(i128 1, 5) %w) section "t" align 32 gc "shadow-stack" prefix i32 1 prologue i8 2 {
entry:
  indirectbr ptr %to, [label %left, label %right]
use:
  %twice = shl nuw i32 %late, 1
  ret i32 %twice
left:
  callbr void asm sideeffect "jmp $0", "!i"() to label %right [label %end]
right:
  %late = call i32 asm inteldialect "mov $0, 1", "=r"()
  switch i128 %w, label %use [ i128 18446744073709551616, label %end ]
end:
  unreachable
}

define ptr @late() {
  ret ptr blockaddress(@jumps, %end)
}

define <vscale x 2 x i32> @values(<4 x float> %v, %pair %p, ptr %list, i64 %n) {
  %slots = alloca i32, i64 %n, align 16
  %far = alloca i8, align 1, addrspace(5)
  %neg = fneg nnan ninf <4 x float> %v
  %one = extractelement <4 x float> %neg, i8 1
  %put = insertelement <4 x float> %v, float %one, i32 0
  %mix = shufflevector <4 x float> %v, <4 x float> %put, <2 x i32> <i32 7, i32 poison>
  %less = fcmp fast olt <2 x float> %mix, zeroinitializer
  %pick = select nsz <2 x i1> %less, <2 x float> %mix, <2 x float> poison
  %long = fpext contract <2 x float> %pick to <2 x double>
  %int = extractvalue %pair %p, 0
  %new = insertvalue %pair %p, ptr %slots, 1
  %arg = va_arg ptr %list, i32
  %cold = freeze i32 %arg
  %bits = or disjoint i32 %int, %cold
  %part = sdiv exact i32 %bits, 4
  %more = zext nneg i32 %part to i64
  %byte = trunc nuw nsw i64 %more to i8
  %same = icmp samesign ult i8 %byte, 3
  %address = ptrtoaddr ptr %list to i64
  %many = getelementptr nusw i32, ptr %slots, <2 x i64> <i64 0, i64 1>
  notail call void @callee(ptr byval(%pair) align 8 %list, i32 signext 1) #0 [ "deopt"(i32 %int), "own"(metadata !"text") ]
  ret <vscale x 2 x i32> splat (i32 3)
}

define void @atomics(ptr %p) {
  %old = load atomic volatile i32, ptr %p syncscope("agent") acquire, align 4, !note !0
  store atomic i32 %old, ptr %p syncscope("singlethread") release, align 8
  %swap = cmpxchg weak volatile ptr %p, i32 %old, i32 1 acq_rel monotonic, align 4
  %sum = atomicrmw fmaximum ptr %p, float 1.0 seq_cst, align 4
  fence syncscope("agent") seq_cst
  ret void
}

define void @landing() personality ptr @personality {
  invoke void @callee(ptr null, i32 0) to label %done unwind label %pad
pad:
  %caught = landingpad %pair cleanup catch ptr @wide filter [1 x ptr] [ptr @floats]
  resume %pair %caught
done:
  ret void
}

define void @funclets() personality ptr @personality {
  invoke void @callee(ptr null, i32 0) to label %done unwind label %choose
choose:
  %switch = catchswitch within none [label %catch] unwind label %clean
catch:
  %pad = catchpad within %switch [ptr null, i32 64]
  call void @callee(ptr null, i32 1) [ "funclet"(token %pad) ]
  catchret from %pad to label %done
clean:
  %cleanup = cleanuppad within none []
  cleanupret from %cleanup unwind to caller
done:
  ret void
}

define void @debug(i32 %a, ptr %p) !dbg !10 {
  %slot = alloca i32, align 4, !DIAssignID !14
    #dbg_assign(i32 %a, !11, !DIExpression(), !14, ptr %slot, !DIExpression(), !13)
    #dbg_declare(ptr %p, !11, !DIExpression(DW_OP_plus_uconst, 8589934592), !13)
    #dbg_value(!DIArgList(i32 %a, i32 %b, i32 7), !11, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_plus, DW_OP_LLVM_arg, 2, DW_OP_plus), !13)
    #dbg_value(i32 %b, !11, !DIExpression(), !13)
    #dbg_value(!{}, !11, !DIExpression(), !13)
    #dbg_label(!12, !13)
  %b = add i32 %a, 1, !dbg !13
  ret void, !dbg !13
}

attributes #0 = { "key"="value" "alone" }

!llvm.module.flags = !{!3}
!llvm.dbg.cu = !{!4}
!nodes = !{!0, !20, !21, !22, !23, !24, !25, !26, !27, !28, !29, !30, !31, !32, !33, !34, !35, !36, !37, !38}

!0 = !{!1, null, !"", ptr @tagged}
!1 = !{!2}
!2 = !{!0, !1}
!3 = !{i32 2, !"Debug Info Version", i32 3}
!4 = distinct !DICompileUnit(sourceLanguageName: DW_LNAME_C, sourceLanguageVersion: 2017, file: !5, emissionKind: FullDebug, dwoId: 81985529216486895, splitDebugInlining: false, sdk: "sdk")
!5 = !DIFile(filename: "a.c", directory: "", source: "")
!6 = !DIBasicType(name: "int", size: 32, align: 16, dataSize: 17, encoding: DW_ATE_signed, num_extra_inhabitants: 19, flags: DIFlagBigEndian)
!7 = !DISubroutineType(cc: DW_CC_nocall, types: !{null})
!10 = distinct !DISubprogram(name: "debug", file: !5, type: !7, thisAdjustment: -8, spFlags: DISPFlagDefinition, unit: !4, keyInstructions: true)
!11 = !DILocalVariable(name: "x", scope: !10, type: !6, align: 64)
!12 = !DILabel(scope: !10, name: "l", file: !5, line: 5, column: 6, isArtificial: true, coroSuspendIdx: 0)
!13 = !DILocation(line: 1, column: 2, scope: !10, isImplicitCode: true, atomGroup: 3, atomRank: 4)
!14 = distinct !DIAssignID()
!20 = !DIObjCProperty(name: "n", file: !5, line: 7, setter: "set", getter: "get", attributes: 9, type: !6)
!21 = !DIFixedPointType(name: "q", size: 32, encoding: DW_ATE_signed_fixed, kind: Rational, numerator: -1234, denominator: -100)
!22 = !DIFixedPointType(name: "b", size: 32, encoding: DW_ATE_signed_fixed, kind: Binary, factor: -4)
!23 = !DISubrangeType(name: "r", file: !5, line: 77, size: 32, align: 16, baseType: !6, lowerBound: 1, upperBound: 2, stride: 3, bias: 4)
!24 = !DIDerivedType(tag: DW_TAG_LLVM_ptrauth_type, baseType: !6, ptrAuthKey: 2, ptrAuthIsAddressDiscriminated: true, ptrAuthExtraDiscriminator: 1234, ptrAuthIsaPointer: true, ptrAuthAuthenticatesNullValues: false)
!25 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !6, size: 64, offset: 8, dwarfAddressSpace: 0)
!26 = !DICompositeType(tag: DW_TAG_enumeration_type, size: 32, num_extra_inhabitants: 66, elements: !{!27, !28, !29}, enumKind: DW_APPLE_ENUM_KIND_Open)
!27 = !DIEnumerator(name: "low", value: -3)
!28 = !DIEnumerator(name: "high", value: 18446744073709551615, isUnsigned: true)
!29 = !DIEnumerator(name: "wide", value: -170141183460469231731687303715884105728)
!30 = !DIStringType(name: "s", stringLength: !11, size: 32, align: 16, encoding: DW_ATE_ASCII)
!31 = !DIModule(scope: !5, name: "m", configMacros: "-D", includePath: "i", apinotes: "a", file: !5, line: 4, isDecl: true)
!32 = !GenericDINode(tag: DW_TAG_entry_point, header: "h", operands: {!5, null})
!33 = !DIGenericSubrange(count: !DIExpression(DW_OP_push_object_address), lowerBound: 1, stride: 2)
!34 = !DIMacroFile(line: 3, file: !5, nodes: !{!DIMacro(type: DW_MACINFO_define, line: 4, name: "M", value: "1")})
!35 = !DICommonBlock(scope: !10, declaration: null, name: "c", file: !5, line: 8)
!36 = !DIImportedEntity(tag: DW_TAG_imported_module, name: "u", scope: !10, entity: !37, file: !5, line: 2)
!37 = !DINamespace(name: "space", scope: null, exportSymbols: true)
!38 = !DITemplateValueParameter(name: "N", type: !6, defaulted: true, value: i32 5)

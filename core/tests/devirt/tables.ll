; Which tables are believed, and which targets may be called directly.

$dropped = comdat any

@odr = linkonce_odr constant { [2 x ptr] } { [2 x ptr] [ptr @four, ptr @two] }
@available = available_externally constant ptr @elsewhere
@never_written = internal global ptr @two
@weak = weak constant ptr @two
@declared = external constant ptr
@mutable = global ptr @two
@loaded_later = externally_initialized constant ptr @two
@in_comdat = constant ptr @dropped
@jumper = constant ptr @setjmp
@maybe_shared = external global ptr

declare i32 @elsewhere()
declare i32 @setjmp() returns_twice
define internal i32 @dropped() comdat { ret i32 0 }

define i32 @direct_odr_table() {
  %method = load ptr, ptr getelementptr ({ [2 x ptr] }, ptr @odr, i64 0, i32 0, i64 1)
  %legs = call i32 %method()
  ret i32 %legs
}

define i32 @direct_available_table() {
  %method = load ptr, ptr @available
  %legs = call i32 %method()
  ret i32 %legs
}

define i32 @direct_never_written() {
  %method = load ptr, ptr @never_written
  %legs = call i32 %method()
  ret i32 %legs
}

define i32 @keep_weak_table() {
  %method = load ptr, ptr @weak
  %legs = call i32 %method()
  ret i32 %legs
}

define i32 @keep_declared_table() {
  %method = load ptr, ptr @declared
  %legs = call i32 %method()
  ret i32 %legs
}

define i32 @keep_mutable_table() {
  %method = load ptr, ptr @mutable
  %legs = call i32 %method()
  ret i32 %legs
}

define i32 @keep_externally_initialized() {
  %method = load ptr, ptr @loaded_later
  %legs = call i32 %method()
  ret i32 %legs
}

define i32 @keep_past_the_end() {
  %method = load ptr, ptr getelementptr (i8, ptr @odr, i64 16)
  %legs = call i32 %method()
  ret i32 %legs
}

define i32 @keep_between_slots() {
  %method = load ptr, ptr getelementptr (i8, ptr @odr, i64 4)
  %legs = call i32 %method()
  ret i32 %legs
}

define i32 @keep_other_signature() {
  %method = load ptr, ptr @birds
  %legs = call i32 %method(i32 1)
  ret i32 %legs
}

define i32 @keep_other_convention() {
  %method = load ptr, ptr @birds
  %legs = call fastcc i32 %method()
  ret i32 %legs
}

define i32 @keep_checked_call() {
  %method = load ptr, ptr @birds
  %legs = call i32 %method() [ "kcfi"(i32 7) ]
  ret i32 %legs
}

define i32 @keep_local_in_comdat() {
  %method = load ptr, ptr @in_comdat
  %legs = call i32 %method()
  ret i32 %legs
}

define i32 @keep_returns_twice() {
  %method = load ptr, ptr @jumper
  %legs = call i32 %method()
  ret i32 %legs
}

define i32 @keep_global_with_second_name() {
  store ptr @birds, ptr @shared
  store ptr @cats, ptr @maybe_shared
  %table = load ptr, ptr @shared
  %method = load ptr, ptr %table
  %legs = call i32 %method()
  ret i32 %legs
}

; The verifier wants a location on a direct call between functions with debug info.
@described_table = constant ptr @described
define i32 @described() !dbg !3 { ret i32 0 }

define i32 @direct_without_location() !dbg !4 {
  %method = load ptr, ptr @described_table
  %legs = call i32 %method()
  ret i32 %legs
}

!llvm.module.flags = !{!0}
!llvm.dbg.cu = !{!1}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_C, file: !2, emissionKind: FullDebug)
!2 = !DIFile(filename: "tables.c", directory: ".")
!3 = distinct !DISubprogram(name: "callee", file: !2, type: !5, spFlags: DISPFlagDefinition, unit: !1)
!4 = distinct !DISubprogram(name: "caller", file: !2, type: !5, spFlags: DISPFlagDefinition, unit: !1)
!5 = !DISubroutineType(types: !{})

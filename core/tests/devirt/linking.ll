; Bodies that the linker may replace. elsewhere/linking.ll has other copies of them, which choose
; @second where these choose @first. Whichever copy runs, each direct_* and keep_* function without
; parameters must return the number that was left in @chosen.

$pick = comdat any
$pick_in_comdat = comdat any
$pick_with_local = comdat any
$pick_with_sibling = comdat any
$pick_by_label = comdat any

@chosen = global i32 0
@hook = global ptr null
@pick.calls = linkonce_odr global i32 0
@own_state = internal global i32 0
@local_choice = internal constant ptr @first, comdat($pick_with_local)
@labels = linkonce_odr constant ptr blockaddress(@pick_by_label, %only), comdat($pick_by_label)
@pickers = linkonce_odr constant ptr @pick_for_table

@pick_by_alias = alias ptr (), ptr @pick_weak
@pick_by_replaceable_alias = weak_odr alias ptr (), ptr @pick_for_alias

define i32 @first() { ret i32 1 }
define i32 @second() { ret i32 2 }

define linkonce_odr ptr @pick() comdat !dbg !3 {
  %calls = load i32, ptr @pick.calls, !dbg !5
  #dbg_value(i32 %calls, !4, !DIExpression(), !5)
  %more = add i32 %calls, 1
  store i32 %more, ptr @pick.calls
  store i32 1, ptr @chosen
  ret ptr @first
}

define weak_odr hidden ptr @pick_weak() {
  store i32 1, ptr @chosen
  ret ptr @first
}

define available_externally ptr @pick_available() {
  store i32 1, ptr @chosen
  ret ptr @first
}

define ptr @pick_in_comdat() comdat {
  store i32 1, ptr @chosen
  ret ptr @first
}

define internal ptr @pick_for_alias() {
  store i32 1, ptr @chosen
  ret ptr @first
}

define internal ptr @pick_for_table() {
  store i32 1, ptr @chosen
  ret ptr @first
}

define i32 @direct_linkonce() {
  %method = call ptr @pick()
  %number = call i32 %method()
  ret i32 %number
}

define i32 @direct_weak() {
  %method = call ptr @pick_weak()
  %number = call i32 %method()
  ret i32 %number
}

define i32 @direct_available() {
  %method = call ptr @pick_available()
  %number = call i32 %method()
  ret i32 %number
}

define i32 @direct_member_of_comdat() {
  %method = call ptr @pick_in_comdat()
  %number = call i32 %method()
  ret i32 %number
}

define i32 @direct_alias() {
  %method = call ptr @pick_by_alias()
  %number = call i32 %method()
  ret i32 %number
}

define i32 @direct_replaceable_alias() {
  %method = call ptr @pick_by_replaceable_alias()
  %number = call i32 %method()
  ret i32 %number
}

; A callee of a callee.

define linkonce_odr ptr @forward() {
  %method = musttail call ptr @pick()
  ret ptr %method
}

define internal ptr @forward_exactly() {
  %method = call ptr @forward()
  ret ptr %method
}

define i32 @direct_through_three_calls() {
  %method = call ptr @forward_exactly()
  %number = call i32 %method()
  ret i32 %number
}

define linkonce_odr ptr @pick_recursively(i1 %again) {
  br i1 %again, label %deeper, label %here
deeper:
  %method = call ptr @pick_recursively(i1 false)
  ret ptr %method
here:
  store i32 1, ptr @chosen
  ret ptr @first
}

define i32 @direct_recursion() {
  %method = call ptr @pick_recursively(i1 true)
  %number = call i32 %method()
  ret i32 %number
}

; A callee of an indirect call, which can only be bound if that call is made direct.

define i32 @direct_through_a_pointer() {
  %slot = alloca ptr
  store ptr @pick, ptr %slot
  %picker = load ptr, ptr %slot
  %method = call ptr %picker()
  %number = call i32 %method()
  ret i32 %number
}

define ptr @apply(ptr %picker) {
  %method = call ptr %picker()
  ret ptr %method
}

define i32 @keep_through_a_shared_call() {
  %method = call ptr @apply(ptr @pick)
  %number = call i32 %method()
  ret i32 %number
}

define i32 @keep_through_a_replaceable_table() {
  %picker = load ptr, ptr @pickers
  %method = call ptr @apply(ptr %picker)
  %number = call i32 %method()
  ret i32 %number
}

; What a body leaves undone.

define linkonce_odr void @write_nothing(ptr %slot) {
  store i32 1, ptr @chosen
  ret void
}

define i32 @direct_not_written() {
  %slot = alloca ptr
  store ptr @first, ptr %slot
  call void @write_nothing(ptr %slot)
  %method = load ptr, ptr %slot
  %number = call i32 %method()
  ret i32 %number
}

define linkonce_odr void @capture_nothing(ptr %slot) {
  store i32 1, ptr @chosen
  ret void
}

define i32 @direct_not_captured() {
  %slot = alloca ptr
  call void @capture_nothing(ptr %slot)
  store ptr @first, ptr %slot
  call void @unseen()
  %method = load ptr, ptr %slot
  %number = call i32 %method()
  ret i32 %number
}

define linkonce_odr void @throw_nothing() {
  store i32 1, ptr @chosen
  ret void
}

declare i32 @__gxx_personality_v0(...)

define i32 @direct_not_thrown() personality ptr @__gxx_personality_v0 {
  invoke void @throw_nothing() to label %returned unwind label %thrown
returned:
  br label %end
thrown:
  landingpad { ptr, i32 } catch ptr null
  br label %end
end:
  %method = phi ptr [ @first, %returned ], [ @second, %thrown ]
  %number = call i32 %method()
  ret i32 %number
}

declare void @throw()

define linkonce_odr void @never_return() {
  store i32 1, ptr @chosen
  call void @throw()
  unreachable
}

define i32 @direct_not_returned() personality ptr @__gxx_personality_v0 {
  invoke void @never_return() to label %returned unwind label %thrown
returned:
  br label %end
thrown:
  landingpad { ptr, i32 } catch ptr null
  br label %end
end:
  %method = phi ptr [ @second, %returned ], [ @first, %thrown ]
  %number = call i32 %method()
  ret i32 %number
}

define linkonce_odr void @wait_for_nothing() memory(argmem: readwrite) {
  call void asm "nop", ""() memory(none)
  ret void
}

define i32 @keep_not_synchronised() {
  store i32 1, ptr @chosen
  store ptr @first, ptr @hook
  call void @wait_for_nothing()
  %method = load ptr, ptr @hook
  %number = call i32 %method()
  ret i32 %number
}

; A call that comes later in the loop runs earlier too.

define i32 @direct_in_a_loop() {
entry:
  store i32 1, ptr @chosen
  br label %loop
loop:
  %method = phi ptr [ @first, %entry ], [ %next, %latch ]
  %again = phi i1 [ true, %entry ], [ false, %latch ]
  %number = call i32 %method()
  br i1 %again, label %latch, label %end
latch:
  %next = call ptr @pick()
  br label %loop
end:
  ret i32 %number
}

; What an internal function is told by its callers, and by one that seems never to call it.

define internal i32 @direct_told(ptr %method) {
  %number = call i32 %method()
  ret i32 %number
}

define i32 @direct_telling() {
  %method = call ptr @pick()
  %number = call i32 @direct_told(ptr %method)
  ret i32 %number
}

define linkonce_odr i1 @is_first() {
  store i32 1, ptr @chosen
  ret i1 true
}

define i32 @direct_never_telling() {
  %is_first = call i1 @is_first()
  br i1 %is_first, label %first, label %second
first:
  ret i32 1
second:
  %number = call i32 @direct_told(ptr @second)
  ret i32 %number
}

; A copy does not take its original's address.

define linkonce_odr ptr @pick_and_sign() {
  store ptr @pick_and_sign, ptr @hook
  store i32 1, ptr @chosen
  ret ptr @first
}

define i32 @direct_same_address() {
  %method = call ptr @pick_and_sign()
  %number = call i32 %method()
  %signature = load volatile ptr, ptr @hook
  %same = icmp eq ptr %signature, @pick_and_sign
  %result = select i1 %same, i32 %number, i32 0
  ret i32 %result
}

; Bodies that cannot be copied.

define linkonce_odr ptr @pick_with_local() comdat {
  store i32 1, ptr @chosen
  %method = load ptr, ptr @local_choice
  ret ptr %method
}

define i32 @keep_local_in_comdat() {
  %method = call ptr @pick_with_local()
  %number = call i32 %method()
  ret i32 %number
}

define linkonce_odr void @sibling() comdat($pick_with_sibling) {
  store i32 1, ptr @chosen
  ret void
}

define linkonce_odr ptr @pick_with_sibling() comdat {
  call void @sibling()
  ret ptr @first
}

define i32 @keep_sibling_in_comdat() {
  %method = call ptr @pick_with_sibling()
  %number = call i32 %method()
  ret i32 %number
}

define linkonce_odr ptr @pick_by_label() comdat {
  %label = load ptr, ptr @labels
  indirectbr ptr %label, [label %only]
only:
  store i32 1, ptr @chosen
  ret ptr @first
}

define i32 @keep_address_of_block() {
  %method = call ptr @pick_by_label()
  %number = call i32 %method()
  ret i32 %number
}

define linkonce_odr ptr @pick_with_assembly() {
  call void asm sideeffect "defined_once:", ""()
  store i32 1, ptr @chosen
  ret ptr @first
}

define i32 @keep_assembly() {
  %method = call ptr @pick_with_assembly()
  %number = call i32 %method()
  ret i32 %number
}

define linkonce_odr ptr @pick_with_own_state() {
  store i32 1, ptr @own_state
  store i32 1, ptr @chosen
  ret ptr @first
}

define i32 @keep_state_of_each_module() {
  %method = call ptr @pick_with_own_state()
  %number = call i32 %method()
  ret i32 %number
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "pick.h", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "pick", unit: !0, type: !6, spFlags: DISPFlagDefinition, retainedNodes: !{!4})
!4 = !DILocalVariable(name: "calls", scope: !3, type: !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed))
!5 = !DILocation(line: 1, scope: !3)
!6 = !DISubroutineType(types: !{})

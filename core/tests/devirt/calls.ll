; Calls that are followed, and calls of which only the attributes are known.

declare void @inspect(ptr captures(none) readonly)
declare void @change(ptr captures(none))
declare void @remember(ptr readonly)
declare void @fill(ptr) memory(argmem: write)
declare void @by_value(ptr byval(ptr))
declare i32 @setjmp(ptr) returns_twice

define linkonce_odr void @construct(ptr %object) {
  store ptr @birds, ptr %object
  ret void
}

define available_externally void @construct_elsewhere(ptr %object) {
  store ptr @birds, ptr %object
  ret void
}

define linkonce void @construct_replaceably(ptr %object) {
  store ptr @birds, ptr %object
  ret void
}

@construct_too = alias void (ptr), ptr @construct
@construct_weakly = weak alias void (ptr), ptr @construct

define internal void @construct_both(ptr %first, ptr %second) {
  store ptr @birds, ptr %first
  store ptr @cats, ptr %second
  ret void
}

define internal void @change_copy(ptr byval(ptr) %copy) {
  store ptr @cats, ptr %copy
  ret void
}

define internal void @forward(ptr captures(none) readonly %object) {
  call void @take(ptr %object)
  ret void
}

define internal void @change_for_a_while(ptr %object) {
  store ptr @cats, ptr %object
  call void @unseen()
  store ptr @birds, ptr %object
  ret void
}

define internal void @take_more(i32 %count, ...) {
  %list = alloca [3 x ptr]
  call void @llvm.va_start.p0(ptr %list)
  %object = va_arg ptr %list, ptr
  store ptr @cats, ptr %object
  ret void
}

define internal void @change_at_bottom(ptr %object, i32 %depth) {
  %done = icmp eq i32 %depth, 0
  br i1 %done, label %stop, label %deeper
deeper:
  %less = sub i32 %depth, 1
  call void @change_at_bottom(ptr %object, i32 %less)
  store ptr @cats, ptr %object
  br label %stop
stop:
  ret void
}

define i32 @direct_odr_constructor() {
  %object = alloca ptr
  call void @construct(ptr %object)
  %table = load ptr, ptr %object
  %method = load ptr, ptr %table
  %legs = call i32 %method()
  ret i32 %legs
}

define i32 @direct_available_constructor(ptr %object) {
  call void @construct_elsewhere(ptr %object)
  %table = load ptr, ptr %object
  %method = load ptr, ptr %table
  %legs = call i32 %method()
  ret i32 %legs
}

define i32 @direct_aliased_constructor() {
  %object = alloca ptr
  call void @construct_too(ptr %object)
  %table = load ptr, ptr %object
  %method = load ptr, ptr %table
  %legs = call i32 %method()
  ret i32 %legs
}

define i32 @direct_separate_arguments() {
  %object = alloca ptr
  %other = alloca ptr
  call void @construct_both(ptr %object, ptr %other)
  %table = load ptr, ptr %object
  %method = load ptr, ptr %table
  %legs = call i32 %method()
  ret i32 %legs
}

define i32 @direct_only_read() {
  %object = alloca ptr
  store ptr @birds, ptr %object
  call void @inspect(ptr %object)
  call void @unseen()
  %table = load ptr, ptr %object
  %method = load ptr, ptr %table
  %legs = call i32 %method()
  ret i32 %legs
}

define i32 @direct_only_read_by_promise() {
  %object = alloca ptr
  store ptr @birds, ptr %object
  call void @forward(ptr %object)
  %table = load ptr, ptr %object
  %method = load ptr, ptr %table
  %legs = call i32 %method()
  ret i32 %legs
}

define i32 @direct_not_captured() {
  %object = alloca ptr
  call void @change(ptr %object)
  store ptr @birds, ptr %object
  call void @unseen()
  %table = load ptr, ptr %object
  %method = load ptr, ptr %table
  %legs = call i32 %method()
  ret i32 %legs
}

define i32 @direct_writes_only_its_argument(ptr %object) {
  %other = alloca ptr
  store ptr @birds, ptr %object
  call void @fill(ptr %other)
  %table = load ptr, ptr %object
  %method = load ptr, ptr %table
  %legs = call i32 %method()
  ret i32 %legs
}

define i32 @direct_passed_by_value() {
  %object = alloca ptr
  store ptr @birds, ptr %object
  call void @by_value(ptr byval(ptr) %object)
  call void @change_copy(ptr byval(ptr) %object)
  %table = load ptr, ptr %object
  %method = load ptr, ptr %table
  %legs = call i32 %method()
  ret i32 %legs
}

define i32 @direct_restored_on_return() {
  %object = alloca ptr
  store ptr @birds, ptr %object
  call void @change_for_a_while(ptr %object)
  %table = load ptr, ptr %object
  %method = load ptr, ptr %table
  %legs = call i32 %method()
  ret i32 %legs
}

define i32 @keep_changed_on_exception() personality ptr @personality {
  %object = alloca ptr
  store ptr @birds, ptr %object
  invoke void @change_for_a_while(ptr %object) to label %use unwind label %pad
pad:
  %thrown = landingpad { ptr, i32 } cleanup
  br label %use
use:
  %table = load ptr, ptr %object
  %method = load ptr, ptr %table
  %legs = call i32 %method()
  ret i32 %legs
}

define i32 @keep_same_argument_twice(ptr %other) {
  %object = call ptr @malloc(i64 8)
  call void @take(ptr %object)
  call void @construct_both(ptr %object, ptr %other)
  %table = load ptr, ptr %object
  %method = load ptr, ptr %table
  %legs = call i32 %method()
  ret i32 %legs
}

define i32 @keep_replaceable_constructor() {
  %object = alloca ptr
  call void @construct_replaceably(ptr %object)
  %table = load ptr, ptr %object
  %method = load ptr, ptr %table
  %legs = call i32 %method()
  ret i32 %legs
}

define i32 @keep_weak_alias() {
  %object = alloca ptr
  call void @construct_weakly(ptr %object)
  %table = load ptr, ptr %object
  %method = load ptr, ptr %table
  %legs = call i32 %method()
  ret i32 %legs
}

define i32 @keep_mismatched_constructor() {
  %object = alloca ptr
  call void @construct(ptr %object, i32 0)
  %table = load ptr, ptr %object
  %method = load ptr, ptr %table
  %legs = call i32 %method()
  ret i32 %legs
}

define i32 @keep_written_without_capture() {
  %object = alloca ptr
  store ptr @birds, ptr %object
  call void @change(ptr %object)
  %table = load ptr, ptr %object
  %method = load ptr, ptr %table
  %legs = call i32 %method()
  ret i32 %legs
}

define i32 @keep_captured_for_later() {
  %object = alloca ptr
  call void @remember(ptr %object)
  store ptr @birds, ptr %object
  call void @unseen()
  %table = load ptr, ptr %object
  %method = load ptr, ptr %table
  %legs = call i32 %method()
  ret i32 %legs
}

define i32 @keep_reached_through_holder() {
  %object = alloca ptr
  store ptr @birds, ptr %object
  %holder = alloca ptr
  store ptr %object, ptr %holder
  call void @inspect(ptr %holder)
  %table = load ptr, ptr %object
  %method = load ptr, ptr %table
  %legs = call i32 %method()
  ret i32 %legs
}

define i32 @keep_variadic() {
  %object = alloca ptr
  store ptr @birds, ptr %object
  call void (i32, ...) @take_more(i32 1, ptr %object)
  %table = load ptr, ptr %object
  %method = load ptr, ptr %table
  %legs = call i32 %method()
  ret i32 %legs
}

define i32 @keep_in_bundle() {
  %object = alloca ptr
  store ptr @birds, ptr %object
  call void @unseen() [ "deopt"(ptr %object) ]
  %table = load ptr, ptr %object
  %method = load ptr, ptr %table
  %legs = call i32 %method()
  ret i32 %legs
}

define i32 @keep_in_assembly() {
  %object = alloca ptr
  store ptr @birds, ptr %object
  call void asm sideeffect "", "r,~{memory}"(ptr %object)
  %table = load ptr, ptr %object
  %method = load ptr, ptr %table
  %legs = call i32 %method()
  ret i32 %legs
}

define i32 @keep_changed_by_recursion(i32 %depth) {
  %object = alloca ptr
  store ptr @birds, ptr %object
  call void @change_at_bottom(ptr %object, i32 %depth)
  %table = load ptr, ptr %object
  %method = load ptr, ptr %table
  %legs = call i32 %method()
  ret i32 %legs
}

define i32 @keep_after_setjmp(ptr %buffer) {
  %object = alloca ptr
  store ptr @birds, ptr %object
  %again = call i32 @setjmp(ptr %buffer)
  %first = icmp eq i32 %again, 0
  br i1 %first, label %jump, label %use
jump:
  store ptr @cats, ptr %object
  call void @unseen()
  unreachable
use:
  %table = load ptr, ptr %object
  %method = load ptr, ptr %table
  %legs = call i32 %method()
  ret i32 %legs
}

define internal i32 @direct_every_caller_agrees(ptr %object) {
  %table = load ptr, ptr %object
  %method = load ptr, ptr %table
  %legs = call i32 %method()
  ret i32 %legs
}

define i32 @keep_exported(ptr %object) {
  %table = load ptr, ptr %object
  %method = load ptr, ptr %table
  %legs = call i32 %method()
  ret i32 %legs
}

define linkonce_odr i32 @keep_odr(ptr %object) {
  %table = load ptr, ptr %object
  %method = load ptr, ptr %table
  %legs = call i32 %method()
  ret i32 %legs
}

define internal i32 @keep_address_taken(ptr %object) {
  %table = load ptr, ptr %object
  %method = load ptr, ptr %table
  %legs = call i32 %method()
  ret i32 %legs
}

define internal i32 @keep_also_called_from_skipped(ptr %object) {
  %table = load ptr, ptr %object
  %method = load ptr, ptr %table
  %legs = call i32 %method()
  ret i32 %legs
}

define void @callers() {
  %object = alloca ptr
  store ptr @birds, ptr %object
  call i32 @direct_every_caller_agrees(ptr %object)
  call i32 @keep_exported(ptr %object)
  call i32 @keep_odr(ptr %object)
  call i32 @keep_address_taken(ptr %object)
  call i32 @keep_also_called_from_skipped(ptr %object)
  call void @take(ptr @keep_address_taken)
  ret void
}

define void @skipped(ptr %object) {
  call i32 @setjmp(ptr %object)
  call i32 @keep_also_called_from_skipped(ptr %object)
  ret void
}

; Once the call through the table is direct, nothing else can reach the method.
@only_table = internal constant [1 x ptr] [ptr @direct_in_method]
@leaked_table = internal constant [1 x ptr] [ptr @keep_in_leaked_method]

define internal i32 @direct_in_method(ptr %object) {
  %table = load ptr, ptr %object
  %method = load ptr, ptr %table
  %legs = call i32 %method()
  ret i32 %legs
}

define internal i32 @keep_in_leaked_method(ptr %object) {
  %table = load ptr, ptr %object
  %method = load ptr, ptr %table
  %legs = call i32 %method()
  ret i32 %legs
}

define void @direct_through_tables() {
  %object = alloca ptr
  store ptr @birds, ptr %object
  %first = load ptr, ptr @only_table
  call i32 %first(ptr %object)
  %second = load ptr, ptr @leaked_table
  call i32 %second(ptr %object)
  call void @take(ptr @leaked_table)
  ret void
}

define internal void @change_between_calls(ptr %object) {
  call void @unseen()
  store ptr @cats, ptr %object
  call void @unseen()
  store ptr @birds, ptr %object
  ret void
}

define i32 @keep_changed_before_second_exception() personality ptr @personality {
  %object = alloca ptr
  store ptr @birds, ptr %object
  invoke void @change_between_calls(ptr %object) to label %use unwind label %pad
pad:
  %thrown = landingpad { ptr, i32 } cleanup
  br label %use
use:
  %table = load ptr, ptr %object
  %method = load ptr, ptr %table
  %legs = call i32 %method()
  ret i32 %legs
}

define internal void @call_unseen() {
  call void @unseen()
  ret void
}

define i32 @keep_changed_deeper_down(ptr %object) {
  store ptr @birds, ptr %object
  call void @call_unseen()
  %table = load ptr, ptr %object
  %method = load ptr, ptr %table
  %legs = call i32 %method()
  ret i32 %legs
}

define internal void @change_held(ptr %holder) {
  %object = load ptr, ptr %holder
  store ptr @cats, ptr %object
  ret void
}

define i32 @keep_passed_at_unknown_index(i64 %index) {
  %object = alloca ptr
  store ptr @birds, ptr %object
  %holder = alloca [2 x ptr]
  %slot = getelementptr ptr, ptr %holder, i64 %index
  store ptr %object, ptr %slot
  call void @change_held(ptr %holder)
  %table = load ptr, ptr %object
  %method = load ptr, ptr %table
  %legs = call i32 %method()
  ret i32 %legs
}

; Stores, copies and aliases within one function.

define i32 @direct_private_across_unseen_code(ptr %other) {
  %object = alloca ptr
  store ptr @birds, ptr %object
  store ptr @cats, ptr %other
  call void @unseen()
  %table = load ptr, ptr %object
  %method = load ptr, ptr %table
  %legs = call i32 %method()
  ret i32 %legs
}

define i32 @direct_beside_another_field(ptr %object) {
  store ptr @birds, ptr %object
  %field = getelementptr i8, ptr %object, i64 8
  store i64 1, ptr %field
  %table = load ptr, ptr %object
  %method = load ptr, ptr %table
  %legs = call i32 %method()
  ret i32 %legs
}

define i32 @direct_noalias_argument(ptr noalias %object, ptr %other) {
  store ptr @birds, ptr %object
  store ptr @cats, ptr %other
  %table = load ptr, ptr %object
  %method = load ptr, ptr %table
  %legs = call i32 %method()
  ret i32 %legs
}

define i32 @direct_copied() {
  %object = alloca ptr
  store ptr @birds, ptr %object
  %copy = alloca ptr
  call void @llvm.memcpy.p0.p0.i64(ptr %copy, ptr %object, i64 8, i1 false)
  %table = load ptr, ptr %copy
  %method = load ptr, ptr %table
  %legs = call i32 %method()
  ret i32 %legs
}

define i32 @direct_copied_as_integer() {
  %object = alloca ptr
  store ptr @birds, ptr %object
  %copy = alloca ptr
  %bits = load i64, ptr %object
  store i64 %bits, ptr %copy
  %table = load ptr, ptr %copy
  %method = load ptr, ptr %table
  %legs = call i32 %method()
  ret i32 %legs
}

define i32 @direct_past_impossible_edge() {
  %object = alloca ptr
  store ptr @birds, ptr %object
  %never = icmp sgt i8 -1, 0
  br i1 %never, label %change, label %use
change:
  store ptr @cats, ptr %object
  br label %use
use:
  %table = load ptr, ptr %object
  %method = load ptr, ptr %table
  %legs = call i32 %method()
  ret i32 %legs
}

define i32 @direct_fat_pointer(ptr %data) {
  %half = insertvalue { ptr, ptr } poison, ptr %data, 0
  %fat = insertvalue { ptr, ptr } %half, ptr @birds, 1
  %table = extractvalue { ptr, ptr } %fat, 1
  %method = load ptr, ptr %table
  %legs = call i32 %method()
  ret i32 %legs
}

define i32 @keep_aliased_arguments(ptr %object, ptr %other) {
  store ptr @birds, ptr %object
  %field = getelementptr i8, ptr %other, i64 8
  store ptr @cats, ptr %field
  %table = load ptr, ptr %object
  %method = load ptr, ptr %table
  %legs = call i32 %method()
  ret i32 %legs
}

define i32 @keep_partly_overwritten(i8 %byte) {
  %object = alloca ptr
  store ptr @birds, ptr %object
  %inside = getelementptr i8, ptr %object, i64 7
  store i8 %byte, ptr %inside
  %table = load ptr, ptr %object
  %method = load ptr, ptr %table
  %legs = call i32 %method()
  ret i32 %legs
}

define i32 @keep_unknown_index(i64 %index) {
  %object = alloca [4 x ptr]
  store ptr @birds, ptr %object
  %slot = getelementptr ptr, ptr %object, i64 %index
  store ptr @cats, ptr %slot
  %table = load ptr, ptr %object
  %method = load ptr, ptr %table
  %legs = call i32 %method()
  ret i32 %legs
}

define i32 @keep_set_for_unknown_length(i64 %length) {
  %object = alloca ptr
  store ptr @birds, ptr %object
  call void @llvm.memset.p0.i64(ptr %object, i8 0, i64 %length, i1 false)
  %table = load ptr, ptr %object
  %method = load ptr, ptr %table
  %legs = call i32 %method()
  ret i32 %legs
}

define i32 @keep_escaped_by_copy(i64 %length) {
  %object = alloca ptr
  store ptr @birds, ptr %object
  %holder = alloca ptr
  store ptr %object, ptr %holder
  call void @llvm.memcpy.p0.p0.i64(ptr @shared, ptr %holder, i64 %length, i1 false)
  call void @unseen()
  %table = load ptr, ptr %object
  %method = load ptr, ptr %table
  %legs = call i32 %method()
  ret i32 %legs
}

define i32 @keep_escaped_in_halves() {
  %object = alloca ptr
  store ptr @birds, ptr %object
  %holder = alloca ptr
  store ptr %object, ptr %holder
  %halves = load <2 x i32>, ptr %holder
  store <2 x i32> %halves, ptr @shared
  call void @unseen()
  %table = load ptr, ptr %object
  %method = load ptr, ptr %table
  %legs = call i32 %method()
  ret i32 %legs
}

define i32 @keep_escaped_in_vector() {
  %object = alloca ptr
  store ptr @birds, ptr %object
  %both = insertelement <2 x ptr> zeroinitializer, ptr %object, i32 0
  %same = extractelement <2 x ptr> %both, i32 0
  store ptr @cats, ptr %same
  %table = load ptr, ptr %object
  %method = load ptr, ptr %table
  %legs = call i32 %method()
  ret i32 %legs
}

define i32 @keep_stored_on_one_path(i1 %choice) {
  %object = alloca ptr
  store ptr @birds, ptr %object
  %holder = alloca ptr
  br i1 %choice, label %hold, label %use
hold:
  store ptr %object, ptr %holder
  br label %use
use:
  %held = load ptr, ptr %holder
  store ptr @cats, ptr %held
  %table = load ptr, ptr %object
  %method = load ptr, ptr %table
  %legs = call i32 %method()
  ret i32 %legs
}

define i32 @keep_written_through_select(i1 %choice, ptr %other) {
  %object = alloca ptr
  store ptr @birds, ptr %object
  %either = select i1 %choice, ptr %object, ptr %other
  store ptr @cats, ptr %either
  %table = load ptr, ptr %object
  %method = load ptr, ptr %table
  %legs = call i32 %method()
  ret i32 %legs
}

define i32 @keep_other_address_space() {
  %object = alloca ptr
  store ptr @birds, ptr %object
  %far = addrspacecast ptr %object to ptr addrspace(1)
  store ptr @cats, ptr addrspace(1) %far
  %table = load ptr, ptr %object
  %method = load ptr, ptr %table
  %legs = call i32 %method()
  ret i32 %legs
}

define i32 @keep_volatile() {
  %object = alloca ptr
  store ptr @birds, ptr %object
  %table = load volatile ptr, ptr %object
  %method = load ptr, ptr %table
  %legs = call i32 %method()
  ret i32 %legs
}

define i32 @keep_exchanged() {
  %object = alloca ptr
  store ptr @birds, ptr %object
  %pair = cmpxchg ptr %object, ptr @birds, ptr @cats monotonic monotonic
  %table = load ptr, ptr %object
  %method = load ptr, ptr %table
  %legs = call i32 %method()
  ret i32 %legs
}

define i32 @keep_after_acquire(ptr %object, ptr noalias %flag) {
  store ptr @birds, ptr %object
  %ready = load atomic i32, ptr %flag acquire, align 4
  %table = load ptr, ptr %object
  %method = load ptr, ptr %table
  %legs = call i32 %method()
  ret i32 %legs
}

define i32 @keep_after_fence(ptr %object) {
  store ptr @birds, ptr %object
  fence seq_cst
  %table = load ptr, ptr %object
  %method = load ptr, ptr %table
  %legs = call i32 %method()
  ret i32 %legs
}

define i32 @keep_after_lifetime() {
  %object = alloca ptr
  call void @llvm.lifetime.start.p0(ptr %object)
  store ptr @birds, ptr %object
  call void @llvm.lifetime.end.p0(ptr %object)
  call void @llvm.lifetime.start.p0(ptr %object)
  %table = load ptr, ptr %object
  %method = load ptr, ptr %table
  %legs = call i32 %method()
  ret i32 %legs
}

define i32 @keep_earlier_allocation(i1 %again) {
entry:
  %first = call ptr @malloc(i64 8)
  store ptr @cats, ptr %first
  br label %loop
loop:
  %previous = phi ptr [ %first, %entry ], [ %object, %loop ]
  %object = call ptr @malloc(i64 8)
  store ptr @birds, ptr %object
  store ptr @cats, ptr %previous
  br i1 %again, label %loop, label %use
use:
  %either = select i1 %again, ptr %object, ptr %previous
  %table = load ptr, ptr %either
  %method = load ptr, ptr %table
  %legs = call i32 %method()
  ret i32 %legs
}

define i32 @keep_in_loop_with_two_entries(i1 %choice) {
  %object = alloca ptr
  store ptr @birds, ptr %object
  br i1 %choice, label %left, label %right
left:
  br i1 %choice, label %right, label %use
right:
  store ptr @cats, ptr %object
  br label %left
use:
  %table = load ptr, ptr %object
  %method = load ptr, ptr %table
  %legs = call i32 %method()
  ret i32 %legs
}

define i32 @keep_holder_escaped_on_other_path(i1 %choice) {
  %object = alloca ptr
  store ptr @birds, ptr %object
  %holder = alloca ptr
  br i1 %choice, label %hold, label %publish
hold:
  store ptr %object, ptr %holder
  br label %use
publish:
  call void @take(ptr %holder)
  br label %use
use:
  call void @take(ptr %holder)
  %table = load ptr, ptr %object
  %method = load ptr, ptr %table
  %legs = call i32 %method()
  ret i32 %legs
}

define i32 @keep_merged_but_still_named(i1 %choice) {
entry:
  %first = call ptr @malloc(i64 8)
  store ptr @birds, ptr %first
  br i1 %choice, label %another, label %use
another:
  %second = call ptr @malloc(i64 8)
  store ptr @birds, ptr %second
  br label %use
use:
  %object = phi ptr [ %first, %entry ], [ %second, %another ]
  store ptr @cats, ptr %first
  %table = load ptr, ptr %object
  %method = load ptr, ptr %table
  %legs = call i32 %method()
  ret i32 %legs
}

; On the right path both variables hold %old, so the store through one changes the other's object.
define i32 @keep_object_that_two_variables_may_share(i1 %which) {
  %first = alloca ptr
  %second = alloca ptr
  %local = alloca ptr
  store ptr @birds, ptr %local
  %old = call ptr @malloc(i64 8)
  store ptr @birds, ptr %old
  br i1 %which, label %left, label %right
left:
  %new = call ptr @malloc(i64 8)
  store ptr @birds, ptr %new
  store ptr %local, ptr %first
  store ptr %new, ptr %second
  br label %join
right:
  store ptr %old, ptr %first
  store ptr %old, ptr %second
  br label %join
join:
  %changed = load ptr, ptr %first
  store ptr @cats, ptr %changed
  %object = load ptr, ptr %second
  %table = load ptr, ptr %object
  %method = load ptr, ptr %table
  %legs = call i32 %method()
  ret i32 %legs
}

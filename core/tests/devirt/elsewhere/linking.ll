; The copies that the linker takes in place of those in ../linking.ll, and what that only declares.

$pick = comdat any
$pick_in_comdat = comdat any
$pick_with_local = comdat any
$pick_with_sibling = comdat any
$pick_by_label = comdat any

@chosen = external global i32
@hook = external global ptr
@captured = internal global ptr null
@pickers = weak_odr constant ptr @choose_second
@_ZTIi = external constant ptr

@pick_weak = weak_odr hidden alias ptr (), ptr @choose_second
@pick_available = alias ptr (), ptr @choose_second
@pick_by_replaceable_alias = weak_odr alias ptr (), ptr @choose_second
@pick_with_assembly = weak_odr alias ptr (), ptr @choose_second
@pick_with_own_state = weak_odr alias ptr (), ptr @choose_second
@forward = weak_odr alias ptr (), ptr @choose_second

declare i32 @second()
declare ptr @__cxa_allocate_exception(i64)
declare void @__cxa_throw(ptr, ptr, ptr)

define internal ptr @choose_second() {
  store i32 2, ptr @chosen
  ret ptr @second
}

define weak_odr ptr @pick() comdat {
  store i32 2, ptr @chosen
  ret ptr @second
}

define ptr @pick_in_comdat() comdat {
  store i32 2, ptr @chosen
  ret ptr @second
}

define weak_odr ptr @pick_with_local() comdat {
  store i32 2, ptr @chosen
  ret ptr @second
}

define weak_odr ptr @pick_with_sibling() comdat {
  store i32 2, ptr @chosen
  ret ptr @second
}

define weak_odr ptr @pick_by_label() comdat {
  store i32 2, ptr @chosen
  ret ptr @second
}

define weak_odr ptr @pick_recursively(i1 %again) {
  store i32 2, ptr @chosen
  ret ptr @second
}

define weak_odr ptr @pick_and_sign() {
  store ptr @pick_and_sign, ptr @hook
  store i32 2, ptr @chosen
  ret ptr @second
}

define weak_odr i1 @is_first() {
  store i32 2, ptr @chosen
  ret i1 false
}

define weak_odr void @write_nothing(ptr %slot) {
  store i32 2, ptr @chosen
  store ptr @second, ptr %slot
  ret void
}

define weak_odr void @capture_nothing(ptr %slot) {
  store i32 2, ptr @chosen
  store ptr %slot, ptr @captured
  ret void
}

define void @unseen() {
  %slot = load ptr, ptr @captured
  %is_null = icmp eq ptr %slot, null
  br i1 %is_null, label %end, label %write
write:
  store ptr @second, ptr %slot
  br label %end
end:
  ret void
}

define void @throw() {
  %exception = call ptr @__cxa_allocate_exception(i64 4)
  call void @__cxa_throw(ptr %exception, ptr @_ZTIi, ptr null)
  unreachable
}

define weak_odr void @throw_nothing() {
  store i32 2, ptr @chosen
  call void @throw()
  unreachable
}

define weak_odr void @never_return() {
  store i32 2, ptr @chosen
  ret void
}

; Its stores stand for those of a thread that it waits for.
define weak_odr void @wait_for_nothing() {
  store i32 2, ptr @chosen
  store ptr @second, ptr @hook
  ret void
}

; While a callee waits for another thread, that one may write to any shared memory.

@flag = global i32 0
@other_name = alias void (ptr), ptr @acquires

define void @acquires(ptr captures(none) %flag) nounwind memory(argmem: readwrite) {
  %seen = load atomic i32, ptr %flag acquire, align 4
  ret void
}

define void @relaxed(ptr captures(none) %flag) nounwind memory(argmem: readwrite) {
  %seen = load atomic i32, ptr %flag monotonic, align 4
  ret void
}

define void @calls_on(ptr %flag) memory(argmem: readwrite) {
  call void @other_name(ptr %flag) memory(argmem: readwrite)
  ret void
}

define void @calls_back(ptr %callback) memory(argmem: readwrite) {
  call void %callback(ptr @flag)
  ret void
}

define weak void @replaceable() memory(none) {
  fence seq_cst
  ret void
}

define void @barrier() memory(none) {
  call void asm sideeffect "", "~{memory}"()
  ret void
}

define i32 @direct_relaxed() {
  store ptr @two, ptr @shared
  call void @relaxed(ptr @flag)
  %method = load ptr, ptr @shared
  %legs = call i32 %method()
  ret i32 %legs
}

define i32 @keep_acquired() {
  store ptr @two, ptr @shared
  call void @acquires(ptr @flag)
  %method = load ptr, ptr @shared
  %legs = call i32 %method()
  ret i32 %legs
}

define i32 @keep_acquired_further_down() {
  store ptr @two, ptr @shared
  call void @calls_on(ptr @flag)
  %method = load ptr, ptr @shared
  %legs = call i32 %method()
  ret i32 %legs
}

define i32 @keep_acquired_through_a_pointer() {
  store ptr @two, ptr @shared
  call void @calls_back(ptr @acquires)
  %method = load ptr, ptr @shared
  %legs = call i32 %method()
  ret i32 %legs
}

define i32 @keep_body_that_is_not_followed() {
  store ptr @two, ptr @shared
  call void @replaceable()
  %method = load ptr, ptr @shared
  %legs = call i32 %method()
  ret i32 %legs
}

define i32 @keep_assembly_barrier() {
  store ptr @two, ptr @shared
  call void @barrier()
  %method = load ptr, ptr @shared
  %legs = call i32 %method()
  ret i32 %legs
}

; What a front end can promise of a vtable pointer.

define internal void @seal(ptr %object) {
  store ptr @birds, ptr %object
  %span = call ptr @llvm.invariant.start.p0(i64 8, ptr %object)
  ret void
}

define i32 @direct_grouped(ptr %object) {
  store ptr @birds, ptr %object, !invariant.group !{}
  call void @take(ptr %object)
  %table = load ptr, ptr %object, !invariant.group !{}
  %method = load ptr, ptr %table
  %legs = call i32 %method()
  ret i32 %legs
}

define i32 @direct_assumed_then_grouped(ptr %object) {
  %seen = load ptr, ptr %object, !invariant.group !{}
  %known = icmp eq ptr @birds, %seen
  call void @llvm.assume(i1 %known)
  call void @take(ptr %object)
  %table = load ptr, ptr %object, !invariant.group !{}
  %method = load ptr, ptr %table
  %legs = call i32 %method()
  ret i32 %legs
}

define i32 @direct_assumed_value(ptr %table) {
  %known = icmp eq ptr %table, @birds
  call void @llvm.assume(i1 %known)
  %method = load ptr, ptr %table
  %legs = call i32 %method()
  ret i32 %legs
}

define i32 @direct_tested(ptr %object) {
  %seen = load ptr, ptr %object
  %other = icmp ne ptr %seen, @birds
  br i1 %other, label %leave, label %use
leave:
  ret i32 0
use:
  %table = load ptr, ptr %object
  %method = load ptr, ptr %table
  %legs = call i32 %method()
  ret i32 %legs
}

define i32 @direct_sealed_by_constructor(ptr %object) {
  call void @seal(ptr %object)
  call void @take(ptr %object)
  %table = load ptr, ptr %object
  %method = load ptr, ptr %table
  %legs = call i32 %method()
  ret i32 %legs
}

define i32 @direct_assumed_while_invariant(ptr %object) {
  %span = call ptr @llvm.invariant.start.p0(i64 8, ptr %object)
  %seen = load ptr, ptr %object
  %known = icmp eq ptr %seen, @birds
  call void @llvm.assume(i1 %known)
  call void @take(ptr %object)
  %table = load ptr, ptr %object
  %method = load ptr, ptr %table
  %legs = call i32 %method()
  ret i32 %legs
}

define i32 @keep_tested_otherwise(ptr %object) {
  %seen = load ptr, ptr %object
  %same = icmp eq ptr %seen, @birds
  br i1 %same, label %leave, label %use
leave:
  ret i32 0
use:
  %table = load ptr, ptr %object
  %method = load ptr, ptr %table
  %legs = call i32 %method()
  ret i32 %legs
}

define i32 @keep_assumed_unequal(ptr %object) {
  %seen = load ptr, ptr %object
  %known = icmp ne ptr %seen, @birds
  call void @llvm.assume(i1 %known)
  %table = load ptr, ptr %object
  %method = load ptr, ptr %table
  %legs = call i32 %method()
  ret i32 %legs
}

define i32 @keep_assumed_on_one_path(ptr %object, i1 %choice) {
  %seen = load ptr, ptr %object
  br i1 %choice, label %assume, label %use
assume:
  %known = icmp eq ptr %seen, @birds
  call void @llvm.assume(i1 %known)
  br label %use
use:
  %table = load ptr, ptr %object
  %method = load ptr, ptr %table
  %legs = call i32 %method()
  ret i32 %legs
}

define i32 @keep_assumed_too_early(ptr %object) {
  %seen = load ptr, ptr %object
  call void @unseen()
  %known = icmp eq ptr %seen, @birds
  call void @llvm.assume(i1 %known)
  %table = load ptr, ptr %object
  %method = load ptr, ptr %table
  %legs = call i32 %method()
  ret i32 %legs
}

define i32 @keep_load_outside_group(ptr %object) {
  store ptr @birds, ptr %object, !invariant.group !{}
  call void @take(ptr %object)
  %table = load ptr, ptr %object
  %method = load ptr, ptr %table
  %legs = call i32 %method()
  ret i32 %legs
}

define i32 @keep_store_outside_group(ptr %object) {
  store ptr @birds, ptr %object
  call void @take(ptr %object)
  %table = load ptr, ptr %object, !invariant.group !{}
  %method = load ptr, ptr %table
  %legs = call i32 %method()
  ret i32 %legs
}

define i32 @keep_laundered(ptr %object) {
  store ptr @birds, ptr %object, !invariant.group !{}
  call void @take(ptr %object)
  %new = call ptr @llvm.launder.invariant.group.p0(ptr %object)
  %table = load ptr, ptr %new, !invariant.group !{}
  %method = load ptr, ptr %table
  %legs = call i32 %method()
  ret i32 %legs
}

define i32 @keep_stripped(ptr %object) {
  store ptr @birds, ptr %object, !invariant.group !{}
  call void @take(ptr %object)
  %new = call ptr @llvm.strip.invariant.group.p0(ptr %object)
  %table = load ptr, ptr %new, !invariant.group !{}
  %method = load ptr, ptr %table
  %legs = call i32 %method()
  ret i32 %legs
}

define i32 @keep_laundered_on_one_path(ptr %object, i1 %choice) {
  store ptr @birds, ptr %object, !invariant.group !{}
  call void @take(ptr %object)
  %new = call ptr @llvm.launder.invariant.group.p0(ptr %object)
  %either = select i1 %choice, ptr %object, ptr %new
  %table = load ptr, ptr %either, !invariant.group !{}
  %method = load ptr, ptr %table
  %legs = call i32 %method()
  ret i32 %legs
}

define i32 @keep_after_invariant_end(ptr %object) {
  store ptr @birds, ptr %object
  %span = call ptr @llvm.invariant.start.p0(i64 8, ptr %object)
  call void @llvm.invariant.end.p0(ptr %span, i64 8, ptr %object)
  call void @take(ptr %object)
  %table = load ptr, ptr %object
  %method = load ptr, ptr %table
  %legs = call i32 %method()
  ret i32 %legs
}

define i32 @keep_ended_out_of_sight(ptr %object) {
  store ptr @birds, ptr %object
  %span = call ptr @llvm.invariant.start.p0(i64 8, ptr %object)
  call void @take(ptr %span)
  %table = load ptr, ptr %object
  %method = load ptr, ptr %table
  %legs = call i32 %method()
  ret i32 %legs
}

define i32 @keep_invariant_too_short(ptr %object) {
  store ptr @birds, ptr %object
  %span = call ptr @llvm.invariant.start.p0(i64 4, ptr %object)
  call void @unseen()
  %table = load ptr, ptr %object
  %method = load ptr, ptr %table
  %legs = call i32 %method()
  ret i32 %legs
}

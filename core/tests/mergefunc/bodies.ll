; Pairs that differ in something other than an address computation.
%Left = type { i32, ptr }
%Right = type { i32, ptr }
declare void @sink(ptr)
declare void @llvm.experimental.noalias.scope.decl(metadata)
declare ptr @llvm.returnaddress(i32)
declare i32 @one_personality(...)
declare i32 @another_personality(...)

; The callers come first, and are equal only once their callees are one.
define internal i8 @same_top_a() {
  %x = call i8 @same_middle_a()
  ret i8 %x
}
define internal i8 @same_top_b() {
  %x = call i8 @same_middle_b()
  ret i8 %x
}
define internal i8 @same_middle_a() {
  %x = call i8 @same_leaf_a(i8 1)
  %y = add i8 %x, 1
  ret i8 %y
}
define internal i8 @same_middle_b() {
  %x = call i8 @same_leaf_b(i8 1)
  %y = add i8 %x, 1
  ret i8 %y
}
define internal i8 @same_leaf_a(i8 %x) unnamed_addr {
  %y = mul i8 %x, %x
  %z = mul i8 %y, %x
  %w = mul i8 %z, %x
  ret i8 %w
}
define internal i8 @same_leaf_b(i8 %x) unnamed_addr {
  %y = mul i8 %x, %x
  %z = mul i8 %y, %x
  %w = mul i8 %z, %x
  ret i8 %w
}
define internal { ptr, i8 } @same_through_constant_a() {
  ret { ptr, i8 } { ptr @same_leaf_a, i8 1 }
}
define internal { ptr, i8 } @same_through_constant_b() {
  ret { ptr, i8 } { ptr @same_leaf_b, i8 1 }
}

@nested = global { [2 x ptr], ptr } { [2 x ptr] [ptr @same_leaf_b, ptr @same_leaf_a], ptr @same_leaf_b }

define internal void @same_recursive_a(i1 %again) {
  br i1 %again, label %more, label %done
more:
  call void @same_recursive_a(i1 false)
  br label %done
done:
  ret void
}
define internal void @same_recursive_b(i1 %again) {
  br i1 %again, label %more, label %done
done:
  ret void
never:
  unreachable
more:
  call void @same_recursive_b(i1 false)
  br label %done
}

define internal void @same_struct_names_a() {
  %slot = alloca %Left
  call void @sink(ptr byval(%Left) %slot)
  ret void
}
define internal void @same_struct_names_b() {
  %slot = alloca %Right
  call void @sink(ptr byval(%Right) %slot)
  ret void
}

define internal void @same_no_recursion_a(ptr %callback) norecurse {
  call void %callback()
  ret void
}
define internal void @same_no_recursion_b(ptr %callback) norecurse {
  call void %callback()
  ret void
}

define internal void @same_type_aliasing_a(ptr %p) {
  store i32 1, ptr %p, !tbaa !2
  store i32 2, ptr %p, !tbaa !2
  ret void
}
define internal void @same_type_aliasing_b(ptr %p) {
  store i32 1, ptr %p, !tbaa !2
  store i32 2, ptr %p, !tbaa !4
  ret void
}

define internal void @same_scopes_a(ptr %p, ptr %q) {
  call void @llvm.experimental.noalias.scope.decl(metadata !7)
  store i32 1, ptr %p, !alias.scope !7
  store i32 2, ptr %q, !noalias !7
  ret void
}
define internal void @same_scopes_b(ptr %p, ptr %q) {
  call void @llvm.experimental.noalias.scope.decl(metadata !9)
  store i32 1, ptr %p, !alias.scope !9
  store i32 2, ptr %q
  ret void
}

define internal void @same_loop_a() {
  br label %again
again:
  br label %again, !llvm.loop !11
}
define internal void @same_loop_b() {
  br label %again
again:
  br label %again, !llvm.loop !12
}

define internal void @differ_progress_a(i8) {
  br label %again
again:
  br label %again, !llvm.loop !13
}
define internal void @differ_progress_b(i8) {
  br label %again
again:
  br label %again
}

define internal i1 @differ_own_address_a(ptr %p) {
  %me = icmp eq ptr %p, @differ_own_address_a
  ret i1 %me
}
define internal i1 @differ_own_address_b(ptr %p) {
  %me = icmp eq ptr %p, @differ_own_address_b
  ret i1 %me
}

define internal i8 @differ_range_a(ptr %p) {
  %x = load i8, ptr %p, !range !{i8 0, i8 2}
  ret i8 %x
}
define internal i8 @differ_range_b(ptr %p) {
  %x = load i8, ptr %p
  ret i8 %x
}

define internal i16 @differ_volatile_a(ptr %p) {
  %x = load i16, ptr %p
  ret i16 %x
}
define internal i16 @differ_volatile_b(ptr %p) {
  %x = load volatile i16, ptr %p
  ret i16 %x
}

define internal i8 @differ_wrapping_a(i8 %x) {
  %y = add nsw i8 %x, 1
  ret i8 %y
}
define internal i8 @differ_wrapping_b(i8 %x) {
  %y = add i8 %x, 1
  ret i8 %y
}

define internal signext i8 @differ_attribute_a() {
  ret i8 -1
}
define internal zeroext i8 @differ_attribute_b() {
  ret i8 -1
}

define internal i8 @differ_edges_a(i1 %c) {
entry:
  br i1 %c, label %side, label %join
side:
  br label %join
join:
  %x = phi i8 [ 1, %entry ], [ 2, %side ]
  ret i8 %x
}
define internal i8 @differ_edges_b(i1 %c) {
entry:
  br i1 %c, label %side, label %join
side:
  br label %join
join:
  %x = phi i8 [ 1, %side ], [ 2, %entry ]
  ret i8 %x
}

define internal i16 @differ_section_a() section "early" {
  ret i16 1
}
define internal i16 @differ_section_b() {
  ret i16 1
}

define internal i16 @differ_personality_a() personality ptr @one_personality {
  ret i16 2
}
define internal i16 @differ_personality_b() personality ptr @another_personality {
  ret i16 2
}

define internal ptr @differ_frame_a() {
  %caller = call ptr @llvm.returnaddress(i32 0)
  ret ptr %caller
}
define internal ptr @differ_frame_b() {
  %caller = call ptr @llvm.returnaddress(i32 0)
  ret ptr %caller
}

@label = global ptr blockaddress(@differ_label_b, %target)
define internal i64 @differ_label_a() unnamed_addr {
  br label %target
target:
  ret i64 1
}
define internal i64 @differ_label_b() unnamed_addr {
  br label %target
target:
  ret i64 1
}

!0 = !{!"types"}
!1 = !{!"apple", !0}
!2 = !{!1, !1, i64 0}
!3 = !{!"pear", !0}
!4 = !{!3, !3, i64 0}
!5 = distinct !{!5}
!6 = distinct !{!6, !5}
!7 = !{!6}
!8 = distinct !{!8, !5}
!9 = !{!8}
!10 = !{!"llvm.loop.mustprogress"}
!11 = distinct !{!11, !10}
!12 = distinct !{!12, !10}
!13 = distinct !{!13, !10}

; Pairs that differ in one address computation. Each pair has a constant of its own, so that no two
; pairs are equal. `main` calls every function in the table and prints what it returns.
target datalayout = "e-m:e-i64:64-i128:128-f80:128-n8:16:32:64-S128"

%Pair = type { i32, float }
@bytes = global [64 x i8] zeroinitializer
@line = private constant [5 x i8] c"%ld\0A\00"
declare i32 @printf(ptr, ...)

define internal i64 @same_stride_a(ptr %p, i64 %i) unnamed_addr {
  %q = getelementptr double, ptr %p, i64 %i
  %a = ptrtoint ptr %q to i64
  %r = add i64 %a, 1000
  ret i64 %r
}
define internal i64 @same_stride_b(ptr %p, i64 %i) unnamed_addr {
  %q = getelementptr %Pair, ptr %p, i64 %i
  %a = ptrtoint ptr %q to i64
  %r = add i64 %a, 1000
  ret i64 %r
}

define internal i64 @same_byte_a(ptr %p, i64 %i) unnamed_addr {
  %q = getelementptr i8, ptr %p, i64 4
  %a = ptrtoint ptr %q to i64
  %r = add i64 %a, 2000
  ret i64 %r
}
define internal i64 @same_byte_b(ptr %p, i64 %i) unnamed_addr {
  %q = getelementptr i16, ptr %p, i32 2
  %a = ptrtoint ptr %q to i64
  %r = add i64 %a, 2000
  ret i64 %r
}

define internal i64 @same_field_a(ptr %p, i64 %i) unnamed_addr {
  %q = getelementptr { i8, i8, i32 }, ptr %p, i64 %i, i32 2
  %a = ptrtoint ptr %q to i64
  %r = add i64 %a, 3000
  ret i64 %r
}
define internal i64 @same_field_b(ptr %p, i64 %i) unnamed_addr {
  %q = getelementptr [2 x float], ptr %p, i64 %i, i64 1
  %a = ptrtoint ptr %q to i64
  %r = add i64 %a, 3000
  ret i64 %r
}

define internal i64 @same_negative_a(ptr %p, i64 %i) unnamed_addr {
  %q = getelementptr i8, ptr %p, i8 -8
  %a = ptrtoint ptr %q to i64
  %r = add i64 %a, 4000
  ret i64 %r
}
define internal i64 @same_negative_b(ptr %p, i64 %i) unnamed_addr {
  %q = getelementptr i64, ptr %p, i128 -1
  %a = ptrtoint ptr %q to i64
  %r = add i64 %a, 4000
  ret i64 %r
}

define internal i64 @same_splat_a(ptr %p, i64 %i) unnamed_addr {
  %qs = getelementptr i8, ptr %p, <2 x i64> splat (i64 12)
  %q = extractelement <2 x ptr> %qs, i32 1
  %a = ptrtoint ptr %q to i64
  %r = add i64 %a, 5000
  ret i64 %r
}
define internal i64 @same_splat_b(ptr %p, i64 %i) unnamed_addr {
  %qs = getelementptr i32, ptr %p, <2 x i8> splat (i8 3)
  %q = extractelement <2 x ptr> %qs, i32 1
  %a = ptrtoint ptr %q to i64
  %r = add i64 %a, 5000
  ret i64 %r
}

define internal i64 @same_constant_a(ptr %p, i64 %i) unnamed_addr {
  %x = ptrtoint ptr getelementptr (i8, ptr @bytes, i64 8) to i64
  %y = ptrtoint ptr @bytes to i64
  %a = sub i64 %x, %y
  %r = add i64 %a, 8000
  ret i64 %r
}
define internal i64 @same_constant_b(ptr %p, i64 %i) unnamed_addr {
  %x = ptrtoint ptr getelementptr (i32, ptr @bytes, i64 2) to i64
  %y = ptrtoint ptr @bytes to i64
  %a = sub i64 %x, %y
  %r = add i64 %a, 8000
  ret i64 %r
}

define internal i64 @same_flags_kept_a(ptr %p, i64 %i) unnamed_addr {
  %q = getelementptr inbounds nuw %Pair, ptr %p, i64 %i, i32 1
  %a = ptrtoint ptr %q to i64
  %r = add i64 %a, 9000
  ret i64 %r
}
define internal i64 @same_flags_kept_b(ptr %p, i64 %i) unnamed_addr {
  %q = getelementptr inbounds [2 x i32], ptr %p, i64 %i, i64 1
  %a = ptrtoint ptr %q to i64
  %r = add i64 %a, 9000
  ret i64 %r
}

define internal i64 @same_flags_in_one_a(ptr %p, i64 %i) unnamed_addr {
  %q = getelementptr inbounds i32, ptr %p, i64 %i
  %a = ptrtoint ptr %q to i64
  %r = add i64 %a, 10000
  ret i64 %r
}
define internal i64 @same_flags_in_one_b(ptr %p, i64 %i) unnamed_addr {
  %q = getelementptr i32, ptr %p, i64 %i
  %a = ptrtoint ptr %q to i64
  %r = add i64 %a, 10000
  ret i64 %r
}

define internal i64 @same_flags_other_order_a(ptr %p, i64 %i) unnamed_addr {
  %q = getelementptr inbounds { i32, [4 x i32] }, ptr %p, i64 0, i32 1, i64 %i
  %a = ptrtoint ptr %q to i64
  %r = add i64 %a, 11000
  ret i64 %r
}
define internal i64 @same_flags_other_order_b(ptr %p, i64 %i) unnamed_addr {
  %q = getelementptr inbounds [1 x i32], ptr %p, i64 %i, i64 1
  %a = ptrtoint ptr %q to i64
  %r = add i64 %a, 11000
  ret i64 %r
}

define internal i64 @same_flags_detour_a(ptr %p, i64 %i) unnamed_addr {
  %q = getelementptr inbounds [8 x i8], ptr %p, i64 1, i64 -4
  %a = ptrtoint ptr %q to i64
  %r = add i64 %a, 12000
  ret i64 %r
}
define internal i64 @same_flags_detour_b(ptr %p, i64 %i) unnamed_addr {
  %q = getelementptr inbounds i8, ptr %p, i64 4
  %a = ptrtoint ptr %q to i64
  %r = add i64 %a, 12000
  ret i64 %r
}

define internal i64 @differ_sign_a(ptr %p, i64 %i) unnamed_addr {
  %q = getelementptr i8, ptr %p, i8 -1
  %a = ptrtoint ptr %q to i64
  %r = add i64 %a, 13000
  ret i64 %r
}
define internal i64 @differ_sign_b(ptr %p, i64 %i) unnamed_addr {
  %q = getelementptr i8, ptr %p, i64 255
  %a = ptrtoint ptr %q to i64
  %r = add i64 %a, 13000
  ret i64 %r
}

define internal i64 @differ_high_bits_a(ptr %p, i64 %i) unnamed_addr {
  %q = getelementptr i8, ptr %p, i64 4294967297
  %a = ptrtoint ptr %q to i64
  %r = add i64 %a, 14000
  ret i64 %r
}
define internal i64 @differ_high_bits_b(ptr %p, i64 %i) unnamed_addr {
  %q = getelementptr i8, ptr %p, i32 1
  %a = ptrtoint ptr %q to i64
  %r = add i64 %a, 14000
  ret i64 %r
}

define internal i64 @differ_padding_a(ptr %p, i64 %i) unnamed_addr {
  %q = getelementptr { i8, i64 }, ptr %p, i64 0, i32 1
  %a = ptrtoint ptr %q to i64
  %r = add i64 %a, 15000
  ret i64 %r
}
define internal i64 @differ_padding_b(ptr %p, i64 %i) unnamed_addr {
  %q = getelementptr <{ i8, i64 }>, ptr %p, i64 0, i32 1
  %a = ptrtoint ptr %q to i64
  %r = add i64 %a, 15000
  ret i64 %r
}

define internal i64 @differ_tail_padding_a(ptr %p, i64 %i) unnamed_addr {
  %q = getelementptr x86_fp80, ptr %p, i64 %i
  %a = ptrtoint ptr %q to i64
  %r = add i64 %a, 16000
  ret i64 %r
}
define internal i64 @differ_tail_padding_b(ptr %p, i64 %i) unnamed_addr {
  %q = getelementptr [10 x i8], ptr %p, i64 %i
  %a = ptrtoint ptr %q to i64
  %r = add i64 %a, 16000
  ret i64 %r
}

define internal i64 @differ_lanes_a(ptr %p, i64 %i) unnamed_addr {
  %qs = getelementptr i8, ptr %p, <2 x i64> <i64 4, i64 8>
  %q = extractelement <2 x ptr> %qs, i32 1
  %a = ptrtoint ptr %q to i64
  %r = add i64 %a, 17000
  ret i64 %r
}
define internal i64 @differ_lanes_b(ptr %p, i64 %i) unnamed_addr {
  %qs = getelementptr i8, ptr %p, <2 x i64> splat (i64 4)
  %q = extractelement <2 x ptr> %qs, i32 1
  %a = ptrtoint ptr %q to i64
  %r = add i64 %a, 17000
  ret i64 %r
}

define internal i64 @differ_constant_a(ptr %p, i64 %i) unnamed_addr {
  %x = ptrtoint ptr getelementptr (i8, ptr @bytes, i64 2) to i64
  %y = ptrtoint ptr @bytes to i64
  %a = sub i64 %x, %y
  %r = add i64 %a, 18000
  ret i64 %r
}
define internal i64 @differ_constant_b(ptr %p, i64 %i) unnamed_addr {
  %x = ptrtoint ptr getelementptr (i32, ptr @bytes, i64 2) to i64
  %y = ptrtoint ptr @bytes to i64
  %a = sub i64 %x, %y
  %r = add i64 %a, 18000
  ret i64 %r
}

@table = constant [32 x ptr] [
  ptr @same_stride_a, ptr @same_stride_b,
  ptr @same_byte_a, ptr @same_byte_b,
  ptr @same_field_a, ptr @same_field_b,
  ptr @same_negative_a, ptr @same_negative_b,
  ptr @same_splat_a, ptr @same_splat_b,
  ptr @same_constant_a, ptr @same_constant_b,
  ptr @same_flags_kept_a, ptr @same_flags_kept_b,
  ptr @same_flags_in_one_a, ptr @same_flags_in_one_b,
  ptr @same_flags_other_order_a, ptr @same_flags_other_order_b,
  ptr @same_flags_detour_a, ptr @same_flags_detour_b,
  ptr @differ_sign_a, ptr @differ_sign_b,
  ptr @differ_high_bits_a, ptr @differ_high_bits_b,
  ptr @differ_padding_a, ptr @differ_padding_b,
  ptr @differ_tail_padding_a, ptr @differ_tail_padding_b,
  ptr @differ_lanes_a, ptr @differ_lanes_b,
  ptr @differ_constant_a, ptr @differ_constant_b
]

define i32 @main() {
entry:
  br label %loop
loop:
  %at = phi i64 [ 0, %entry ], [ %next, %loop ]
  %slot = getelementptr ptr, ptr @table, i64 %at
  %function = load ptr, ptr %slot
  %result = call i64 %function(ptr inttoptr (i64 64 to ptr), i64 3)
  call i32 (ptr, ...) @printf(ptr @line, i64 %result)
  %next = add i64 %at, 1
  %more = icmp ult i64 %next, 32
  br i1 %more, label %loop, label %done
done:
  ret i32 0
}

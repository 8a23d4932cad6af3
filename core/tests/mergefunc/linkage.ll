; Groups of equal functions, and what the linker and the language let become of each.
target datalayout = "e-m:e-i64:64-i128:128-f80:128-n8:16:32:64-S128"

$inline_a = comdat any
$inline_b = comdat any
$group = comdat any
@group = linkonce_odr global i32 0, comdat
@llvm.used = appending global [1 x ptr] [ptr @listed], section "llvm.metadata"
@line = private constant [4 x i8] c"%d\0A\00"
declare i32 @printf(ptr, ...)

; Only called, so their addresses do not matter.
define internal i32 @called_a(i32 %x) {
  %y = mul i32 %x, 2
  %z = add i32 %y, 1
  ret i32 %z
}
define internal i32 @called_b(i32 %x) align 32 {
  %y = mul i32 %x, 2
  %z = add i32 %y, 1
  ret i32 %z
}

; Their addresses are compared.
define internal i32 @compared_a(i32 %x) {
  %y = mul i32 %x, 3
  %z = add i32 %y, 1
  ret i32 %z
}
define internal i32 @compared_b(i32 %x) {
  %y = mul i32 %x, 3
  %z = add i32 %y, 1
  ret i32 %z
}

; Exported.
define i32 @exported_a(i32 %x) {
  %y = mul i32 %x, 4
  %z = add i32 %y, 1
  ret i32 %z
}
define i32 @exported_b(i32 %x) {
  %y = mul i32 %x, 4
  %z = add i32 %y, 1
  ret i32 %z
}
define i32 @exported_unnamed(i32 %x) unnamed_addr {
  %y = mul i32 %x, 4
  %z = add i32 %y, 1
  ret i32 %z
}

; Another module may override either.
define weak i32 @weak_a(i32 %x) {
  %w = mul i32 %x, %x
  %y = mul i32 %w, 5
  %z = add i32 %y, 1
  ret i32 %z
}
define weak i32 @weak_b(i32 %x) {
  %w = mul i32 %x, %x
  %y = mul i32 %w, 5
  %z = add i32 %y, 1
  ret i32 %z
}
define weak i32 @weak_c(i32 %x) {
  %w = mul i32 %x, %x
  %y = mul i32 %w, 5
  %z = add i32 %y, 1
  ret i32 %z
}

; The same, but a strong one can keep the body.
define weak i32 @overridable(i32 %x) unnamed_addr {
  %y = mul i32 %x, 6
  %z = add i32 %y, 1
  ret i32 %z
}
define i32 @strong(i32 %x) {
  %y = mul i32 %x, 6
  %z = add i32 %y, 1
  ret i32 %z
}

; Inline functions.
define linkonce_odr hidden i32 @inline_a(i32 %x) unnamed_addr comdat {
  %y = mul i32 %x, 7
  %z = add i32 %y, 1
  ret i32 %z
}
define linkonce_odr hidden i32 @inline_b(i32 %x) unnamed_addr comdat {
  %y = mul i32 %x, 7
  %z = add i32 %y, 1
  ret i32 %z
}

; One shares its comdat with a variable.
define internal i32 @loner(i32 %x) {
  %y = mul i32 %x, 8
  %z = add i32 %y, 1
  ret i32 %z
}
define linkonce_odr i32 @grouped(i32 %x) unnamed_addr comdat($group) {
  %y = mul i32 %x, 8
  %z = add i32 %y, 1
  ret i32 %z
}

; One is listed in llvm.used.
define internal i32 @unlisted(i32 %x) unnamed_addr {
  %y = mul i32 %x, 9
  %z = add i32 %y, 1
  ret i32 %z
}
define internal i32 @listed(i32 %x) unnamed_addr {
  %y = mul i32 %x, 9
  %z = add i32 %y, 1
  ret i32 %z
}

; One is only a copy for inlining.
define internal i32 @here(i32 %x) unnamed_addr {
  %y = mul i32 %x, 10
  %z = add i32 %y, 1
  ret i32 %z
}
define available_externally i32 @elsewhere(i32 %x) unnamed_addr {
  %y = mul i32 %x, 10
  %z = add i32 %y, 1
  ret i32 %z
}

; A thunk cannot pass on further arguments.
define i32 @variadic_a(i32 %x, ...) {
  %y = mul i32 %x, 20
  %z = add i32 %y, 1
  ret i32 %z
}
define i32 @variadic_b(i32 %x, ...) {
  %y = mul i32 %x, 20
  %z = add i32 %y, 1
  ret i32 %z
}

; A thunk must pass the copy on as a copy.
define i32 @by_value_a(ptr byval(i32) %p) {
  %x = load i32, ptr %p
  store i32 0, ptr %p
  ret i32 %x
}
define i32 @by_value_b(ptr byval(i32) %p) {
  %x = load i32, ptr %p
  store i32 0, ptr %p
  ret i32 %x
}

define void @show(i32 %x) {
  call i32 (ptr, ...) @printf(ptr @line, i32 %x)
  ret void
}

@compared = global [2 x ptr] [ptr @compared_a, ptr @compared_b]
@by_value = global ptr @by_value_b

define i32 @main() {
  %called_a = call i32 @called_a(i32 5)
  call void @show(i32 %called_a)
  %called_b = call i32 @called_b(i32 5)
  call void @show(i32 %called_b)
  %compared_a = call i32 @compared_a(i32 5)
  call void @show(i32 %compared_a)
  %compared_b = call i32 @compared_b(i32 5)
  call void @show(i32 %compared_b)
  %exported_a = call i32 @exported_a(i32 5)
  call void @show(i32 %exported_a)
  %exported_b = call i32 @exported_b(i32 5)
  call void @show(i32 %exported_b)
  %exported_unnamed = call i32 @exported_unnamed(i32 5)
  call void @show(i32 %exported_unnamed)
  %weak_a = call i32 @weak_a(i32 5)
  call void @show(i32 %weak_a)
  %weak_b = call i32 @weak_b(i32 5)
  call void @show(i32 %weak_b)
  %weak_c = call i32 @weak_c(i32 5)
  call void @show(i32 %weak_c)
  %overridable = call i32 @overridable(i32 5)
  call void @show(i32 %overridable)
  %strong = call i32 @strong(i32 5)
  call void @show(i32 %strong)
  %inline_a = call i32 @inline_a(i32 5)
  call void @show(i32 %inline_a)
  %inline_b = call i32 @inline_b(i32 5)
  call void @show(i32 %inline_b)
  %loner = call i32 @loner(i32 5)
  call void @show(i32 %loner)
  %grouped = call i32 @grouped(i32 5)
  call void @show(i32 %grouped)
  %unlisted = call i32 @unlisted(i32 5)
  call void @show(i32 %unlisted)
  %listed = call i32 @listed(i32 5)
  call void @show(i32 %listed)
  %here = call i32 @here(i32 5)
  call void @show(i32 %here)
  %variadic_b = call i32 (i32, ...) @variadic_b(i32 5, i32 6)
  call void @show(i32 %variadic_b)
  %first = load volatile ptr, ptr @compared
  %second = load volatile ptr, ptr getelementptr (ptr, ptr @compared, i64 1)
  %same = icmp eq ptr %first, %second
  %one_address = zext i1 %same to i32
  call void @show(i32 %one_address)
  %slot = alloca i32
  store i32 7, ptr %slot
  %by_value = load volatile ptr, ptr @by_value
  %copied = call i32 %by_value(ptr byval(i32) %slot)
  %original = load i32, ptr %slot
  %sum = add i32 %copied, %original
  call void @show(i32 %sum)
  ret i32 0
}

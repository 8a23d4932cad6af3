; ModuleID = '<stdin>'
source_filename = "<stdin>"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

@a = extern_weak global i32
@b = extern_weak global i32

define i64 @retired(i32 %n, ptr %p) {
entry:
  %constexpr = icmp eq ptr @a, @b
  %constexpr.ins = insertvalue { i1, i32 } poison, i1 %constexpr, 0
  %constexpr.ins1 = insertvalue { i1, i32 } %constexpr.ins, i32 1, 1
  store { i1, i32 } %constexpr.ins1, ptr %p, align 4
  %constexpr2 = shl i64 ptrtoint (ptr @a to i64), 2
  %constexpr.ins3 = insertelement <2 x i64> poison, i64 1, i32 0
  %constexpr.ins4 = insertelement <2 x i64> %constexpr.ins3, i64 %constexpr2, i32 1
  store <2 x i64> %constexpr.ins4, ptr %p, align 16
  %constexpr5 = icmp ne ptr @a, null
  %constexpr6 = select i1 %constexpr5, ptr @a, ptr @b
  store ptr %constexpr6, ptr %p, align 8
  %constexpr7 = and i64 ptrtoint (ptr @b to i64), 7
  %constexpr8 = getelementptr i8, ptr @a, i64 %constexpr7
  store i32 0, ptr %constexpr8, align 4
  switch i32 %n, label %other [
    i32 1, label %phi.constexpr
    i32 2, label %phi.constexpr
  ]

other:                                            ; preds = %other, %entry
  %constexpr9 = icmp ne ptr @a, null
  br i1 %constexpr9, label %phi.constexpr12, label %other

phi.constexpr:                                    ; preds = %entry, %entry
  %constexpr10 = icmp ne ptr @b, null
  %constexpr11 = zext i1 %constexpr10 to i64
  br label %end

phi.constexpr12:                                  ; preds = %other
  %constexpr13 = mul i64 ptrtoint (ptr @a to i64), 3
  %constexpr14 = or i64 ptrtoint (ptr @a to i64), 3
  br label %end

end:                                              ; preds = %phi.constexpr12, %phi.constexpr
  %x = phi i64 [ %constexpr11, %phi.constexpr ], [ %constexpr13, %phi.constexpr12 ]
  %y = phi i64 [ 1, %phi.constexpr ], [ %constexpr14, %phi.constexpr12 ]
  %sum = add i64 %x, %y
  ret i64 %sum
}

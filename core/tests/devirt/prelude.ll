; Stands before each of the other files. A function named direct_* must end with no indirect call,
; and one named keep_* with all of its own.
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"

@birds = internal constant [1 x ptr] [ptr @two]
@cats = internal constant [1 x ptr] [ptr @four]
@shared = global ptr null

define internal i32 @two() { ret i32 2 }
define internal i32 @four() { ret i32 4 }

declare void @unseen()
declare void @take(ptr)
declare noalias ptr @malloc(i64)
declare i32 @personality(...)


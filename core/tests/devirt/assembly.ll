; Assembly text reaches internal globals by their names, and no use list shows it.
module asm "entry: jmp keep_called_by_assembly"

@patched = internal global ptr @two
@untouched = internal global ptr @two

define internal i32 @keep_called_by_assembly(ptr %method) {
  %legs = call i32 %method()
  ret i32 %legs
}

define internal i32 @direct_called_here_alone(ptr %method) {
  %legs = call i32 %method()
  ret i32 %legs
}

define i32 @keep_patched() {
  %method = load ptr, ptr @patched
  %legs = call i32 %method()
  ret i32 %legs
}

define i32 @direct_untouched() {
  %method = load ptr, ptr @untouched
  %legs = call i32 %method()
  ret i32 %legs
}

define void @caller() {
  call void asm sideeffect "movq %rax, patched(%rip)", "~{memory}"()
  call i32 @keep_called_by_assembly(ptr @two)
  call i32 @direct_called_here_alone(ptr @two)
  ret void
}

; Windows' `__except` also catches a fault within a call that throws nothing.

declare i32 @__C_specific_handler(...)
declare i32 @_except_handler3(...)
declare i32 @__CxxFrameHandler3(...)
declare void @promises_not_to_throw(ptr) nounwind memory(none)

define internal void @reads(ptr %address) {
  %byte = load volatile i8, ptr %address
  ret void
}

; At the fault, the object is of another class than before the call and after it.
define internal void @retypes_for_a_while(ptr captures(none) %object) nounwind {
  store volatile ptr @cats, ptr %object
  %byte = load volatile i8, ptr @shared
  store ptr @birds, ptr %object
  ret void
}

define i32 @keep_body_that_cannot_throw() personality ptr @__C_specific_handler {
  %object = alloca ptr
  store ptr @birds, ptr %object
  invoke void @reads(ptr @shared) to label %done unwind label %dispatch
dispatch:
  %switch = catchswitch within none [label %except] unwind to caller
except:
  %pad = catchpad within %switch [ptr null]
  store ptr @cats, ptr %object
  catchret from %pad to label %done
done:
  %table = load ptr, ptr %object
  %method = load ptr, ptr %table
  %legs = call i32 %method()
  ret i32 %legs
}

define i32 @keep_nounwind() personality ptr @_except_handler3 {
  %object = alloca ptr
  store ptr @birds, ptr %object
  invoke void @promises_not_to_throw(ptr @shared) to label %done unwind label %dispatch
dispatch:
  %switch = catchswitch within none [label %except] unwind to caller
except:
  %pad = catchpad within %switch [ptr null]
  store ptr @cats, ptr %object
  catchret from %pad to label %done
done:
  %table = load ptr, ptr %object
  %method = load ptr, ptr %table
  %legs = call i32 %method()
  ret i32 %legs
}

define i32 @keep_state_in_mid_call() personality ptr @__C_specific_handler {
  %object = alloca ptr
  store ptr @birds, ptr %object
  invoke void @retypes_for_a_while(ptr %object) to label %done unwind label %dispatch
dispatch:
  %switch = catchswitch within none [label %except] unwind to caller
except:
  %pad = catchpad within %switch [ptr null]
  catchret from %pad to label %done
done:
  %table = load ptr, ptr %object
  %method = load ptr, ptr %table
  %legs = call i32 %method()
  ret i32 %legs
}

define i32 @direct_out_of_the_callees_reach() personality ptr @__C_specific_handler {
  %object = alloca ptr
  store ptr @birds, ptr %object
  invoke void @reads(ptr @shared) to label %done unwind label %dispatch
dispatch:
  %switch = catchswitch within none [label %except] unwind to caller
except:
  %pad = catchpad within %switch [ptr null]
  catchret from %pad to label %done
done:
  %table = load ptr, ptr %object
  %method = load ptr, ptr %table
  %legs = call i32 %method()
  ret i32 %legs
}

define i32 @direct_cxx_handler() personality ptr @__CxxFrameHandler3 {
  %object = alloca ptr
  store ptr @birds, ptr %object
  invoke void @reads(ptr @shared) to label %done unwind label %dispatch
dispatch:
  %switch = catchswitch within none [label %except] unwind to caller
except:
  %pad = catchpad within %switch [ptr null]
  store ptr @cats, ptr %object
  catchret from %pad to label %done
done:
  %table = load ptr, ptr %object
  %method = load ptr, ptr %table
  %legs = call i32 %method()
  ret i32 %legs
}

; RUN: kport-opt --passes=settle_unset_variables %s | FileCheck %s
; RUN: not kport-opt --passes=forget_source,settle_unset_variables %s 2>&1 | FileCheck %s --check-prefix=LATE
; LATE: settle_unset_variables expects is_as_written

; CHECK-LABEL: @set_on_one_way
; CHECK:      llvm.lifetime.start
; CHECK-NEXT: store i32 0, ptr %x
define i32 @set_on_one_way(i1 %c) {
  %x = alloca i32
  call void @llvm.lifetime.start.p0(ptr %x)
  br i1 %c, label %set, label %end
set:
  store i32 7, ptr %x
  br label %end
end:
  %r = load i32, ptr %x
  ret i32 %r
}

; CHECK-LABEL: @set_at_once
; CHECK-NEXT: alloca
; CHECK-NEXT: store i32 7
define i32 @set_at_once() {
  %x = alloca i32
  store i32 7, ptr %x
  %r = load i32, ptr %x
  ret i32 %r
}

; Zeros would cost too much. What is tested is frozen, and what is only summed is not.
; CHECK-LABEL: @long_array
; CHECK-NOT:  memset
; CHECK:      [[FROZEN:%.*]] = freeze i32 %tested
; CHECK-NEXT: icmp eq i32 [[FROZEN]], 0
; CHECK:      add i32 %summed, 1
define i1 @long_array(i64 %i, ptr %out) {
  %a = alloca [100 x i32]
  %at = getelementptr i32, ptr %a, i64 %i
  %tested = load i32, ptr %at
  %r = icmp eq i32 %tested, 0
  %summed = load i32, ptr %at
  %sum = add i32 %summed, 1
  store i32 %sum, ptr %out
  ret i1 %r
}

; CHECK-LABEL: @kp_detail_own
; CHECK-NEXT: alloca
; CHECK-NEXT: load
define i32 @kp_detail_own() {
  %x = alloca i32
  %r = load i32, ptr %x
  ret i32 %r
}

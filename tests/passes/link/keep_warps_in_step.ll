; RUN: split-file %s %t
; RUN: kport-opt --passes=keep_warps_in_step --kernel=sums,runs_in_step --kernel=own,runs_in_step --kernel=other %t/k.ll | FileCheck %t/k.ll
; RUN: not kport-opt --passes=keep_warps_in_step --kernel=k,runs_in_step %t/address.ll 2>&1 | FileCheck %t/address.ll

;--- k.ll
; Two reads need no meeting between them. A write needs one on either side.
; CHECK-LABEL: define void @sums
; CHECK:      [[LANES:%.*]] = call i64 @kp_detail_converged_lanes(ptr %{{.*}}, i32 0)
; CHECK:      call void @kp_detail_keep_in_step(ptr %{{.*}}, i64 [[LANES]])
; CHECK-NEXT: load volatile
; CHECK-NEXT: load volatile
; CHECK:      call void @kp_detail_keep_in_step(
; CHECK-NEXT: store volatile
; CHECK:      call void @kp_detail_keep_in_step(
; CHECK-NEXT: ret void
define void @sums(ptr %mine, ptr %next) {
  %a = load volatile i32, ptr %mine
  %b = load volatile i32, ptr %next
  %sum = add i32 %a, %b
  store volatile i32 %sum, ptr %mine
  ret void
}

; CHECK-LABEL: define void @own
; CHECK-NOT: call
define void @own() {
  %x = alloca i32
  store volatile i32 1, ptr %x
  ret void
}

define void @other(ptr %x) {
  store volatile i32 1, ptr %x
  ret void
}

;--- address.ll
; CHECK: keep_warps_in_step expects are_pointers_resolved
define ptr @k() {
  ret ptr @k
}

; RUN: split-file %s %t
; RUN: kport-opt --passes=hand_down_acc %t/k.ll | FileCheck %t/k.ll --implicit-check-not='call ptr @kp_detail_current'
; RUN: not kport-opt --passes=hand_down_acc %t/address.ll 2>&1 | FileCheck %t/address.ll

;--- k.ll
; CHECK-LABEL: define void @kp_general_k(ptr %acc)
; CHECK: call void @k(i32 1, ptr %acc)
define void @kp_general_k(ptr %acc) {
  call void @kp_detail_offer(ptr %acc)
  call void @k(i32 1)
  ret void
}

; CHECK-LABEL: define ptr @asks(ptr %0)
; CHECK-NEXT: ret ptr %0
define ptr @asks() {
  %acc = call ptr @kp_detail_current()
  ret ptr %acc
}

; CHECK-LABEL: define void @k(i32 %0, ptr %1)
; CHECK-NEXT: call ptr @asks(ptr %1)
; CHECK-NEXT: call void @never_asks()
define void @k(i32 %n) {
  call ptr @asks()
  call void @never_asks()
  ret void
}

define void @never_asks() {
  ret void
}

declare ptr @kp_detail_current()
declare void @kp_detail_offer(ptr)

;--- address.ll
; CHECK: hand_down_acc expects are_pointers_resolved
define ptr @k() {
  ret ptr @k
}

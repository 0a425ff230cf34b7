; RUN: split-file %s %t
; RUN: kport-opt --passes=plan_inlining --kernel=k --variable=count %t/k.ll | FileCheck %t/k.ll --check-prefixes=CHECK,PLAIN
; RUN: kport-opt --passes=plan_inlining --kernel=k --variable=count --check %t/k.ll | FileCheck %t/k.ll --check-prefixes=CHECK,CHECKED
; RUN: not kport-opt --passes=plan_inlining %t/address.ll 2>&1 | FileCheck %t/address.ll

;--- k.ll
@count = global i32 0

; CHECK: define void @kp_general_k() {
define void @kp_general_k() {
  call void @k()
  ret void
}

; CHECK: define void @k() [[INLINE:#[0-9]+]]
define void @k() {
  ret void
}

; CHECK: define void @uses_kport() [[INLINE]]
define void @uses_kport() noinline optnone {
  call void @kp_warp_size()
  ret void
}

; CHECK: define void @uses_variable() [[INLINE]]
define void @uses_variable() {
  load i32, ptr @count
  ret void
}

; CHECK: define void @odd_signature(i24 %x) [[INLINE]]
define void @odd_signature(i24 %x) {
  ret void
}

; PLAIN:   define void @plain() {
; CHECKED: define void @plain() [[INLINE]]
define void @plain() {
  ret void
}

; CHECK: [[INLINE]] = { alwaysinline }
declare void @kp_warp_size()

;--- address.ll
; CHECK: plan_inlining expects are_pointers_resolved
define ptr @k() {
  ret ptr @k
}

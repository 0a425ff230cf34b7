; RUN: split-file %s %t
; RUN: kport-opt --passes=tidy_cpp --kernel=k -x c++ %t/k.ll | FileCheck %t/k.ll
; RUN: kport-opt --passes=tidy_cpp --kernel=k -x c++ -O0 --targets=gfx90a %t/k.ll | FileCheck %t/k.ll
; RUN: kport-opt --passes=tidy_cpp --kernel=k -x c++ -O0 %t/k.ll | FileCheck %s --check-prefix=ALONE
; RUN: kport-opt --passes=tidy_cpp --kernel=k -x c++ --check %t/k.ll | FileCheck %s --check-prefix=ALONE
; RUN: kport-opt --passes=tidy_cpp --kernel=k %t/k.ll | FileCheck %s --check-prefix=ALONE
; ALONE: call void @library(
; RUN: not kport-opt --passes=tidy_cpp -x c++ %t/address.ll 2>&1 | FileCheck %t/address.ll

;--- k.ll
; CHECK-NOT: @malloc
define internal void @library(i1 %is_large) {
  br i1 %is_large, label %heap, label %end
heap:
  call ptr @malloc(i64 1)
  br label %end
end:
  call void @kp_sync_block()
  ret void
}

; CHECK:      define internal void @kp_sync_block() #0
; CHECK-NEXT: add i32
define internal void @kp_sync_block() alwaysinline {
  add i32 1, 1
  ret void
}

; CHECK:      define void @k() {
; CHECK-NEXT: call void @kp_sync_block()
; CHECK-NEXT: ret void
; CHECK:      #0 = { alwaysinline }
define void @k() {
  call void @library(i1 false)
  ret void
}

declare ptr @malloc(i64)

;--- address.ll
; CHECK: tidy_cpp expects are_pointers_resolved
define ptr @k() {
  ret ptr @k
}

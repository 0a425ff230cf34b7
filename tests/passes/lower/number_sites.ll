; RUN: split-file %s %t
; RUN: kport-opt --passes=number_sites %t/k.ll | FileCheck %t/k.ll
; RUN: not kport-opt --passes=number_sites %t/helper.ll 2>&1 | FileCheck %t/helper.ll

;--- k.ll
; CHECK:      define void @kp_general_k(
; CHECK-NEXT: call void @use(i64 -[[#FIRST:]], i64 -
; CHECK-NOT:  [[#FIRST]]
; CHECK-SAME: )
; CHECK-NEXT: ret void
define void @kp_general_k() {
  %first = call i64 @kp_detail_site()
  %second = call i64 @kp_detail_site()
  call void @use(i64 %first, i64 %second)
  ret void
}

declare i64 @kp_detail_site()
declare void @use(i64, i64)

;--- helper.ll
; CHECK: number_sites expects is_outermost(caller)
define void @kp_detail_converged_lanes() {
  call i64 @kp_detail_site()
  ret void
}

declare i64 @kp_detail_site()

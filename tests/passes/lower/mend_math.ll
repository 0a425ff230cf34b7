; RUN: split-file %s %t
; RUN: kport-opt --passes=mend_math %t/k.ll | FileCheck %t/k.ll
; RUN: not kport-opt --passes=mend_math %t/linked.ll 2>&1 | FileCheck %t/linked.ll

;--- k.ll
; CHECK-LABEL: define void @k
; CHECK-NEXT: call float @kp_detail_mend_Z5log1pf(
; CHECK-NEXT: call float @_Z3sinf(
define void @k(float %x) {
  call float @_Z5log1pf(float %x)
  call float @_Z3sinf(float %x)
  ret void
}

; CHECK-LABEL: define float @kp_detail_mend_Z5log1pf
; CHECK-NEXT: call float @_Z5log1pf(
define float @kp_detail_mend_Z5log1pf(float %x) {
  %r = call float @_Z5log1pf(float %x)
  ret float %r
}

declare float @_Z5log1pf(float)
declare float @_Z3sinf(float)

;--- linked.ll
; CHECK: mend_math expects LLVMIsDeclaration(original)
define float @_Z5log1pf(float %x) {
  ret float %x
}

declare float @kp_detail_mend_Z5log1pf(float)

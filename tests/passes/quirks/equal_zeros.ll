; RUN: kport-opt --passes=equal_zeros --targets=cuda %s | FileCheck %s

; CHECK-LABEL: @negative_part
; CHECK: %[[COPY:.*]] = freeze float %x
; CHECK: fcmp olt float %[[COPY]], 0.0
define float @negative_part(float %x) {
  %is_less = fcmp olt float %x, 0.0
  %result = select i1 %is_less, float %x, float 0.0
  ret float %result
}

; A maximum gives the same zero, and a bound that is no zero has no twin.
; CHECK-LABEL: @from_zero_to_one
; CHECK-NOT: freeze
define float @from_zero_to_one(float %x) {
  %is_more = fcmp ogt float %x, 0.0
  %positive = select i1 %is_more, float %x, float 0.0
  %is_less = fcmp olt float %positive, 1.0
  %result = select i1 %is_less, float %positive, float 1.0
  ret float %result
}

; RUN: split-file %s %t
; RUN: kport-opt --passes=equal_zeros --targets=cuda %t/k.ll | FileCheck %s

; RUN: kport-opt --passes=emit_shared_object --targets=aarch64 %t/k.c --image=%t/k.so > /dev/null
; RUN: llvm-objdump -d %t/k.so | not grep fmin
; RUN: kport-opt --passes=emit_shared_object --targets=aarch64 %t/k.c --image=%t/k.so --without-quirk equal_zeros > /dev/null
; RUN: llvm-objdump -d %t/k.so | grep fmin

;--- k.c
#include <kport/kernel.h>

KP_KERNEL void k(kp_acc acc, float *x) {
    *x = *x < 0 ? *x : 0;
}
;--- k.ll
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

; RUN: split-file %s %t
; RUN: kport-opt --passes=lower_halves %t/k.ll | FileCheck %t/k.ll --implicit-check-not=' half' --implicit-check-not=' bfloat'
; RUN: not kport-opt --passes=lower_halves %t/bare.ll 2>&1 | FileCheck %t/bare.ll

;--- k.ll
; CHECK: @table = constant [2 x i16] [i16 15360, i16 -16384]
@table = constant [2 x half] [half 1.0, half -2.0]

; CHECK-LABEL: define i16 @square(i16 %0)
; CHECK: call float @kp_detail_widen_half(
; CHECK: [[PRODUCT:%.*]] = fmul float
; CHECK: call i16 @kp_detail_narrow_half(float [[PRODUCT]])
define half @square(half %x) {
  %r = fmul half %x, %x
  ret half %r
}

; To round to float first would round twice.
; CHECK-LABEL: define i16 @of_double(double
; CHECK-NEXT: [[STICKY:%.*]] = call float @kp_detail_sticky_of_double(
; CHECK-NEXT: call i16 @kp_detail_narrow_bfloat(float [[STICKY]])
define bfloat @of_double(double %x) {
  %r = fptrunc double %x to bfloat
  ret bfloat %r
}

; CHECK-LABEL: define i16 @negated(
; CHECK-NOT: call
; CHECK: xor i16 %{{.*}}, -32768
define half @negated(half %x) {
  %r = fneg half %x
  ret half %r
}

; CHECK-LABEL: define float @single(float %x)
; CHECK-NEXT: %r = fmul fast float %x, %x
define float @single(float %x) {
  %r = fmul fast float %x, %x
  ret float %r
}

declare float @kp_detail_widen_half(i16)
declare i16 @kp_detail_narrow_half(float)
declare i16 @kp_detail_narrow_bfloat(float)
declare float @kp_detail_sticky_of_double(double)

;--- bare.ll
; CHECK: lower_halves expects !uses_half || function_for
define float @f(half %x) {
  %r = fpext half %x to float
  ret float %r
}

; RUN: kport-opt --passes=infinite_differences %s | FileCheck %s

; CHECK-LABEL: @of_the_library
; CHECK: %[[EQUAL:.*]] = fcmp oeq double %x, %y
; CHECK: select i1 %[[EQUAL]], double 0.0
define double @of_the_library(double %x, double %y) {
  %result = call double @fdim(double %x, double %y)
  ret double %result
}
declare double @fdim(double, double)

; CHECK-LABEL: @of_the_program
; CHECK-NEXT: %result = call
; CHECK-NEXT: ret float %result
define float @of_the_program(float %x) {
  %result = call float @fdimf(float %x, float %x)
  ret float %result
}
define float @fdimf(float %x, float %y) {
  ret float %x
}

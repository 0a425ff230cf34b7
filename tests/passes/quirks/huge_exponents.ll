; RUN: kport-opt --passes=huge_exponents %s | FileCheck %s

; CHECK-LABEL: @chained
; CHECK: @llvm.smax.i32(i32 %a, i32 -4096)
; CHECK: @llvm.smin.i32({{.*}}, i32 4096)
; CHECK: %second = {{.*}}(float %first, i32 7)
define float @chained(float %x, i32 %a) {
  %first = call float @llvm.ldexp(float %x, i32 %a)
  %second = call float @llvm.ldexp(float %first, i32 7)
  ret float %second
}

; CHECK-LABEL: @single(
; CHECK-NEXT: %first = {{.*}}(float %x, i32 %a)
define float @single(float %x, i32 %a) {
  %first = call float @llvm.ldexp(float %x, i32 %a)
  ret float %first
}

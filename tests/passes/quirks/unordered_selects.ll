; RUN: kport-opt --passes=unordered_selects --targets=gfx90a %s | FileCheck %s

; CHECK-LABEL: @constant_for_a_nan
; CHECK: %[[HIDDEN:.*]] = call float @llvm.arithmetic.fence.f32(float 3.0
; CHECK: select i1 %differs, float %y, float %[[HIDDEN]]
define float @constant_for_a_nan(float %x, float %y) {
  %differs = fcmp one float %x, 3.0
  %result = select i1 %differs, float %y, float 3.0
  ret float %result
}

; CHECK-LABEL: @constant_only_if_equal
; CHECK: select i1 %differs, float %y, float 3.0
define float @constant_only_if_equal(float %x, float %y) {
  %differs = fcmp une float %x, 3.0
  %result = select i1 %differs, float %y, float 3.0
  ret float %result
}

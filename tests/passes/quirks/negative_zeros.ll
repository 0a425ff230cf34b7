; RUN: kport-opt --passes=negative_zeros --targets=spirv %s | FileCheck %s
; CHECK-LABEL: @there_and_back
; CHECK: %[[HIDDEN:.*]] = xor i32 %whole,
; CHECK: select i1 %c, i32 0, i32 %[[HIDDEN]]
; CHECK-LABEL: @only_there
; CHECK-NOT: xor

define spir_func float @there_and_back(float %x, i1 %c) {
  %whole = fptosi float %x to i32
  %chosen = select i1 %c, i32 0, i32 %whole
  %back = sitofp i32 %chosen to float
  ret float %back
}

define spir_func i32 @only_there(float %x) {
  %whole = fptosi float %x to i32
  ret i32 %whole
}

; RUN: kport-opt --passes=masked_factors --targets=gfx90a %s | FileCheck %s

; CHECK-LABEL: @wide
; CHECK: @llvm.arithmetic.fence
; CHECK: (i32 %{{[0-9]+}}, i32 5)
define i64 @wide(i32 %x) {
  %product = call i64 @llvm.amdgcn.mul.u24.i64(i32 %x, i32 5)
  ret i64 %product
}

; CHECK-LABEL: @narrow
; CHECK-NEXT: (i32 %x, i32 5)
define i32 @narrow(i32 %x) {
  %product = call i32 @llvm.amdgcn.mul.u24.i32(i32 %x, i32 5)
  ret i32 %product
}

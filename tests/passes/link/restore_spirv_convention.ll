; RUN: kport-opt --passes=restore_spirv_convention --targets=spirv %s | FileCheck %s

; CHECK:      define spir_kernel void @entry(
; CHECK-NEXT: call spir_func void @helper()
; CHECK-NEXT: call i32 @llvm.ctpop.i32(
; CHECK:      declare spir_func void @helper()
; CHECK:      declare i32 @llvm.ctpop.i32(
define spir_kernel void @entry(i32 %x) {
  call void @helper()
  call i32 @llvm.ctpop.i32(i32 %x)
  ret void
}

declare void @helper()

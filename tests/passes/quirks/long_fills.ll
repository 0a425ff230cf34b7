; RUN: kport-opt --passes=lower_long_fills --targets=spirv %s | FileCheck %s

declare void @kp_detail_fill(ptr, i8, i64)

; CHECK-LABEL: @f(
; CHECK-NEXT: @llvm.memset{{.*}} 1024
; CHECK-NEXT: @kp_detail_fill(ptr %p, i8 0, i64 1025)
; CHECK-NEXT: @kp_detail_fill(ptr %p, i8 0, i64 %n)
; CHECK-NEXT: @kp_detail_fill(ptr %p, i8 %byte, i64 4)
define void @f(ptr %p, i8 %byte, i64 %n) {
  call void @llvm.memset(ptr %p, i8 0, i64 1024, i1 false)
  call void @llvm.memset(ptr %p, i8 0, i64 1025, i1 false)
  call void @llvm.memset(ptr %p, i8 0, i64 %n, i1 false)
  call void @llvm.memset(ptr %p, i8 %byte, i64 4, i1 false)
  ret void
}

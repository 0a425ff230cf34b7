; RUN: kport-opt --passes=allow_unset_values %s | FileCheck %s

; CHECK: define i32 @helper(i32 %x)
define noundef i32 @helper(i32 noundef %x) {
  ret i32 %x
}

; CHECK:      define void @kp_simple_k(i32 noundef %x)
; CHECK-NEXT: call i32 @helper(i32 %x)
; CHECK-NEXT: call noundef i32 @llvm.ctpop.i32(i32 %x)
define void @kp_simple_k(i32 noundef %x) {
  call noundef i32 @helper(i32 noundef %x)
  call noundef i32 @llvm.ctpop.i32(i32 %x)
  ret void
}

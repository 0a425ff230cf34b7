; RUN: kport-opt --passes=adopt_prototypes %s | FileCheck %s

; CHECK:      call i32 @helper(i32 1)
; CHECK-NEXT: call i32 (double, ...) @helper(double
; CHECK-NEXT: call i32 (...) @helper()
; CHECK-NEXT: call i64 (i32, ...) @helper(i32 1)
; CHECK-NEXT: call i32 (i32, ...) @varies(i32 1)
define void @k() {
  call i32 (i32, ...) @helper(i32 1)
  call i32 (double, ...) @helper(double 1.0)
  call i32 (...) @helper()
  call i64 (i32, ...) @helper(i32 1)
  call i32 (i32, ...) @varies(i32 1)
  ret void
}

declare i32 @helper(i32)
declare i32 @varies(i32, ...)

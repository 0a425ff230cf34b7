; RUN: kport-opt --passes=respell_pointer_tables --targets=spirv %s | FileCheck %s

; CHECK: %table = alloca [4 x i64]
; CHECK-NEXT: %numbers = alloca [2 x i32]
; CHECK-NEXT: getelementptr i8, ptr %table, i64 24
define void @f() {
  %table = alloca [2 x { i32, ptr }]
  %numbers = alloca [2 x i32]
  %last = getelementptr { i32, ptr }, ptr %table, i64 1, i32 1
  ret void
}

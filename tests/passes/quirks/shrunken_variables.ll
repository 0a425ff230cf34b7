; RUN: kport-opt --passes=shrunken_variables --targets=spirv %s | FileCheck %s

; CHECK: %[[STEP:.*]] = getelementptr i8, ptr %variable, i64 0
; CHECK-NEXT: load ptr, ptr %[[STEP]]
; CHECK-NEXT: load i64, ptr %variable
define ptr @f() {
  %variable = alloca [4 x i64]
  %pointer = load ptr, ptr %variable
  %number = load i64, ptr %variable
  ret ptr %pointer
}

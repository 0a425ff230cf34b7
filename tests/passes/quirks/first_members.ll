; RUN: kport-opt --passes=count_to_first_members --targets=spirv %s | FileCheck %s

; CHECK: getelementptr i8, ptr %p, i64 24
; CHECK-NEXT: %second = getelementptr { i32, i32 }
define void @f(ptr %p) {
  %first = getelementptr { i32, i32 }, ptr %p, i64 3, i32 0
  %second = getelementptr { i32, i32 }, ptr %p, i64 0, i32 1
  ret void
}

; RUN: kport-opt --passes=masked_multiples --targets=spirv %s | FileCheck %s

; CHECK-LABEL: @multiple
; CHECK: get_local_size
; CHECK: %[[HIDDEN:.*]] = xor i64 %at,
; CHECK: getelementptr i32, ptr %ring, i64 %[[HIDDEN]]
define ptr @multiple(ptr %ring, i64 %j) {
  %fivefold = mul i64 %j, 5
  %at = and i64 %fivefold, 63
  %cell = getelementptr i32, ptr %ring, i64 %at
  ret ptr %cell
}

; CHECK-LABEL: @plain
; CHECK: getelementptr i32, ptr %ring, i64 %at
define ptr @plain(ptr %ring, i64 %j) {
  %at = and i64 %j, 63
  %cell = getelementptr i32, ptr %ring, i64 %at
  ret ptr %cell
}

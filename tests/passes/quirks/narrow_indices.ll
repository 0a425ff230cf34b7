; RUN: kport-opt --passes=narrow_indices --targets=gfx90a %s | FileCheck %s

; CHECK-LABEL: @byte
; CHECK-NEXT: %[[HELD:.*]] = freeze i8 %k
; CHECK-NEXT: sext i8 %[[HELD]]
define ptr @byte(ptr %p, i8 %k) {
  %at = sext i8 %k to i64
  %cell = getelementptr i32, ptr %p, i64 %at
  ret ptr %cell
}

; CHECK-LABEL: @word
; CHECK-NEXT: sext i32 %k
define ptr @word(ptr %p, i32 %k) {
  %at = sext i32 %k to i64
  %cell = getelementptr i32, ptr %p, i64 %at
  ret ptr %cell
}

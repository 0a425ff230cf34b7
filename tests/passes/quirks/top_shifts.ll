; RUN: kport-opt --passes=top_shifts --targets=cuda %s | FileCheck %s

; CHECK: %top = shl i32 %x, 31
; CHECK: %lower = shl nsw i32 %x, 30
define i32 @f(i32 %x) {
  %top = shl nsw i32 %x, 31
  %lower = shl nsw i32 %x, 30
  ret i32 %top
}

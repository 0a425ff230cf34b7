; RUN: kport-opt --passes=sign_bytes --targets=gfx90a %s | FileCheck %s

; CHECK-LABEL: @whole_bytes
; CHECK: @llvm.arithmetic.fence
; CHECK: or i32 %{{[0-9]+}}, %b
define i32 @whole_bytes(i32 %a, i32 %b) {
  %high = ashr i32 %a, 16
  %packed = or i32 %high, %b
  ret i32 %packed
}

; CHECK-LABEL: @other_bits
; CHECK: or i32 %high, %b
define i32 @other_bits(i32 %a, i32 %b) {
  %high = ashr i32 %a, 13
  %packed = or i32 %high, %b
  ret i32 %packed
}

; RUN: kport-opt --passes=carries --targets=gfx90a %s | FileCheck %s

; CHECK-LABEL: @carry_of_a_second_sum
; CHECK: @llvm.arithmetic.fence
; CHECK: %whole = add i32 %{{[0-9]+}}, %c
define i1 @carry_of_a_second_sum(i32 %a, i32 %b, i32 %c) {
  %part = add i32 %a, %b
  %whole = add i32 %part, %c
  %carry = icmp ult i32 %whole, %c
  ret i1 %carry
}

; CHECK-LABEL: @no_carry
; CHECK-NEXT: %part = add i32 %a, %b
; CHECK-NEXT: %whole = add i32 %part, %c
define i32 @no_carry(i32 %a, i32 %b, i32 %c) {
  %part = add i32 %a, %b
  %whole = add i32 %part, %c
  ret i32 %whole
}

; RUN: kport-opt --passes=dot_products --targets=gfx90a %s | FileCheck %s

; CHECK-LABEL: @product_under_an_or
; CHECK: %product = mul
; CHECK: @llvm.arithmetic.fence
; CHECK: or i32 %{{[0-9]+}}, %c
define i32 @product_under_an_or(i8 %a, i8 %b, i32 %c) {
  %x = zext i8 %a to i32
  %y = zext i8 %b to i32
  %product = mul i32 %x, %y
  %result = or i32 %product, %c
  ret i32 %result
}

; CHECK-LABEL: @true_products
; CHECK-NOT: fence
; CHECK: add i32 %first, %second
define i32 @true_products(i8 %a, i8 %b) {
  %x = zext i8 %a to i32
  %y = zext i8 %b to i32
  %first = mul i32 %x, %y
  %second = mul i32 %y, %y
  %sum = add i32 %first, %second
  ret i32 %sum
}

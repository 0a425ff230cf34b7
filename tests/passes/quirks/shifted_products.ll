; RUN: kport-opt --passes=shifted_products %s | FileCheck %s

; CHECK-LABEL: @shorts
; CHECK: %[[PRODUCT:.*]] = mul i32
; CHECK: ashr i32 %[[PRODUCT]], 20
define i64 @shorts(i16 %a, i16 %b) {
  %x = sext i16 %a to i64
  %y = sext i16 %b to i64
  %product = mul i64 %x, %y
  %high = ashr i64 %product, 20
  ret i64 %high
}

; CHECK-LABEL: @ints
; CHECK: ashr i64 %product, 20
define i64 @ints(i32 %a, i32 %b) {
  %x = sext i32 %a to i64
  %y = sext i32 %b to i64
  %product = mul i64 %x, %y
  %high = ashr i64 %product, 20
  ret i64 %high
}

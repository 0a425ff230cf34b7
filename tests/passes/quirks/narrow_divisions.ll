; RUN: kport-opt --passes=narrow_divisions --targets=gfx90a %s | FileCheck %s

; CHECK-LABEL: @of_24_bits
; CHECK-DAG: %[[X:.*]] = shl i32 %x, 8
; CHECK-DAG: %[[Y:.*]] = shl i32 %y, 8
; CHECK: udiv i32 %[[X]], %[[Y]]
define i32 @of_24_bits(i32 %a, i8 %b) {
  %x = and i32 %a, u0xffffff
  %y = zext i8 %b to i32
  %quotient = udiv i32 %x, %y
  ret i32 %quotient
}

; CHECK-LABEL: @of_22_bits
; CHECK: udiv i32 %x, %y
define i32 @of_22_bits(i32 %a, i8 %b) {
  %x = and i32 %a, u0x3fffff
  %y = zext i8 %b to i32
  %quotient = udiv i32 %x, %y
  ret i32 %quotient
}

; CHECK-LABEL: @signed_bytes
; CHECK-DAG: %[[IS_MINUS_ONE:.*]] = icmp eq i32 %y, -1
; CHECK-DAG: %[[NEGATED:.*]] = sub i32 0, %x
; CHECK: select i1 %[[IS_MINUS_ONE]], i32 %[[NEGATED]]
define i32 @signed_bytes(i8 %a, i8 %b) {
  %x = sext i8 %a to i32
  %y = sext i8 %b to i32
  %quotient = sdiv i32 %x, %y
  ret i32 %quotient
}

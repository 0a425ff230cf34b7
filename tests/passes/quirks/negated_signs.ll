; RUN: kport-opt --passes=negated_signs --targets=spirv %s | FileCheck %s
; CHECK-LABEL: @shifted(
; CHECK-NOT: ashr i32 %minus
; CHECK-LABEL: @plain(
; CHECK-NEXT: %minus = sub i32 0, %x
; CHECK-NEXT: ret i32 %minus

define i32 @shifted(i32 %x) {
  %minus = sub i32 0, %x
  %sign = ashr i32 %minus, 31
  ret i32 %sign
}

define i32 @plain(i32 %x) {
  %minus = sub i32 0, %x
  ret i32 %minus
}

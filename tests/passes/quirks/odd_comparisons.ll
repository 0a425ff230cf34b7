; RUN: kport-opt --passes=odd_comparisons %s | FileCheck %s

; CHECK-LABEL: @three_bytes
; CHECK: @llvm.arithmetic.fence
; CHECK: icmp eq i24 %{{[0-9]+}}, %b
define i1 @three_bytes(i24 %a, i24 %b) {
  %is_equal = icmp eq i24 %a, %b
  ret i1 %is_equal
}

; CHECK-LABEL: @four_bytes
; CHECK-NEXT: icmp eq i32 %a, %b
define i1 @four_bytes(i32 %a, i32 %b) {
  %is_equal = icmp eq i32 %a, %b
  ret i1 %is_equal
}

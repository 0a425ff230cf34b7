; RUN: kport-opt --passes=negated_signs --targets=spirv %s | FileCheck %s
; CHECK-LABEL: @shifted(
; CHECK-NOT: ashr i32 %minus
; CHECK-LABEL: @joined(
; CHECK: %either = phi
; CHECK-NEXT: %other = phi
; CHECK: [[HIDDEN:%.*]] = xor i32 %either,
; CHECK: ashr i32 [[HIDDEN]], 31
; CHECK-LABEL: @plain(
; CHECK-NEXT: %minus = sub i32 0, %x
; CHECK-NEXT: ret i32 %minus

define i32 @shifted(i32 %x) {
  %minus = sub i32 0, %x
  %sign = ashr i32 %minus, 31
  ret i32 %sign
}

define i32 @joined(i32 %x, i1 %negates) {
start:
  br i1 %negates, label %negate, label %join
negate:
  %complement = xor i32 %x, -1
  %minus = add i32 %complement, 1
  br label %join
join:
  %either = phi i32 [ %x, %start ], [ %minus, %negate ]
  %other = phi i32 [ 0, %start ], [ 1, %negate ]
  %sign = ashr i32 %either, 31
  %sum = add i32 %sign, %other
  ret i32 %sum
}

define i32 @plain(i32 %x) {
  %minus = sub i32 0, %x
  ret i32 %minus
}

; CHECK-LABEL: @wide(
; CHECK: xor i80 %minus,
define i80 @wide(i80 %x) {
  %minus = sub i80 0, %x
  %sign = ashr i80 %minus, 79
  ret i80 %sign
}

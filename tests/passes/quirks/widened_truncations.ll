; RUN: kport-opt '--passes=mask_truncations,function(dce)' --targets=spirv %s | FileCheck %s

; CHECK: [[WORD:%.*]] = trunc i64 %whole to i32
; CHECK-NEXT: [[LOW:%.*]] = and i32 [[WORD]], 255
; CHECK-NEXT: %plain = zext i8 %other
; CHECK-NEXT: add i32 [[LOW]], %plain
define i32 @f(i64 %whole, i8 %other) {
  %half = trunc i64 %whole to i16
  %byte = trunc i16 %half to i8
  %wide = zext i8 %byte to i32
  %plain = zext i8 %other to i32
  %sum = add i32 %wide, %plain
  ret i32 %sum
}

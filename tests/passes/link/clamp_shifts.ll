; RUN: kport-opt --passes=clamp_shifts -x cuda %s | FileCheck %s
; RUN: not kport-opt --passes=forget_source,clamp_shifts -x cuda %s 2>&1 | FileCheck %s --check-prefix=LATE
; LATE: clamp_shifts expects is_as_written

; CHECK-LABEL: @left
; CHECK-NEXT: [[FITS:%.*]] = icmp ult i32 %n, 32
; CHECK-NEXT: [[MOVED:%.*]] = shl i32 %x, %n
; CHECK-NEXT: select i1 [[FITS]], i32 [[MOVED]], i32 0
define i32 @left(i32 %x, i32 %n) {
  %r = shl nsw i32 %x, %n
  ret i32 %r
}

; CHECK-LABEL: @with_sign
; CHECK-NEXT: [[FITS:%.*]] = icmp ult i64 %n, 64
; CHECK-NEXT: [[SIGN:%.*]] = ashr i64 %x, 63
; CHECK-NEXT: [[MOVED:%.*]] = ashr i64 %x, %n
; CHECK-NEXT: select i1 [[FITS]], i64 [[MOVED]], i64 [[SIGN]]
define i64 @with_sign(i64 %x, i64 %n) {
  %r = ashr i64 %x, %n
  ret i64 %r
}

; CHECK-LABEL: @by_constant
; CHECK-NEXT: %r = lshr i32 %x, 3
define i32 @by_constant(i32 %x) {
  %r = lshr i32 %x, 3
  ret i32 %r
}

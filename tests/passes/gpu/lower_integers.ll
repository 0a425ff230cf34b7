; RUN: split-file %s %t
; RUN: kport-opt --passes=lower_integers --targets=spirv %t/odd.ll | FileCheck %s --implicit-check-not='i{{7|24|96}} '

; DEFINE: %{refuses} = not kport-opt --passes=lower_integers --targets=spirv
; RUN: %{refuses} %t/product.ll 2>&1 | FileCheck %s -DWHAT='bits_of(&i) <= 64' --check-prefix=BROKEN
; RUN: %{refuses} %t/call.ll 2>&1 | FileCheck %s -DWHAT='isa<SelectInst>' --check-prefix=BROKEN
; RUN: %{refuses} %t/address.ll 2>&1 | FileCheck %s -DWHAT='isa<ConstantInt' --check-prefix=BROKEN
; BROKEN: lower_integers expects [[WHAT]]

;--- odd.ll
; With constant operands, what is written out folds to its value.
declare void @see(...)

; CHECK-LABEL: @values(
; CHECK-NEXT: @see(i32 -62, i32 66, i32 -20, i1 true, i1 false, i64 1048576, i1 true)
define void @values() {
  %sum = add i7 63, 3
  %signed = sext i7 %sum to i32
  %unsigned = zext i7 %sum to i32
  %third = sdiv i7 %sum, 3
  %quotient = sext i7 %third to i32
  %is_negative = icmp slt i7 %sum, 0
  %is_small = icmp ult i7 %sum, 9
  %high = shl i96 1, 80
  %lower = lshr i96 %high, 60
  %field = trunc i96 %lower to i64
  %is_larger = icmp ugt i96 %high, 5
  call void (...) @see(i32 %signed, i32 %unsigned, i32 %quotient, i1 %is_negative, i1 %is_small, i64 %field, i1 %is_larger)
  ret void
}

; It touches no byte past the value.
; CHECK-LABEL: @copy(
; CHECK-COUNT-3: load volatile i8
; CHECK-NOT: load
; CHECK: phi i64
; CHECK-COUNT-3: store i8
; CHECK-NOT: store
define void @copy(ptr %to, ptr %from) {
start:
  %value = load volatile i24, ptr %from
  br label %next

next:
  %same = phi i24 [ %value, %start ]
  store i24 %same, ptr %to
  ret void
}

; CHECK-LABEL: @usual(
; CHECK-NEXT: add i16 %n, 1
define i16 @usual(i16 %n) {
  %next = add i16 %n, 1
  ret i16 %next
}

;--- product.ll
define void @f() {
  %product = mul i96 3, 5
  ret void
}

;--- call.ll
declare void @g(i24)

define void @f() {
  call void @g(i24 1)
  ret void
}

;--- address.ll
@table = global i32 0

define void @f(ptr %p) {
  store i24 ptrtoint (ptr @table to i24), ptr %p
  ret void
}

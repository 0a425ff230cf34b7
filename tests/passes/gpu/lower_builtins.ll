; RUN: split-file %s %t
; RUN: kport-opt --passes=lower_builtins --targets=spirv %t/builtins.ll | FileCheck %s
; RUN: not kport-opt --passes=lower_builtins --targets=spirv %t/vector.ll 2>&1 | FileCheck %s --check-prefix=VECTOR
; VECTOR: lower_builtins expects {{.*}}isIntegerTy

;--- builtins.ll
; With constant operands, what is written out folds to its value.
declare void @see(...)

; CHECK-LABEL: @values(
; CHECK-NEXT: @see(i32 67305985, i16 11336, i8 35, i8 18, i8 -90, i8 52)
define void @values() {
  %bytes = call i32 @llvm.bswap(i32 u0x01020304)
  %bits = call i16 @llvm.bitreverse(i16 u0x1234)
  %left = call i8 @llvm.fshl(i8 u0x12, i8 u0x34, i8 12)
  %high = call i8 @llvm.fshl(i8 u0x12, i8 u0x34, i8 8)
  %right = call i8 @llvm.fshr(i8 u0x15, i8 u0x34, i8 3)
  %low = call i8 @llvm.fshr(i8 u0x12, i8 u0x34, i8 0)
  call void (...) @see(i32 %bytes, i16 %bits, i8 %left, i8 %high, i8 %right, i8 %low)
  ret void
}

; CHECK-LABEL: @masked(
; CHECK-NEXT: [[ADDRESS:%.*]] = ptrtoint ptr %p
; CHECK-NEXT: [[LOWER:%.*]] = and i64 [[ADDRESS]], -16
; CHECK-NEXT: [[STEP:%.*]] = sub i64 [[LOWER]], [[ADDRESS]]
; CHECK-NEXT: getelementptr i8, ptr %p, i64 [[STEP]]
define ptr @masked(ptr %p) {
  %aligned = call ptr @llvm.ptrmask(ptr %p, i64 -16)
  ret ptr %aligned
}

; CHECK-LABEL: @atomics(
; CHECK: fadd float
; CHECK: cmpxchg ptr %p, i32
; CHECK: atomicrmw add
; CHECK-NEXT: @llvm.ctpop
define void @atomics(ptr %p) {
  %real = atomicrmw fadd ptr %p, float 1.0 monotonic
  %whole = atomicrmw add ptr %p, i32 1 monotonic
  %ones = call i32 @llvm.ctpop(i32 %whole)
  ret void
}

;--- vector.ll
define <2 x i32> @f(<2 x i32> %n) {
  %swapped = call <2 x i32> @llvm.bswap(<2 x i32> %n)
  ret <2 x i32> %swapped
}

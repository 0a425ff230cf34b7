; RUN: split-file %s %t
; RUN: kport-opt --passes=lower_memory_types --targets=spirv %t/types.ll | FileCheck %s
; RUN: not kport-opt --passes=lower_memory_types --targets=spirv %t/address.ll 2>&1 | FileCheck %s --check-prefix=ADDRESS
; ADDRESS: lower_memory_types expects {{.*}}needsRelocation
; RUN: not kport-opt --passes=lower_memory_types --targets=spirv %t/length.ll 2>&1 | FileCheck %s --check-prefix=LENGTH
; LENGTH: lower_memory_types expects {{.*}}getArraySize

;--- types.ll
; CHECK: @halves = constant [4 x i8] c"\00<\00@", align 2
; CHECK: @words = constant [2 x i32] [i32 1, i32 2]
@halves = constant [2 x half] [half 1.0, half 2.0]
@words = constant [2 x i32] [i32 1, i32 2]

; CHECK-LABEL: @f(
; CHECK-NEXT: %empty = alloca [1 x i32]
; CHECK-NEXT: %vectors = alloca [4 x i64], align 16
; CHECK-NEXT: %plain = alloca [3 x float]
; CHECK-NEXT: [[BYTES:%.*]] = mul i64 %i, 16
; CHECK-NEXT: getelementptr i8, ptr %vectors, i64 [[BYTES]]
; CHECK-NEXT: getelementptr float, ptr %plain, i64 %i
; CHECK-NEXT: [[SECOND:%.*]] = getelementptr i8, ptr @words, i64 4
; CHECK-NEXT: load i32, ptr [[SECOND]]
define void @f(i64 %i) {
  %empty = alloca [0 x i32]
  %vectors = alloca [2 x <4 x float>]
  %plain = alloca [3 x float]
  %vector = getelementptr <4 x float>, ptr %vectors, i64 %i
  %real = getelementptr float, ptr %plain, i64 %i
  %word = load i32, ptr getelementptr (i8, ptr @words, i64 4)
  ret void
}

;--- address.ll
@target = global i32 0
@table = constant { half, ptr } { half 1.0, ptr @target }

;--- length.ll
define void @f(i64 %n) {
  %array = alloca half, i64 %n
  ret void
}

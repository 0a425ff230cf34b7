; RUN: split-file %s %t
; RUN: kport-opt --passes=bind_variables --variable=count,offset=32 --variable=limit,offset=48,constant %t/k.ll \
; RUN:   | FileCheck %t/k.ll -DSECOND=8 --implicit-check-not=' call '
; RUN: kport-opt --passes=bind_variables --variable=count,offset=32 --variable=limit,offset=48,constant --check %t/k.ll \
; RUN:   | FileCheck %t/k.ll -DSECOND=72
; RUN: not kport-opt --passes=bind_variables %t/helper.ll 2>&1 | FileCheck %t/helper.ll

;--- k.ll
@count = global [2 x i32] zeroinitializer
@limit = global i32 0
@table = constant i32 1
@kp_detail_shared_unused = global [100 x i8] undef, section "kp_shared", align 1
@kp_detail_shared_bytes = global [3 x i8] undef, section "kp_shared", align 1
@kp_detail_shared_word = global i64 undef, section "kp_shared", align 8

; A checked image leaves a gap between two arrays.
; CHECK:      [[COUNT:%.*]] = getelementptr inbounds i8, ptr %globals, i64 32
; CHECK-NEXT: [[LIMIT:%.*]] = getelementptr inbounds i8, ptr %globals, i64 48
; CHECK-NEXT: [[BYTES:%.*]] = getelementptr inbounds i8, ptr %shared, i64 0
; CHECK-NEXT: [[WORD:%.*]] = getelementptr inbounds i8, ptr %shared, i64 [[SECOND]]
; CHECK-NEXT: [[LAST:%.*]] = getelementptr i8, ptr [[COUNT]], i64 4
; CHECK-NEXT: load i32, ptr [[LAST]], align 4{{$}}
; CHECK-NEXT: load i32, ptr [[LIMIT]], align 4, !invariant.load
; CHECK-NEXT: load i32, ptr @table
; CHECK-NEXT: load i8, ptr [[BYTES]]
; CHECK-NEXT: store i32 %is_single, ptr [[WORD]]
define void @kp_general_k(ptr %globals, ptr %shared, i32 %is_single) {
  call void @kp_detail_bind(ptr %globals, ptr %shared, i32 %is_single)
  load i32, ptr getelementptr (i8, ptr @count, i64 4)
  load i32, ptr @limit
  load i32, ptr @table
  load i8, ptr @kp_detail_shared_bytes
  %answer = call i32 @kp_detail_is_single_thread_block()
  store i32 %answer, ptr @kp_detail_shared_word
  ret void
}

declare void @kp_detail_bind(ptr, ptr, i32)
declare i32 @kp_detail_is_single_thread_block()

;--- helper.ll
; CHECK: bind_variables expects is_outermost(function) || is_apart(function)
define void @kp_detail_enter() {
  call void @kp_detail_bind(ptr null, ptr null, i32 0)
  ret void
}

declare void @kp_detail_bind(ptr, ptr, i32)

; RUN: split-file %s %t
; RUN: kport-opt --passes=expand_shared_initialisers %t/whole.ll | FileCheck %s
; RUN: not kport-opt --passes=expand_shared_initialisers %t/part.ll 2>&1 | FileCheck %s --check-prefix=PART

; CHECK-LABEL: @shared_rows(
; CHECK: store ptr @kp_detail_shared_tile, ptr %{{.*}}, align 16
; CHECK: store ptr getelementptr (i8, ptr @kp_detail_shared_tile, i64 32), ptr %{{.*}}, align 8
; CHECK-NEXT: ret void
; CHECK-LABEL: @other_rows(
; CHECK-NEXT: call void @llvm.memcpy

; PART: expand_shared_initialisers expects

;--- whole.ll
@kp_detail_shared_tile = internal global [16 x i32] undef
@table = constant [16 x i32] zeroinitializer
@rows = private constant [2 x ptr] [ptr @kp_detail_shared_tile, ptr getelementptr (i8, ptr @kp_detail_shared_tile, i64 32)]
@others = private constant [2 x ptr] [ptr @table, ptr null]

define void @shared_rows(ptr %to) {
  call void @llvm.memcpy.p0.p0.i64(ptr align 16 %to, ptr @rows, i64 16, i1 false)
  ret void
}

define void @other_rows(ptr %to) {
  call void @llvm.memcpy.p0.p0.i64(ptr align 16 %to, ptr @others, i64 16, i1 false)
  ret void
}

;--- part.ll
@kp_detail_shared_tile = internal global [16 x i32] undef
@rows = private constant [2 x ptr] [ptr @kp_detail_shared_tile, ptr null]

define void @k(ptr %to) {
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr @rows, i64 8, i1 false)
  ret void
}

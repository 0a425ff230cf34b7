; RUN: kport-opt --passes=empty_copies --targets=spirv %s | FileCheck %s
; CHECK-LABEL: @k(
; CHECK-NEXT: memcpy{{.*}} i64 %bytes,
; CHECK-NEXT: ret void

define void @k(ptr %to, ptr %from, i64 %bytes) {
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 0, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 %bytes, i1 false)
  ret void
}

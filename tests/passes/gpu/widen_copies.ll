; RUN: kport-opt --passes=widen_copies --targets=sm_70 %s | FileCheck %s

@tile = addrspace(3) global [64 x float] undef, align 16

; CHECK-LABEL: @aligned(
; CHECK-NEXT: getelementptr inbounds i8, ptr %from, i64 0
; CHECK-COUNT-2: load <4 x i32>, ptr {{.*}}, align 16
; CHECK-COUNT-2: store <4 x i32> {{.*}}, align 4
; CHECK-NEXT: ret
define void @aligned(ptr %to, ptr %from) {
  call void @llvm.memcpy(ptr align 4 %to, ptr align 16 %from, i64 32, i1 false)
  ret void
}

; CHECK-LABEL: @aligned_by_its_index(
; CHECK: store <4 x i32> {{.*}}, align 16
define void @aligned_by_its_index(ptr %from, i64 %i) {
  %first = shl i64 %i, 2
  %to = getelementptr float, ptr addrspacecast (ptr addrspace(3) @tile to ptr), i64 %first
  call void @llvm.memcpy(ptr align 4 %to, ptr align 4 %from, i64 16, i1 false)
  ret void
}

; CHECK-LABEL: @left_alone(
; CHECK-COUNT-5: call void @llvm.memcpy
define void @left_alone(ptr %to, ptr %from, i64 %n) {
  call void @llvm.memcpy(ptr align 8 %to, ptr align 8 %from, i64 16, i1 false)
  call void @llvm.memcpy(ptr align 16 %to, ptr align 16 %from, i64 24, i1 false)
  call void @llvm.memcpy(ptr align 16 %to, ptr align 16 %from, i64 144, i1 false)
  call void @llvm.memcpy(ptr align 16 %to, ptr align 16 %from, i64 %n, i1 false)
  call void @llvm.memcpy(ptr align 16 %to, ptr align 16 %from, i64 16, i1 true)
  ret void
}

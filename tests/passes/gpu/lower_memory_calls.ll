; RUN: kport-opt --passes=lower_memory_calls --targets=sm_70 %s | FileCheck %s
; RUN: sed s/kp_detail_move/other/ %s >%t.ll
; RUN: not kport-opt --passes=lower_memory_calls --targets=sm_70 %t.ll 2>&1 | FileCheck %s --check-prefix=LOST
; LOST: lower_memory_calls expects function_for(module, OP_MOVE)

declare void @kp_detail_move(ptr, ptr, i64)

; CHECK-LABEL: @f(
; CHECK-NEXT: [[FROM:%.*]] = addrspacecast ptr addrspace(3) %from to ptr
; CHECK-NEXT: [[N:%.*]] = zext i32 %n to i64
; CHECK-NEXT: call void @kp_detail_move(ptr %to, ptr [[FROM]], i64 [[N]])
; CHECK-NEXT: call void @llvm.memcpy
define void @f(ptr %to, ptr addrspace(3) %from, i32 %n) {
  call void @llvm.memmove(ptr %to, ptr addrspace(3) %from, i32 %n, i1 false)
  call void @llvm.prefetch(ptr %to, i32 0, i32 3, i32 1)
  call void @llvm.memcpy(ptr %to, ptr addrspace(3) %from, i32 %n, i1 false)
  ret void
}

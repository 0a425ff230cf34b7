; RUN: kport-opt --passes=spare_own_variables --targets=sm_70 %s | FileCheck %s
; RUN: not kport-opt --passes=spare_own_variables --targets=spirv %s 2>&1 | FileCheck %s --check-prefix=SPIRV
; SPIRV: spare_own_variables does not run for this target

; CHECK-LABEL: @surely_own(
; CHECK-NEXT: [[OLD:%.*]] = load i32, ptr addrspace(5) %p
; CHECK-NEXT: [[NEW:%.*]] = add i32 [[OLD]], 1
; CHECK-NEXT: store i32 [[NEW]]
; CHECK-NEXT: ret i32 [[OLD]]
define i32 @surely_own(ptr addrspace(5) %p) {
  %old = atomicrmw add ptr addrspace(5) %p, i32 1 monotonic
  ret i32 %old
}

; CHECK-LABEL: @kp_simple_either(
; CHECK: [[IS_OWN:%.*]] = call i1 @llvm.nvvm.isspacep.local(ptr %p)
; CHECK-NEXT: br i1 [[IS_OWN]]
; CHECK: load i32, ptr %p
; CHECK: store i32
; CHECK: cmpxchg ptr %p
; CHECK: phi { i32, i1 }
define void @kp_simple_either(ptr %x, i1 %c) {
  %own = alloca i32
  %p = select i1 %c, ptr %own, ptr %x
  %old = cmpxchg ptr %p, i32 0, i32 1 monotonic monotonic
  ret void
}

; CHECK-LABEL: @kp_simple_from_the_host(
; CHECK-NEXT: atomicrmw
define void @kp_simple_from_the_host(ptr %x) {
  %old = atomicrmw add ptr %x, i32 1 monotonic
  ret void
}

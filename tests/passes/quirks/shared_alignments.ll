; RUN: kport-opt --passes=shared_alignments --targets=spirv %s | FileCheck %s
; CHECK: @kp_detail_shared_wide = {{.*}} [24 x i64] undef, align 16
; CHECK: @kp_detail_shared_usual = {{.*}} [32 x i32] undef, align 16
; CHECK: %[[ADDRESS:.*]] = ptrtoint ptr addrspace(3) @kp_detail_shared_wide
; CHECK: %[[MINUS:.*]] = sub i64 0, %[[ADDRESS]]
; CHECK: %[[GAP:.*]] = and i64 %[[MINUS]], 63
; CHECK: %[[START:.*]] = getelementptr inbounds i8, ptr addrspace(3) @kp_detail_shared_wide, i64 %[[GAP]]
; CHECK: store i32 1, ptr addrspace(3) %[[START]]
; CHECK: store i32 2, ptr addrspace(3) @kp_detail_shared_usual

@kp_detail_shared_wide = internal addrspace(3) global [32 x i32] undef, align 64
@kp_detail_shared_usual = internal addrspace(3) global [32 x i32] undef, align 16

define spir_kernel void @k() {
  store i32 1, ptr addrspace(3) @kp_detail_shared_wide
  store i32 2, ptr addrspace(3) @kp_detail_shared_usual
  ret void
}

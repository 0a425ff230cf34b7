; RUN: kport-opt --passes=pad_shared_arrays --targets=sm_70 %s | FileCheck %s

; CHECK: @k.kp_detail_shared_odd = {{.*}} [2 x i32] undef
; CHECK: @k.kp_detail_shared_even = {{.*}} [4 x i16] undef
; CHECK: @other = {{.*}} [3 x i16] undef
@k.kp_detail_shared_odd = internal addrspace(3) global [3 x i16] undef, align 4
@k.kp_detail_shared_even = internal addrspace(3) global [4 x i16] undef, align 4
@other = internal global [3 x i16] undef, align 4

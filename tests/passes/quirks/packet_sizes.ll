; RUN: kport-opt --passes=packet_sizes --targets=gfx90a %s | FileCheck %s

; CHECK-LABEL: @entry
; CHECK-NOT: dispatch.ptr
; CHECK: getelementptr inbounds i8, ptr addrspace(4) %sizes, i64 20
; CHECK: ret void
; CHECK: "amdgpu-no-dispatch-ptr"
define amdgpu_kernel void @entry(ptr addrspace(4) byref([6 x i32]) %sizes, i64 %x, i64 %y, i64 %z,
                                 ptr addrspace(1) %globals, ptr addrspace(1) %report) {
  %packet = call ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()
  %field = getelementptr inbounds i8, ptr addrspace(4) %packet, i64 8
  %threads_along_z = load i32, ptr addrspace(4) %field
  store i32 %threads_along_z, ptr addrspace(1) %report
  ret void
}

; RUN: kport-opt --passes=aim_at_amd,emit_hsaco --targets=gfx1100 --kernel=k --image=%t.hsaco %s
; RUN: llvm-readelf --file-header --notes %t.hsaco | FileCheck %s
; CHECK: Type: DYN
; CHECK: .name: kp_simple_k
; CHECK: .wavefront_size: 32
; CHECK: amdhsa.target: amdgcn-amd-amdhsa--gfx1100

; RUN: not kport-opt --passes=emit_hsaco --targets=gfx1100 %s 2>&1 | FileCheck %s --check-prefix=EARLY
; EARLY: emit_hsaco expects u->machine

define protected amdgpu_kernel void @kp_simple_k() {
  ret void
}

!llvm.module.flags = !{!0}
!0 = !{i32 1, !"amdhsa_code_object_version", i32 400}

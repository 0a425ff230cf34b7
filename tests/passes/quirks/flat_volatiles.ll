; RUN: kport-opt --passes=aim_at_amd,place_volatile_accesses --targets=gfx90a %s | FileCheck %s

; CHECK: load volatile i32, ptr addrspace(3) %cell
; CHECK: store i32 %value, ptr addrspace(3) %cell
define void @f(ptr addrspace(3) %cell) {
  %flat = addrspacecast ptr addrspace(3) %cell to ptr
  %value = load volatile i32, ptr %flat
  store i32 %value, ptr %flat
  ret void
}

!llvm.module.flags = !{!0}
!0 = !{i32 1, !"amdhsa_code_object_version", i32 400}

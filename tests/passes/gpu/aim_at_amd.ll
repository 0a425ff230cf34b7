; RUN: split-file %s %t
; RUN: kport-opt --passes=aim_at_amd --targets=gfx90a %t/flagged.ll | FileCheck %s -DLANES=64 -DVERSION=400
; RUN: kport-opt --passes=aim_at_amd --targets=gfx11-generic %t/flagged.ll | FileCheck %s -DLANES=32 -DVERSION=600
; CHECK: "target-features"="+wavefrontsize[[LANES]],-unaligned-access-mode" "uniform-work-group-size"="true"
; CHECK: !"wchar_size", i32 4}
; CHECK: !"amdhsa_code_object_version", i32 [[VERSION]]}

; RUN: not kport-opt --passes=aim_at_amd --targets=gfx90a %t/bare.ll 2>&1 | FileCheck %s --check-prefix=BARE
; BARE: aim_at_amd expects flag

;--- flagged.ll
define void @f() {
  ret void
}

!llvm.module.flags = !{!0, !1}
!0 = !{i32 1, !"wchar_size", i32 4}
!1 = !{i32 1, !"amdhsa_code_object_version", i32 500}

;--- bare.ll
define void @f() {
  ret void
}

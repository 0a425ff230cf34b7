; RUN: kport-opt --passes=aim_at_spirv --targets=spirv %s | FileCheck %s --implicit-check-not=target-cpu
; CHECK: !opencl.enable.FP_CONTRACT
; RUN: kport-opt --passes=aim_at_spirv --targets=spirv -ffp-contract=off %s | FileCheck %s --check-prefix=OFF
; OFF-NOT: FP_CONTRACT

define void @f() "target-cpu"="generic" {
  ret void
}

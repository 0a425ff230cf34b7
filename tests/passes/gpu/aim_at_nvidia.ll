; Each processor gets the oldest PTX that has it.
; RUN: kport-opt --passes=aim_at_nvidia --targets=sm_70 %s | FileCheck %s -DSM=70 -DISA=70
; RUN: kport-opt --passes=aim_at_nvidia --targets=sm_90 %s | FileCheck %s -DSM=90 -DISA=78
; CHECK: define void @f() #0
; CHECK: declare void @g(){{$}}
; CHECK: #0 = { "target-cpu"="sm_[[SM]]" "target-features"="+ptx[[ISA]]" }

define void @f() "target-cpu"="sm_52" "tune-cpu"="generic" {
  ret void
}

declare void @g()

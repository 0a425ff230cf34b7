; RUN: kport-opt --passes=limit_blocks --targets=sm_70 --kernel=k,max_block=128 %s | FileCheck %s -DBOUND='"nvvm.maxntid"="128"'
; RUN: kport-opt --passes=limit_blocks --targets=gfx90a --kernel=k,max_block=128 %s | FileCheck %s -DBOUND='work-group-size"="1,128"'
; RUN: kport-opt --passes=limit_blocks --targets=gfx90a --kernel=k,max_block=4096 %s | FileCheck %s -DBOUND='work-group-size"="1,1024"'
; CHECK: @kp_simple_k() #0
; CHECK: @kp_general_k() #0
; CHECK: [[BOUND]]

; RUN: kport-opt --passes=limit_blocks --targets=sm_70 --kernel=k %s | FileCheck %s --check-prefix=FREE
; FREE: @kp_simple_k() {

; RUN: not kport-opt --passes=limit_blocks --targets=sm_70 --kernel=other %s 2>&1 | FileCheck %s --check-prefix=LOST
; LOST: limit_blocks expects entry

define void @kp_simple_k() {
  ret void
}

define void @kp_general_k() {
  ret void
}

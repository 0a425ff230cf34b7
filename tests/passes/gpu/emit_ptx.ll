; RUN: kport-opt --passes=aim_at_nvidia,emit_ptx --targets=sm_86 --kernel=k --image=%t.ptx %s
; RUN: FileCheck %s <%t.ptx
; CHECK: .version 7.1
; CHECK: .target sm_86
; CHECK: .entry kp_simple_k(

; With no entry left there is no image.
; RUN: not kport-opt --passes=aim_at_nvidia,emit_ptx --targets=sm_86 --kernel=dropped --image=%t.ptx %s 2>&1 | FileCheck %s --check-prefix=NONE
; NONE: no pass has emitted an image

; RUN: not kport-opt --passes=emit_ptx --targets=sm_86 %s 2>&1 | FileCheck %s --check-prefix=EARLY
; EARLY: emit_ptx expects u->machine

define ptx_kernel void @kp_simple_k() {
  ret void
}

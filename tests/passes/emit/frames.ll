; The back end notes each function's frame, from which an image's entries get their stack.
; RUN: kport-opt --passes=aim_at_cpu,emit_shared_object --kernel=k %s | FileCheck %s
; CHECK: @kp_simple_k() {{.*}}[[ATTRIBUTES:#[0-9]+]]
; CHECK: [[ATTRIBUTES]] = {{.*}}"kport-frame-bytes"="{{[34][0-9][0-9][0-9]}}"

define void @kp_simple_k() {
  %array = alloca [4000 x i8]
  store volatile i8 0, ptr %array
  ret void
}

; The stack of an entry is that of its deepest chain of calls, and a blob has 32 bits for it.
; RUN: not kport-opt --passes=aim_at_nvidia,emit_ptx --targets=sm_70 --kernel=k %s 2>&1 | FileCheck %s
; CHECK: kernel 'k' needs over 4 GiB of stack

define void @helper() {
  %array = alloca [3000000000 x i8]
  ret void
}

define ptx_kernel void @kp_simple_k() {
  %array = alloca [3000000000 x i8]
  call void @helper()
  ret void
}

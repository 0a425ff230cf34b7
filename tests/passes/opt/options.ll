; kport-opt runs the named passes in order, kport's and LLVM's.
; RUN: kport-opt --passes='function(sroa,dce),strip_restrict' --kernel=k,threads_talk %s | FileCheck %s
; CHECK: target triple = "x86_64
; CHECK: define void @kp_simple_k(ptr %x)
; CHECK-NEXT: ret void

; RUN: kport-opt --passes=strip_restrict --kernel=k --targets=cuda %s | FileCheck %s --check-prefix=ALONE
; ALONE: target triple = "nvptx64
; ALONE: define void @kp_simple_k(ptr noalias %x)
; ALONE-NEXT: alloca

; RUN: not kport-opt --passes=nothing %s 2>&1 | FileCheck %s --check-prefix=PASS
; PASS: 'nothing' is not a pass; they are: {{.*}} strip_restrict

; RUN: not kport-opt --passes=strip_restrict --kernel=k,nothing %s 2>&1 | FileCheck %s --check-prefix=FACT
; FACT: 'nothing' is not a fact; they are: {{.*}} threads_talk

; RUN: not kport-opt --passes=peel_strides %s 2>&1 | FileCheck %s --check-prefix=IMAGE
; RUN: not kportcc --print-before=peel_strides --targets=host %s -o %t.kpb 2>&1 | FileCheck %s --check-prefix=IMAGE
; IMAGE: peel_strides does not run for this target; try --targets=spirv

; RUN: not kport-opt --passes strip_restrict %s 2>&1 | FileCheck %s --check-prefix=WORDS
; WORDS: write --passes=VALUE, as one word

; RUN: kport-opt --passes=forget_source --targets=cuda %s > %t.ll
; RUN: not kport-opt --passes=forget_source %t.ll 2>&1 | FileCheck %s --check-prefix=TARGET
; TARGET: is for nvptx64-nvidia-cuda; name such a target with --targets

define void @kp_simple_k(ptr noalias %x) {
  %unused = alloca i32
  ret void
}

define void @kp_general_k() {
  ret void
}

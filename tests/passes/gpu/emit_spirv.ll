; RUN: split-file %s %t
; RUN: kport-opt --passes=aim_at_spirv,emit_spirv --targets=spirv --kernel=k --image=%t.spv %t/valid.ll
; RUN: grep kp_simple_k %t.spv

; RUN: not kport-opt --passes=aim_at_spirv,emit_spirv --targets=spirv --kernel=k %t/invalid.ll 2>&1 | FileCheck %s
; CHECK: invalid SPIR-V: {{.*}}OpEntryPoint

; RUN: not kport-opt --passes=emit_spirv --targets=spirv %t/valid.ll 2>&1 | FileCheck %s --check-prefix=EARLY
; EARLY: emit_spirv expects u->machine

;--- valid.ll
define spir_kernel void @kp_simple_k() {
  ret void
}

;--- invalid.ll
define spir_kernel void @kp_simple_k() {
  ret void
}

define spir_func void @calls_an_entry() {
  call spir_func void @kp_simple_k()
  ret void
}

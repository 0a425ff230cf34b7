; Each level gets its own attributes, whatever the source was read for.
; RUN: kport-opt --passes=aim_at_cpu --targets=x86-64 %s | FileCheck %s --check-prefixes=CHECK,SSE
; RUN: kport-opt --passes=aim_at_cpu --targets=x86-64-v3 %s | FileCheck %s --check-prefixes=CHECK,AVX
; RUN: kport-opt --passes=aim_at_cpu --targets=x86-64-v4 %s | FileCheck %s --check-prefixes=CHECK,WIDE
; RUN: kport-opt --passes=aim_at_cpu --targets=aarch64 %s | FileCheck %s --check-prefixes=CHECK,ARM

; SSE: #0 = { "probe-stack"="inline-asm" "target-cpu"="x86-64" "tune-cpu"="generic" }
; AVX: #0 = { alignstack=64 "probe-stack"="inline-asm" "target-cpu"="x86-64-v3" "tune-cpu"="x86-64-v3" }
; WIDE: #0 = { alignstack=64 "prefer-vector-width"="512" "probe-stack"="inline-asm" "target-cpu"="x86-64-v4"
; ARM: #0 = { "probe-stack"="inline-asm" "target-cpu"="generic" }
define void @kp_simple_k() "min-legal-vector-width"="0" "target-cpu"="other" "target-features"="+other" {
  ret void
}

; A row of threads is too short to be worth a call.
; CHECK: #1 = { {{.*}}"no-builtin-memcpy" "no-builtin-memmove" "no-builtin-memset"
define void @kp_whole_k() {
  ret void
}

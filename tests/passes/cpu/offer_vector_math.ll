; A call is offered each width that its level has.
; RUN: kport-opt --passes=offer_vector_math --targets=x86-64 %s | FileCheck %s --check-prefix=SSE --implicit-check-not=_tan
; RUN: kport-opt --passes=offer_vector_math --targets=x86-64-v4 %s | FileCheck %s --check-prefix=WIDE
; RUN: kport-opt --passes=offer_vector_math --targets=aarch64 %s | FileCheck %s --check-prefix=NONE
; RUN: kport-opt --passes=offer_vector_math -O1 %s | FileCheck %s --check-prefix=NONE
; RUN: not kport-opt --passes=offer_vector_math,offer_vector_math %s 2>&1 | FileCheck %s --check-prefix=TWICE

; NONE-NOT: _ZGV
; TWICE: offer_vector_math expects !LLVMGetNamedGlobal

; The baseline keeps to what glibc 2.22 has.
; SSE: @llvm.compiler.used = appending global [2 x ptr]
; SSE-DAG: = { "vector-function-abi-variant"="_ZGV_LLVM_N4v_llvm.exp.f32(_ZGVbN4v_expf)" }
; SSE-DAG: = { "vector-function-abi-variant"="_ZGV_LLVM_N2vv_pow(_ZGVbN2vv_pow)" }
; WIDE: @llvm.compiler.used = appending global [9 x ptr]
; WIDE-DAG: declare <8 x double> @_ZGVeN8vv_pow(<8 x double>, <8 x double>)
; WIDE-DAG: "_ZGV_LLVM_N4v_tanf(_ZGVbN4v_tanf),_ZGV_LLVM_N8v_tanf(_ZGVdN8v_tanf),_ZGV_LLVM_N16v_tanf(_ZGVeN16v_tanf)"
declare double @pow(double, double) section "kp_math"
declare float @tanf(float) section "kp_math"

; libmvec lacks the first, and the second is the source's own.
declare float @tgammaf(float) section "kp_math"
define float @sinf(float %x) {
  ret float %x
}

define void @k(float %x, double %y) {
  call float @llvm.exp.f32(float %x)
  call double @pow(double %y, double %y)
  call float @tanf(float %x)
  call float @tgammaf(float %x)
  call float @sinf(float %x)
  ret void
}

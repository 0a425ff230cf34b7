; RUN: split-file %s %t
; RUN: kport-opt --passes=pin_definitions,set_names_apart %t/defines.ll %t/declares.ll | FileCheck %s
; RUN: not kport-opt --passes=set_names_apart --kernel=k %t/defines.ll 2>&1 | FileCheck %s --check-prefix=EARLY
; EARLY: set_names_apart expects are_definitions_pinned

;--- defines.ll
; CHECK: @WARP_SZ.0 = internal constant
@WARP_SZ = internal constant i32 32

; It loses what the library's declaration gave it.
; CHECK: define float @expf.0(float %x) {
define float @expf(float %x) memory(none) section "kp_math" {
  ret float %x
}

; CHECK-LABEL: define void @_Z1kPf()
; CHECK-NEXT: call float @expf.0(
; CHECK-NEXT: call float @sinf(
define void @_Z1kPf() {
  call float @expf(float 1.0)
  call float @sinf(float 1.0)
  ret void
}

; CHECK-LABEL: define internal void @kp_helper()
; CHECK-NEXT: call float @expf(
define internal void @kp_helper() {
  call float @expf(float 1.0)
  ret void
}

declare float @sinf(float)

;--- declares.ll
; CHECK-LABEL: source_filename = "{{.*}}declares.ll"
; CHECK: declare float @expf.0(float)
; CHECK: declare float @cosf(float)
declare float @expf(float)
declare float @cosf(float)

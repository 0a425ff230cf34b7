; RUN: kport-opt --passes=link_libclc --targets=sm_70 --kernel=with_math %s | FileCheck %s
; CHECK: define {{.*}} @_Z3sinf(

; RUN: kport-opt --passes=link_libclc --targets=sm_70 --kernel=plain %s | FileCheck %s --check-prefix=PLAIN
; PLAIN: declare float @_Z3sinf(

; RUN: not kport-opt --passes=link_libclc --targets=sm_70 --kernel=other %s 2>&1 | FileCheck %s --check-prefix=LOST
; LOST: link_libclc expects entry

declare float @_Z3sinf(float)

define float @kp_general_with_math(float %x) {
  %sine = call float @_Z3sinf(float %x)
  ret float %sine
}

define void @kp_general_plain() {
  ret void
}

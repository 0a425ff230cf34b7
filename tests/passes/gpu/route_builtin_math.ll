; RUN: kport-opt --passes=route_builtin_math --targets=spirv %s | FileCheck %s
; RUN: sed s/kp_detail_move/other/ %s >%t.ll
; RUN: not kport-opt --passes=route_builtin_math --targets=spirv %t.ll 2>&1 | FileCheck %s --check-prefix=LOST
; LOST: route_builtin_math expects function_for(module, OP_MOVE)

declare spir_func void @kp_detail_move(ptr, ptr, i64)
declare float @erff(float)
declare double @erf(double)

; CHECK-LABEL: @f(
; CHECK-NEXT: call spir_func float @_Z3sinf(float %x)
; CHECK-NEXT: call spir_func double @_Z3powdd(double %y, double %y)
; CHECK-NEXT: call spir_func float @_Z5ldexpfi(float %x, i32 3)
; CHECK-NEXT: call spir_func float @_Z4fmodff(float %x, float %x)
; CHECK-NEXT: call spir_func float @_Z3erff(float %x)
; CHECK-NEXT: call spir_func double @_Z3erfd(double %y)
; CHECK-NEXT: call float @llvm.sqrt
define void @f(float %x, double %y) {
  %sine = call float @llvm.sin(float %x)
  %power = call double @llvm.pow(double %y, double %y)
  %scaled = call float @llvm.ldexp(float %x, i32 3)
  %rest = frem float %x, %x
  %single = call float @erff(float %x)
  %double = call double @erf(double %y)
  %root = call float @llvm.sqrt(float %x)
  ret void
}

; CHECK-LABEL: @kp_detail_mend_Z5ldexpfi(
; CHECK-NEXT: call float @llvm.ldexp
define void @kp_detail_mend_Z5ldexpfi(float %x) {
  %scaled = call float @llvm.ldexp(float %x, i32 3)
  ret void
}

; RUN: not kport-opt --passes=refuse_undefined --targets=sm_70 %s 2>&1 | FileCheck %s
; CHECK: sm_70 has no function 'missing'

; An intrinsic may stay, and so may a function that nothing calls.
; RUN: kport-opt '--passes=function(dce),refuse_undefined' --targets=sm_70 %s

declare void @missing() memory(none) nounwind willreturn

define i32 @f(i32 %x) {
  call void @missing()
  %ones = call i32 @llvm.ctpop(i32 %x)
  ret i32 %ones
}

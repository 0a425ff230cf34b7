; RUN: split-file %s %t
; RUN: kport-opt --passes=strip_restrict --kernel=talks,threads_talk --kernel=quiet %t/k.ll | FileCheck %t/k.ll --check-prefixes=CHECK,PLAIN
; RUN: kport-opt --passes=strip_restrict --kernel=talks --kernel=quiet --check %t/k.ll | FileCheck %t/k.ll --check-prefixes=CHECK,CHECKED
; RUN: not kport-opt --passes='cgscc(inline),strip_restrict' %t/k.ll 2>&1 | FileCheck %s --check-prefix=LATE
; LATE: strip_restrict expects !LLVMGetNamedFunction(u->module, "llvm.experimental.noalias.scope.decl")

;--- k.ll
; CHECK: @helper(ptr %x)
define void @helper(ptr noalias %x) {
  store i32 1, ptr %x
  ret void
}

; CHECK: @kp_general_talks(ptr %x)
define void @kp_general_talks(ptr noalias %x) {
  call void @helper(ptr %x)
  ret void
}

; PLAIN:   @kp_general_quiet(ptr noalias %x)
; CHECKED: @kp_general_quiet(ptr %x)
define void @kp_general_quiet(ptr noalias %x) {
  ret void
}

; RUN: kport-opt --passes=normalise_cpp,keep_inline_functions_apart -x hip %s | FileCheck %s
; RUN: not kport-opt --passes=keep_inline_functions_apart -x hip %s 2>&1 | FileCheck %s --check-prefix=EARLY
; EARLY: keep_inline_functions_apart expects !f.hasComdat()

$helper = comdat any

; CHECK: define internal void @helper()
define linkonce_odr void @helper() comdat {
  ret void
}

; CHECK: define weak_odr void @pinned()
define weak_odr void @pinned() {
  ret void
}

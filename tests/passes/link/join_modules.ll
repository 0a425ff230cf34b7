; RUN: split-file %s %t
; RUN: kport-opt --passes=pin_definitions,join_modules,require_code --kernel=k %t/first.ll %t/second.ll \
; RUN:   | FileCheck %s --implicit-check-not=declare
; RUN: not kport-opt --passes=join_modules --kernel=k %t/first.ll %t/second.ll 2>&1 | FileCheck %s --check-prefix=EARLY
; EARLY: join_modules expects are_definitions_pinned

; require_code finds the kernel by its new symbol, and the other source's `k` is another function.
; CHECK-DAG: define dso_local void @k.00()
; CHECK-DAG: define void @helper()
; CHECK-DAG: define internal void @k()

;--- first.ll
define internal void @k() {
  call void @helper()
  ret void
}

declare void @helper()

;--- second.ll
define void @helper() {
  call void @k()
  ret void
}

define internal void @k() {
  ret void
}

; RUN: kport-opt --passes=resolve_aliases %s | FileCheck %s --implicit-check-not='= alias' --implicit-check-not='= ifunc'

@other_name = alias ptr (), ptr @chooser
@chosen = ifunc void (), ptr @chooser

; CHECK: define ptr @chooser()
define ptr @chooser() {
  ret ptr null
}

; CHECK:      call ptr @chooser()
; CHECK-NEXT: call void @chosen()
; CHECK:      declare void @chosen()
define void @k() {
  call ptr @other_name()
  call void @chosen()
  ret void
}
